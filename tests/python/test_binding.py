"""The package against the header and the command's help, so that neither can grow alone."""

import ctypes
import inspect
import re

import pytest

import visviva
from interface import COMMANDS, FUNCTIONS, HEADER, STRUCTS
from product import BUILD, ROOT, run
from visviva import _library

# What Python gets by another way.
IN_THE_JSON = """vv_fit_parameter_count vv_fit_parameter vv_fit_find_parameter vv_parameter
    vv_score_error_count vv_score_error vv_error vv_plan_loss vv_plan_reached
    vv_plan_find_variable"""
BEHIND_FILES = "vv_mesh_describe vv_is_poses_archive vv_poses_describe vv_poses_convert"
BY_THE_VARIABLES = "vv_rollout_value_count"
BY_THE_MPI_COMMAND = "vv_ranks vv_context_join vv_recording_keep_share"
UNBOUND = f"{IN_THE_JSON} {BEHIND_FILES} {BY_THE_VARIABLES} {BY_THE_MPI_COMMAND}".split()

PLAIN = {
    "bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "double": ctypes.c_double,
    "int": ctypes.c_int,
    "int64_t": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "uint64_t": ctypes.c_uint64,
    "vv_status": ctypes.c_int,
}


def python_type(name):
    return getattr(_library, name.removeprefix("vv_").title().replace("_", ""))


def types_for(declaration):
    """The ctypes that may stand for a C type, which a name may follow."""
    base = re.sub(r"\b(const|volatile)\b", "", declaration).replace("*", " ").split()[0]
    stars = declaration.count("*")
    if base == "char" and stars:
        kinds, stars = [ctypes.c_char_p if "const" in declaration else _library.Text], stars - 1
    elif base in PLAIN or base in STRUCTS:
        kinds = [PLAIN.get(base) or python_type(base)]
    elif stars:
        kinds, stars = (
            [ctypes.c_void_p, *([] if base == "void" else [python_type(base)])],
            stars - 1,
        )
    else:
        kinds = [None if base == "void" else ctypes.c_int]  # an enum
    for _ in range(stars):
        kinds = [ctypes.POINTER(kind) for kind in kinds]
    return kinds


def test_the_header_was_understood():
    exported = re.findall(r" T (\w+)", run("nm", "-D", BUILD / "libvisviva.so"))
    assert set(exported) == set(FUNCTIONS)
    assert set(UNBOUND) <= {*FUNCTIONS, *STRUCTS}


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - UNBOUND))
def test_a_function_is_bound_with_its_types(name):
    result, arguments = FUNCTIONS[name]
    function = getattr(_library.library, name)
    assert function.argtypes is not None, "add it to python/visviva/_library.py"
    if name.endswith("_free"):
        return
    assert function.restype in types_for(result)
    for bound, declared in zip(function.argtypes, arguments, strict=True):
        assert bound in types_for(declared), declared
    uses = "".join(path.read_text() for path in (ROOT / "python/visviva").glob("*.py"))
    assert len(re.findall(rf"\b{name}\b", uses)) > 1, "nothing calls it"


def fields_of(body):
    """Each name, with its declaration where that is a plain one."""
    for declaration in body.split(";")[:-1]:
        if callback := re.search(r"\(\*(\w+)\)", declaration):
            yield callback[1], None
        else:
            for name in re.findall(r"(\w+)(?:\[\d+\])?\s*(?:,|$)", declaration):
                yield name, None if "[" in declaration else declaration


def test_structs_have_the_headers_layout_and_defaults(folder):
    lines, expected = [], []
    for name in sorted(STRUCTS.keys() - UNBOUND):
        kind = python_type(name)
        made, types = kind(), {"size": ctypes.c_size_t, **dict(kind._fields_)}
        macro = re.search(rf"#define (\w+)[ \\\n]+\(\({name}\)", HEADER)
        lines += [f"{name} my_{name} = {macro[1] if macro else '{0}'};"]
        lines += [f'printf("{name} %zu\\n", sizeof({name}));']
        expected += [f"{name} {ctypes.sizeof(kind)}"]
        for field, declaration in fields_of(STRUCTS[name]):
            own = "from_" if field == "from" else field
            assert not declaration or types[own] in types_for(declaration), declaration
            place = getattr(kind, own)
            held = bytes(made)[place.offset : place.offset + place.size]
            lines += [f'SHOW("{name}.{field}", {name}, my_{name}, {field});']
            expected += [f"{name}.{field} at {place.offset}: {held.hex()}"]
    lines += ['printf("%d %d %d\\n", VV_OK, VV_BAD_INPUT, VV_STOP_NOW);']
    expected += [f"{_library.OK} {_library.BAD_INPUT} {_library.STOP_NOW}"]
    (folder / "layout.c").write_text(
        """#include <stdio.h>
        #include <visviva.h>
        #define SHOW(text, type, value, field) \\
            printf(text " at %zu: ", offsetof(type, field)); \\
            for (size_t i = 0; i < sizeof value.field; i++) \\
                printf("%02x", ((unsigned char *)&value.field)[i]); \\
            puts("")
        int main(void) {"""
        + "\n".join(lines)
        + "}"
    )
    run("gcc", "layout.c", "-I", ROOT / "include", "-o", "layout")
    assert run("./layout").splitlines() == expected


def test_the_help_was_understood():
    assert {"fit", "kinematics pose"} <= set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_flag_is_a_keyword_with_its_default(name):
    function = visviva
    for word in name.split():
        function = getattr(function, word)
    keywords = inspect.signature(function).parameters
    text = run(BUILD / "visviva", *name.split(), "--help", env={"ARGP_HELP_FMT": "rmargin=999"})
    flags = dict(re.findall(r"^  (?:-\w,|   ) --([\w-]+)(.*)", text, re.M))
    assert "seed" in flags
    for flag in flags.keys() - {"json", "help"}:
        keyword = "from_" if flag == "from" else flag.replace("-", "_")
        assert keyword in keywords
        assert re.search(rf"^ +(\w+, )?{keyword}[:,]", function.__doc__, re.M), keyword
        if default := re.search(r"\(default (\d+)\)", flags[flag]):
            assert keywords[keyword].default == int(default[1])


def test_the_version_is_the_commands():
    assert run(BUILD / "visviva", "--version") == f"visviva {visviva.__version__}\n"


def test_the_manual_lists_the_packages_that_make_installs():
    listed = re.search(
        r"^BUILD_PACKAGES = (.*?[^\\])$", (ROOT / "Makefile").read_text(), re.M | re.S
    )
    manual = (ROOT / "docs/installing.md").read_text().split()
    assert set(listed[1].split()) - {"\\"} - set(manual) == set()

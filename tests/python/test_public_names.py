"""Whatever was public at a release stays so. To add today's names to the list, run this file with
PYTHONPATH=python:tests/support.
"""

import inspect
import re

import visviva
from interface import COMMANDS, FUNCTIONS, HEADER, STRUCTS
from product import BUILD, ROOT, run

RELEASED = ROOT / "tests/formats/public-names.txt"


def squeezed(text):
    return " ".join(text.split())


def c_names():
    for name, (result, arguments) in FUNCTIONS.items():
        types = [squeezed(re.sub(r"\w+$", "", argument)) for argument in arguments]
        yield f"C {squeezed(result)} {name}({', '.join(types)})"
    for name, body in STRUCTS.items():
        fields = [squeezed(field) for field in re.split(r";|,(?![^(]*\))", body)[:-1]]
        yield from (f"C {name} field {place}: {field}" for place, field in enumerate(fields))
    yield from (f"C {constant}" for constant in re.findall(r"VV_\w+ = \d+|VV_\w+_DEFAULTS", HEADER))


def python_names(name, thing):
    yield f"Python {name}"
    if inspect.isfunction(thing):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            if each.kind == each.POSITIONAL_OR_KEYWORD:
                yield f"Python {name} argument {place}: {each.name}"
            elif each.kind == each.KEYWORD_ONLY:
                yield f"Python {name} keyword {each.name}"
    elif inspect.isclass(thing) or inspect.ismodule(thing):
        for member, value in vars(thing).items():
            home = getattr(value, "__module__", None) or ""
            is_ours = inspect.isclass(thing) or home == thing.__name__
            is_constructor = member == "__init__" and "call" not in value.__code__.co_varnames[:2]
            if is_ours and (is_constructor or not member.startswith("_")):
                yield from python_names(f"{name}.{member}", value)


def present_names():
    names = set(c_names())
    for name in visviva.__all__:
        names.update(python_names(name, getattr(visviva, name)))
    for name in COMMANDS:
        text = run(BUILD / "visviva", *name.split(), "--help")
        flags = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.M)
        names.update(f"command {name} {flag}" for flag in flags)
    return names


def test_public_names_only_grow():
    released = set(RELEASED.read_text().splitlines())
    assert {"C VV_BAD_INPUT = 2", "Python kinematics.train", "command fit --resume"} < released
    assert released - present_names() == set()


if __name__ == "__main__":
    RELEASED.write_text(
        "\n".join(sorted({*RELEASED.read_text().splitlines(), *present_names()})) + "\n"
    )

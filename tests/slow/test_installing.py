"""Each way to install, used from a clean environment outside the checkout."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from product import BUILD, ROOT, ball, bounce, run, save

CLEAN = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONPATH", "VISVIVA_BUILD", "LD_LIBRARY_PATH", "MAKEFLAGS", "MAKELEVEL")
}

# Look a new library's licence up before it is added here, and to docs/installing.md.
BUNDLED = "assimp bz2 crypto csv draco gomp jansson minizip png16 qhull_r yaml zip"
# What every manylinux system has.
SYSTEM = "c dl expat gcc_s m mvec pthread rt stdc++ z"


def cached(base):
    """Copies of the tree under this folder then share their compiled files."""
    return CLEAN | {
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CCACHE_BASEDIR": str(base),
        "CCACHE_NOHASHDIR": "1",
        "SKBUILD_BUILD_DIR": "build-wheel",
    }


def library_name(path):
    return re.match(r"lib([a-z0-9_+]+)", Path(path).name)[1]


def make_environment(folder, *requirements, **options):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    run(*pip, "install", "--no-compile", *requirements, **options)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    build = tmp_path_factory.mktemp("build")
    run("make", "-C", ROOT, "wheel", f"BUILD={build}", f"VENV={sys.prefix}", env=cached(ROOT))
    (made,) = build.glob("wheel/*.whl")
    return made


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("from_wheel")
    return make_environment(folder, "--only-binary=:all:", wheel, env=CLEAN | {"PATH": ""})


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """From a commit of the working tree, as it is now."""
    base = tmp_path_factory.mktemp("from_git")
    git = "git", f"--git-dir={base}/visviva.git", "-c", "user.name=test", "-c", "user.email=test"
    run(*git, "init", "--bare")
    run(*git, f"--work-tree={ROOT}", "add", "--all")
    run(*git, f"--work-tree={ROOT}", "commit", "--message=test")
    url = f"git+file://{base}/visviva.git"
    return make_environment(base / "venv", url, env=cached(base) | {"TMPDIR": str(base)})


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def inside(environment, program, *words):
    """With nothing else on the path, and so no compiler."""
    return run(environment / "bin" / program, *words, env={"PATH": str(environment / "bin")})


def save_fit_files():
    save("guess.yaml", ball({"fit": 0.5}))
    np.savez("bounce.npz", **bounce())


def check_command(prefix):
    save_fit_files()
    told = inside(prefix, "visviva", "fit", "guess.yaml", "bounce.npz", "-o", "a.yaml", "--json")
    assert json.loads(told)["parameters"]["e"]["value"] == pytest.approx(0.8, abs=1e-6)


def test_the_command_fits(installed, folder):
    check_command(installed)


def test_python_fits_and_has_the_builtin_model(installed, folder):
    save_fit_files()
    Path("flap.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n")
    code = """
import visviva
print(visviva.__path__[0])
print(round(visviva.fit("guess.yaml", "bounce.npz").parameters["e"].value, 5))
print(visviva.kinematics.sample("builtin", "flap.obj", count=2).points.shape)
"""
    package, *results = inside(installed, "python", "-c", code).splitlines()
    assert results == ["0.8", "(2, 4, 3)"]
    assert Path(package).is_relative_to(installed) and Path(package, "py.typed").exists()
    beside = {path.name.split("-")[0] for path in Path(package).parent.glob("*.dist-info")}
    assert beside == {"visviva", "numpy"}


def test_the_hosts_openblas_keeps_its_threads(installed, folder):
    """NumPy's own, and the system's, which a NumPy from Debian or conda would be using."""
    save_fit_files()
    code = """
import ctypes, glob, numpy
own = ctypes.CDLL(*glob.glob(numpy.__path__[0] + ".libs/libscipy_openblas*"))
system = ctypes.CDLL("libopenblas.so.0", ctypes.RTLD_GLOBAL)
own.scipy_openblas_set_num_threads64_(2), system.openblas_set_num_threads(2)
import visviva
visviva.fit("guess.yaml", "bounce.npz")
print(own.scipy_openblas_get_num_threads64_(), system.openblas_get_num_threads())
"""
    assert inside(installed, "python", "-c", code) == "2 2\n"


def test_the_wheel_holds_its_libraries_and_their_licences(wheel, from_wheel):
    names = zipfile.ZipFile(wheel).namelist()
    bundled = {library_name(name) for name in names if name.startswith("visviva.libs/lib")}
    assert bundled == set(BUNDLED.split())
    assert len([name for name in names if "/licenses/lib" in name]) == len(bundled) + 3
    assert re.fullmatch(r"visviva-[\d.]+-py3-none-manylinux.*\.whl", wheel.name)
    (program,) = from_wheel.glob("lib/*/site-packages/visviva/visviva")
    loaded = re.findall(r"=> (\S+)", run("ldd", program, env={"PATH": os.defpath}))
    outside = {library_name(path) for path in loaded if not path.startswith(str(from_wheel))}
    assert "c" in outside and outside <= set(SYSTEM.split())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Staged as a packager does, and so used from another place than it was made for."""
    stage = tmp_path_factory.mktemp("stage")
    run("make", "-C", ROOT, "install", f"BUILD={BUILD}", f"DESTDIR={stage}", env=CLEAN)
    return stage / "usr/local"


def test_the_installed_command_fits(prefix, folder):
    check_command(prefix)


def test_a_program_builds_through_pkg_config(prefix, folder):
    search = CLEAN | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "visviva", env=search).split()
    run("gcc", shutil.copy(ROOT / "examples/learn_bounce.c", folder), *flags, "-o", "learn")
    assert run("./learn", env={"LD_LIBRARY_PATH": str(prefix / "lib")}) == "restitution 0.800\n"


def test_a_program_builds_through_cmake(prefix, folder):
    shutil.copy(ROOT / "examples/learn_bounce.c", folder)
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.16)
        project(user C)
        find_package(visviva 0.1 REQUIRED)
        add_executable(learn learn_bounce.c)
        target_link_libraries(learn visviva::visviva)
        """
    )
    run("cmake", "-G", "Ninja", "-S", ".", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}", env=CLEAN)
    run("cmake", "--build", "b", env=CLEAN)
    assert run("b/learn", env={}) == "restitution 0.800\n"


def test_the_manual_page_has_every_flag(prefix):
    settings = CLEAN | {"MANWIDTH": "300", "LC_ALL": "C"}
    page = run("man", "--manpath", prefix / "share/man", "visviva", env=settings)
    for name in re.findall(
        r"^  (?!visviva)([a-z]+(?: [a-z]+)?)  ", run(BUILD / "visviva", "-h"), re.M
    ):
        assert f"\n   {name}\n" in page
        flags = re.findall(r"--[a-z-]+", run(BUILD / "visviva", *name.split(), "--help"))
        assert [flag for flag in flags if flag not in page] == []
    assert "--time-limit=S\n" in page

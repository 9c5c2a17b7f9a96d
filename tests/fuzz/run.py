"""Fuzzes readers, from seeds that it gathers in the examples, the manual and the tests."""

import argparse
import ast
import hashlib
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SECOND_FILE = b"\n%%\n"  # see readers.h

# What tells that a text is for this reader.
SIGNS = {
    "scene": rb"bodies: ",
    "task": rb"(goals|vary):",
    "csv": rb"(?i)\b(t|time|frame#?|scorer|trajectory)[,;\t].*\n.*\d",
    "urdf": rb"<robot",
    "mjcf": rb"<mujoco",
    "mesh": rb"(?m)^(v -?\d|ply\b|solid\b)",
}
READERS = [*SIGNS, "npz", "weights"]


def texts() -> Iterator[bytes]:
    """Small files, the manual's blocks, and the tests' string literals."""
    for pattern in ("examples/**/*.yaml", "tests/robots/*", "tests/formats/**/*.[cy]*"):
        yield from (path.read_bytes() for path in ROOT.glob(pattern))
    for page in ROOT.glob("docs/*.md"):
        yield from re.findall(rb"(?s)```\w*\n(.*?)```", page.read_bytes())
    literal = r'"(?:[^"\\\n]|\\.)*"'
    for source in ROOT.glob("tests/**/*.c"):
        code = source.read_text().replace("\\\n", "").replace("'\"'", "")
        for name, value in re.findall(rf"#define (\w+) +((?:{literal} *)+)\n", code):
            code = re.sub(rf"\b{name}\b", value.replace("\\", "\\\\"), code)
        for run in re.findall(rf"(?:{literal}\s*)+", code):
            joined = "".join(ast.literal_eval(part) for part in re.findall(literal, run))
            yield re.sub(r"%[.\d]*[dgf]", "1", joined).encode("latin-1", "replace")


def entries(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return b"\n%\n".join(
            f"{name}\n".encode() + archive.read(name) for name in archive.namelist()
        )


def seeds(reader: str) -> Iterator[bytes]:
    yield from (path.read_bytes() for path in ROOT.glob(f"tests/fuzz/cases/{reader}/*"))
    for path in ROOT.glob("tests/formats/**/*.npz") if reader not in SIGNS else ():
        if path.name.endswith(".weights.npz") == (reader == "weights"):
            scene = SECOND_FILE + path.with_name("fitted.yaml").read_bytes()
            yield from (entries(path), entries(path) + scene, path.read_bytes() + scene)
    scene = b""
    for text in texts() if reader in SIGNS else ():
        if re.search(SIGNS[reader], text):
            yield text
            if reader in ("csv", "task"):  # the scene before it in a test is most likely its own
                yield text + SECOND_FILE + scene
            if b"<include" in text:
                yield text + SECOND_FILE + (ROOT / "tests/robots/crane_boom.xml").read_bytes()
        elif re.search(SIGNS["scene"], text):
            scene = text


def fuzz(build: Path, reader: str, seconds: float) -> bool:
    corpus, faults = build / "corpus" / reader, build / "faults"
    corpus.mkdir(parents=True, exist_ok=True)
    faults.mkdir(exist_ok=True)
    for seed in seeds(reader):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    flags = ["-timeout=0", "-report_slow_units=1000", "-max_len=8192", "-print_final_stats=1"]
    log = build / f"{reader}.log"
    before = sum(os.times()[2:4])
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, log.open("w") as output:
        status = subprocess.call(
            [build / "fuzzer", *flags, f"-artifact_prefix={faults}/{reader}-", corpus],
            cwd=folder,
            env=os.environ | {"FUZZ_READER": reader, "FUZZ_SECONDS": str(seconds)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    text = log.read_text(errors="replace")
    runs = "".join(re.findall(r"number_of_executed_units: (\d+)", text))
    print(f"{reader}: {runs} inputs in {sum(os.times()[2:4]) - before:.0f} s of processor time")
    print(*re.findall(r"SUMMARY.*\n|Test unit written.*\n", text), sep="", end="", flush=True)
    return status == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda name: Path(name).resolve())
    parser.add_argument("seconds", type=float, help="of processor time, for each reader")
    parser.add_argument("readers", nargs="*", default=READERS, help=", ".join(READERS))
    given = parser.parse_args()
    sys.exit(sum(not fuzz(given.build, reader, given.seconds) for reader in given.readers))

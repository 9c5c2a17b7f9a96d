"""The built product and small scenes, for the tests that pytest runs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("VISVIVA_BUILD", ROOT / "build"))
PYTHON_ENVIRONMENT = {**os.environ, "PYTHONPATH": f"{ROOT / 'python'}:{ROOT / 'tests/support'}"}


def run(*words, status=0, **options):
    """Standard output of a program, which must end with this status."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def command(line):
    """The JSON of the built command."""
    return json.loads(run(BUILD / "visviva", *line.split(), "--json"))


def python(code, **environment):
    """Standard output of a fresh interpreter, which must end well."""
    return run(sys.executable, "-c", code, env=PYTHON_ENVIRONMENT | environment, timeout=120)


def ball(restitution=0.8, **more):
    """It lands after sqrt(2 / 9.81) = 0.45 s."""
    return {
        "parameters": {"e": restitution},
        "bodies": {
            "floor": {"shape": {"plane": [0, 0, 1]}},
            "ball": {"shape": {"sphere": 0.1}, "position": [0, 0, 1.1], "velocity": [1, 0, 0]},
        },
        "contact": {"friction": 0, "restitution": "e"},
        **more,
    }


def height(t, restitution=0.8, drop=1.0):
    """Of that ball's centre, until its second landing."""
    after = t - np.sqrt(2 * drop / 9.81)
    rebound = restitution * np.sqrt(2 * 9.81 * drop) * after - 9.81 / 2 * after**2
    return 0.1 + np.where(after < 0, drop - 9.81 / 2 * t**2, rebound)


def bounce():
    t = np.arange(101) / 100
    return {"t": t, "ball.x": t.copy(), "ball.z": height(t)}


def save(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def manual_pages(with_torch):
    """Those that have Python examples."""
    texts = {page: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    blocks = {
        page: re.findall(r"\n```python\n(.*?)```", text, re.S) for page, text in texts.items()
    }
    uses_torch = {page: "import torch" in "".join(own) for page, own in blocks.items() if own}
    return sorted(page.relative_to(ROOT) for page, uses in uses_torch.items() if uses == with_torch)


def run_page(page):
    """Runs a page's Python blocks in order, in the working folder, beside the files that it shows.

    A comment that starts with `# ->` is what the block must print next.
    """
    shutil.copytree(ROOT / "examples", "examples")
    code = ""
    for language, block in re.findall(r"\n```(\w*)\n(.*?)```", (ROOT / page).read_text(), re.S):
        if named := re.match(r"# ([\w-]+\.[a-z]+)\n", block):
            Path(named[1]).write_text(block[named.end() :])
        elif language == "python":
            code += block
    assert python(code).splitlines() == re.findall(r"# -> (.*)", code)

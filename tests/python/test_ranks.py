"""visviva-mpi against visviva. tests/slow/test_rank_kinds.py has the other kinds of work."""

import json
import os
from pathlib import Path

import pytest

from cluster import MPIRUN, agree, kill_a_rank, on_ranks, rank_words
from product import BUILD, ROOT, ball, run, save

TOSSES = ROOT / "examples/tosses"
pytestmark = pytest.mark.usefixtures("folder")


def toss(count, seed=1):
    run(BUILD / "make_tosses", TOSSES / "truth.yaml", count, seed, f"tosses{seed}.csv")
    return f"tosses{seed}.csv"


def test_a_fit_of_shared_out_files_agrees():
    fit = agree(f"fit {TOSSES}/guess.yaml {toss(1)} {toss(4, 2)}", "fitted.yaml")
    assert fit["parameters"]["friction"]["value"] == pytest.approx(0.3, abs=0.01)


def test_a_search_for_a_plan_agrees():
    disk = {"kind": "particle", "shape": {"sphere": 0.1}}
    bodies = {"cue": disk | {"velocity": [-1, 0]}, "ball": disk | {"position": [1, 0.3]}}
    scene = save("table.yaml", {"dimensions": 2, "gravity": 0, "bodies": bodies})
    goal = {"of": "ball.position", "target": [1.5, 0.6]}  # the first shot misses the ball
    task = save("task.yaml", {"duration": 1, "vary": {"cue.velocity": {}}, "goals": [goal]})
    plan = agree(f"plan {scene} {task}", "plan.csv", 3)
    assert plan["starts"] > 1 and plan["goals"][0]["reached"]


def test_other_commands_run_on_the_first_rank():
    assert on_ranks(2, f"simulate {save('ball.yaml', ball())} --duration 1 -o a.csv")["rows"] == 101


def test_bad_input_on_one_rank_ends_the_job_with_its_message():
    line = f"fit {TOSSES}/guess.yaml {{}} -o fitted.yaml --json"
    ranks = [*rank_words(1, line.format(toss(2))), ":", *rank_words(1, line.format("lost.csv"))]
    error = json.loads(run(*MPIRUN, *ranks, status=2))["error"]
    assert "rank 1" in error and "lost.csv" in error
    assert not Path("fitted.yaml").exists()


def test_a_rank_that_dies_ends_the_job_and_leaves_the_output():
    def is_at_work(pid):
        ticks = int(Path(f"/proc/{pid}/stat").read_text().split()[13])
        return ticks > 0.3 * os.sysconf("SC_CLK_TCK")

    Path("fitted.yaml").write_text("earlier")
    assert kill_a_rank(f"fit {TOSSES}/guess.yaml {toss(60)} -o fitted.yaml", is_at_work) != 0
    assert Path("fitted.yaml").read_text() == "earlier"

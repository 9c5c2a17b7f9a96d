"""visviva-mpi against visviva. tests/slow/test_rank_kinds.py has the other kinds of work."""

import json
import os
import time
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM, SIGUSR1

import pytest

from cluster import MPIRUN, agree, are_searching, in_two_folders, on_ranks, rank_words, signal_a_job
from product import BUILD, ROOT, ball, run, save

TOSSES = ROOT / "examples/tosses"
pytestmark = pytest.mark.usefixtures("folder")


def toss(count, seed=1):
    run(BUILD / "make_tosses", TOSSES / "truth.yaml", count, seed, f"tosses{seed}.csv")
    return f"tosses{seed}.csv"


def test_a_fit_of_shared_out_files_agrees():
    fit = agree(f"fit {TOSSES}/guess.yaml {toss(1)} {toss(4, 2)} --uncertainty", "fitted.yaml")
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


def long_fit():
    """A contact law takes many seconds to learn."""
    scene = (TOSSES / "guess.yaml").read_text().replace("contact: {", "contact: {law: network, ")
    Path("law.yaml").write_text(scene)
    return f"fit {Path('law.yaml').resolve()} {Path(toss(40)).resolve()} -o fitted.yaml --json"


def test_a_rank_that_dies_ends_the_job_and_leaves_the_checkpoint():
    line, checkpoint = long_fit(), Path("fitted.checkpoint.yaml")

    def has_saved(pids):
        if are_searching(pids):  # a checkpoint falls due while one rank stands still
            os.kill(pids[1], SIGSTOP)
            time.sleep(2.2)
            os.kill(pids[1], SIGCONT)
            while not checkpoint.exists() and are_searching(pids):
                time.sleep(0.01)
        return checkpoint.exists()

    Path("fitted.yaml").write_text("earlier")
    status, _ = signal_a_job(in_two_folders(line), has_saved, SIGKILL, 1)
    assert status != 0 and Path("fitted.yaml").read_text() == "earlier"
    assert checkpoint.exists() and not list(Path("other").iterdir())

    line += " --resume --time-limit 0.1"
    assert "same checkpoint" in run(*MPIRUN, *in_two_folders(line), status=2)
    assert json.loads(run(*MPIRUN, *rank_words(2, line)))["resumed"]
    assert not checkpoint.exists() and "friction" in Path("fitted.yaml").read_text()


@pytest.mark.parametrize(("number", "rank"), [(SIGTERM, 1), (SIGUSR1, None)])
def test_a_signal_ends_the_search_with_the_best_result(number, rank):
    status, printed = signal_a_job(rank_words(2, long_fit()), are_searching, number, rank)
    assert status == 0 and json.loads(printed)["cut_short"] and Path("fitted.yaml").exists()

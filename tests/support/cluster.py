"""visviva-mpi on this machine alone, as any user and on any number of cores."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

from product import BUILD, command, run

MPIRUN = shlex.split("""mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:8
    --mca plm isolated --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --timeout 900""")


def rank_words(count, line):
    return ["-n", str(count), str(BUILD / "visviva-mpi"), *line.split()]


def on_ranks(count, line, status=0):
    """The JSON of the command, which only one rank may print."""
    return json.loads(run(*MPIRUN, *rank_words(count, f"{line} --json"), status=status))


def agree(line, output, ranks=2):
    """Ranks must write what one process does, to the bit. Returns what they print."""
    results, files = [], []
    for runner in command, lambda whole: on_ranks(ranks, whole):
        before = set(Path().iterdir())
        results.append(runner(f"{line} -o {output}") | {"seconds": 0})
        files.append({path: path.read_bytes() for path in set(Path().iterdir()) - before})
        for path in files[-1]:
            path.unlink()
    alone, together = results
    assert together["cluster"]["ranks"] == ranks and together["cluster"]["exchanges"] > 2
    assert together == alone | {"cluster": together["cluster"]}
    assert Path(output) in files[0] and files[0] == files[1]
    return together


def signal_a_job(words, is_time, number, rank=None):
    """Once `is_time(pids)` holds of two ranks, signals one of them or else mpirun.

    Returns the job's status and what it printed.
    """
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*MPIRUN, *words], **options) as job:
        try:
            while job.poll() is None:
                children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text()
                ranks = list(map(int, children.split()))
                if len(ranks) == 2 and is_time(ranks):
                    os.kill(job.pid if rank is None else ranks[rank], number)
                    printed = job.communicate(timeout=120)[0]
                    return job.returncode, printed
                time.sleep(0.02)
        finally:
            job.terminate()
    raise AssertionError("the job ended too soon")


def kill_a_rank(line, is_time):
    return signal_a_job(rank_words(2, line), is_time, signal.SIGKILL, 1)[0]


def in_two_folders(line):
    """Words for two ranks that share no disk: the first works here, and the second in `other`."""
    Path("other").mkdir(exist_ok=True)
    return [*rank_words(1, line), ":", "--wdir", str(Path("other").resolve()), *rank_words(1, line)]


def are_searching(pids):
    """Whether each has its handler for SIGUSR1."""
    states = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
    caught = [re.search(r"visviva-mpi.*SigCgt:\s*(\w+)", state, re.S) for state in states]
    return all(found and int(found[1], 16) >> (signal.SIGUSR1 - 1) & 1 for found in caught)

"""visviva-mpi on this machine alone, as any user and on any number of cores."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from product import BUILD, command, run

MPIRUN = """mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:8
    --mca plm isolated --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --timeout 900""".split()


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


def kill_a_rank(line, is_time):
    """Starts two ranks, and kills the second once `is_time(pid)`. Returns the job's status."""
    with subprocess.Popen([*MPIRUN, *rank_words(2, line)], stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
            if len(ranks) == 2 and is_time(ranks[1]):
                os.kill(int(ranks[1]), signal.SIGKILL)
                return job.wait(60)
            time.sleep(0.02)
    raise AssertionError("the job ended too soon")

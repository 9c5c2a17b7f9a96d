"""Ctrl-C, threads, forks, exits and locales leave the interpreter well."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import visviva
from product import BUILD, PYTHON_ENVIRONMENT, ball, bounce, python, run
from visviva import _progress, _worker

# Each would take many minutes, or days.
LONG_CALLS = """
import os, signal, threading, visviva, visviva._worker
from product import ball, bounce, height
endless = ball(1)
TASK = {"duration": 1e4, "vary": {"ball.velocity": {}}, "goals": [{"of": "ball.z", "target": -1}]}
t = bounce()["t"]
gap = {"t": [*t, 1e6], "ball.z": [*height(t, 1), 0.5]}
calls = [
    lambda: visviva.simulate(endless, 1e7, rate=1e-4, output="motion.csv"),
    lambda: visviva.predict(endless, gap, observe=0.5),
    lambda: visviva.fit(ball({"fit": 1}), gap, output="fitted.yaml"),
    lambda: visviva.plan(endless, TASK),
    lambda: visviva.Rollout(endless, 1e7, "e", rate=1e-4).run({"e": [1, 1, 1]}),
    lambda: visviva.kinematics.train(generated=20000),
]
"""


def test_ctrl_c_stops_each_long_call(folder):
    code = """
signal.signal(signal.SIGINT, signal.default_int_handler)
for call in calls:
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()  # needs the GIL
    try:
        call()
    except KeyboardInterrupt:
        print(all(job.done.wait(30) for job in visviva._worker._running.copy()))
print(round(visviva.simulate(ball(), 1)["ball.x"][-1], 9))
"""
    assert python(LONG_CALLS + code).split() == ["True"] * 6 + ["1.0"]
    assert not list(folder.iterdir())


def test_the_interpreter_ends_while_a_thread_is_in_a_call(folder):
    code = """
threading.Thread(target=calls[4], daemon=True).start()
threading.Event().wait(0.2)
print("ending")
"""
    assert python(LONG_CALLS + code) == "ending\n"


def test_an_error_in_a_progress_function_stops_the_call():
    with pytest.raises(ZeroDivisionError):
        visviva.simulate(ball(1), 1e7, rate=1e-3, progress=lambda *_: 1 / 0)
    assert all(job.done.wait(30) for job in _worker._running.copy())


def test_a_progress_function_may_call_the_library():
    rows = []
    visviva.simulate(ball(), 1, progress=lambda *_: rows.append(visviva.show(bounce()).rows))
    assert rows[0] == 101


def test_the_progress_line_is_drawn_and_wiped(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "SHOW_AFTER", 0)
    visviva.simulate(ball(), 1)
    assert not capsys.readouterr().err
    visviva.simulate(ball(), 1, progress=True)
    *_, line, wiped, rest = capsys.readouterr().err.split("\r")
    assert line.startswith("simulating 100%") and wiped == " " * len(line) and not rest


def test_threads_share_a_scene_and_keep_their_own_errors():
    scene = visviva.Scene(ball({"fit": 0.5}))

    def work(k):
        with pytest.raises(visviva.InputError, match=f"absent-{k}.csv"):
            visviva.fit(scene, f"absent-{k}.csv")
        return visviva.fit(scene, bounce(), threads=1 + k % 2).parameters["e"].value

    with ThreadPoolExecutor(4) as pool:
        values = set(pool.map(work, range(8)))
    assert [*values] == [pytest.approx(0.8, abs=1e-6)]


def test_a_forked_child_fits_after_its_parent_used_threads():
    code = """
import multiprocessing, visviva
from product import ball, bounce
scene = visviva.Scene(ball({"fit": 0.5}))
def work(_):
    return visviva.fit(scene, bounce(), threads=2)
work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*(round(each.parameters["e"].value, 5) for each in pool.map(work, range(2))))
"""
    assert python(code) == "0.8 0.8\n"


def test_an_idle_worker_ends_and_another_takes_over():
    code = """
import threading, visviva, visviva._worker
from product import bounce
visviva._worker.IDLE_SECONDS = 1e-4
print(sum(visviva.show(bounce()).rows for _ in range(200)))
for thread in set(threading.enumerate()) - {threading.current_thread()}:
    thread.join()
"""
    assert python(code) == "20200\n"


def test_a_locale_with_decimal_commas_changes_nothing(folder):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE")
    code = """
import locale, visviva
from product import ball, bounce
locale.setlocale(locale.LC_ALL, "")
print(locale.localeconv()["decimal_point"])
visviva.convert(bounce(), "bounce.csv")
fit = visviva.fit(ball({"fit": 0.5}, gravity=9.8100000000000000001), "bounce.csv", output="a.yaml")
print(fit.parameters, visviva.show("a.yaml"), open("a.yaml").read(), open("bounce.csv").read())
"""
    german = python(code, LOCPATH=str(folder), LC_ALL="de_DE")
    assert german[0] == ","
    assert german[1:] == python(code, LC_ALL="C")[1:]


def test_the_module_runs_the_command():
    words = sys.executable, "-m", "visviva"
    assert run(*words, "--help", env=PYTHON_ENVIRONMENT) == run(BUILD / "visviva", "--help")
    run(*words, "show", "absent.yaml", status=2, env=PYTHON_ENVIRONMENT)


def test_only_numpy_is_needed():
    code = """
import sys
sys.modules.update(dict.fromkeys(["torch", "pandas", "typing_extensions", "yaml"]))
import visviva
try:
    import visviva.torch
except ImportError as error:
    print(error)
"""
    assert "pip install torch" in python(code)

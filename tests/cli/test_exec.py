"""`tilefft exec`, with Python as the program."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["TILEFFT"])

#: It finds FFTW's functions in what is preloaded, as a program that links FFTW would.
PLANS = """
import ctypes, os
fftw = ctypes.CDLL(None)
fftw.fftw_plan_dft_1d.restype = ctypes.c_void_p
x = (ctypes.c_double * 4)(1, 0, 3, 0)
fftw.fftw_execute(ctypes.c_void_p(fftw.fftw_plan_dft_1d(2, x, x, -1, 64)))
print(x[0], x[2], flush=True)
"""


def execute(*command, program=PROGRAM, **options):
    command = [program, "exec", *command]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


def test_it_counts_the_plans_of_every_process_and_leaves_nothing_behind(tmp_path):
    script = ["sh", "-c", '"$0" -c "$1" && "$0" -c "$1"', sys.executable, PLANS]
    result = execute(*script, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert (result.returncode, result.stdout) == (0, "4.0 -2.0\n" * 2)
    assert result.stderr == "tilefft: sh made 2 FFTW plans on tilefft.\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("start", [[], ["--"]])
def test_the_arguments_input_and_status_are_the_programs(start):
    words = ["--help", "--device", "a b", "--", "", "$HOME"]
    code = "import sys; print(sys.argv[1:], input()); sys.exit(7)"
    result = execute(*start, sys.executable, "-c", code, *words, input="typed")
    assert (result.returncode, result.stdout) == (7, f"{words} typed\n")
    assert "no transform of" in result.stderr


def test_a_program_that_crashes_is_still_reported():
    result = execute(sys.executable, "-c", PLANS + "os.kill(os.getpid(), 9)")
    assert result.returncode == -signal.SIGKILL
    assert "made 1 FFTW plan on" in result.stderr


def test_a_signal_reaches_the_program():
    code = "import time; print(flush=True); time.sleep(60)"
    command = [PROGRAM, "exec", sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert b"no transform of" in process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGTERM


def test_what_the_user_preloads_stays():
    result = execute("printenv", "LD_PRELOAD", env={**os.environ, "LD_PRELOAD": "libm.so.6"})
    assert result.stdout.startswith("libm.so.6 ")


def test_it_runs_from_a_folder_with_a_space(tmp_path):
    prefix = tmp_path / "my programs"
    for folder, pattern in (("bin", "tilefft"), ("lib", "libtilefft*.so.0")):
        (prefix / folder).mkdir(parents=True)
        for file in (PROGRAM.parents[1] / folder).glob(pattern):
            shutil.copy(file, prefix / folder)
    result = execute(sys.executable, "-c", PLANS, program=prefix / "bin/tilefft")
    assert result.stdout == "4.0 -2.0\n", result.stderr


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ([], 1, "PROGRAM: there is none"),
        (["absent"], 127, "cannot run absent"),
        (["/"], 126, "run /"),
    ],
)
def test_what_cannot_run_is_named(command, status, words):
    result = execute(*command)
    assert result.returncode == status
    assert words in result.stderr

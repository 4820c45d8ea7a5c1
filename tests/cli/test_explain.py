"""tilefft explain: its flags, the plan-many mistakes, and the manual page that it draws."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
TWOS = ",".join(["2"] * 16)


@pytest.fixture
def explained(tilefft):
    def run(arguments):
        result = tilefft("explain", "--json", "--device", "cpu", *arguments.split())
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def test_json_has_the_documented_keys(explained):
    job = explained("--shape 2,3,4 --strides 12,4,1 --axes 1")
    manual = (ROOT / "docs/explain.md").read_text()
    for part in job, job["input"], job["cufft"], job["cufft"]["arguments"], job["passes"][0]:
        assert [key for key in part if f"`{key}`" not in manual] == []
    assert (job["transforms"], job["bytes_moved"]) == (8, 384)
    assert not job["cufft"]["expressible"]
    assert (job["cufft"]["calls"], job["cufft"]["arguments"]["howmany"]) == (2, 4)
    assert job["fftw"]["expressible"]


@pytest.mark.parametrize(
    ("flags", "strides"),
    [
        ("--shape 4,6 --real", ([8, 1], [4, 1])),
        ("--shape 4,6 --real --strides 10,1", ([10, 1], [5, 1])),
        ("--shape 4,4 --real --inverse", ([4, 1], [8, 1])),
        ("--shape 4,6 --strides 9,1", ([9, 1], [9, 1])),
    ],
)
def test_in_place_fills_in_the_other_side(explained, flags, strides):
    job = explained(f"{flags} --in-place")
    assert job["in_place"]
    assert (job["input"]["strides"], job["output"]["strides"]) == strides


@pytest.mark.parametrize(
    "flags",
    [
        "--shape 1",
        "--shape 0,8 --axes 1",
        "--shape 3,0 --axes 1 --size 4",
        "--shape 512,512,512 --axes 1 --arch 90",
        "--shape 64,64,64 --size 128,128,128 --crop -8:8,0:64,0:1 --fft-order",
        "--shape 10000000,1024 --strides 1,1 --axes 1 --real --dtype int16",
        "--shape 1000000,1024 --strides 512,1 --real --reduce 0 --arch 90",
        "--shape 1000000,1000000 --strides 0,-7 --axes 1",
        "--shape 1000000000000037",
        f"--shape {TWOS} --axes 0,5,10,15",
        f"--shape {TWOS} --strides {','.join(str(1000 + i * i) for i in range(16))} --axes 3",
        "--plan-many n=4,6 howmany=3 inembed=4,0 ostride=0 odist=-5",
    ],
)
def test_any_layout_gives_a_small_page_and_a_sound_svg(tilefft, tmp_path, flags):
    result = tilefft("explain", *flags.split(), "--svg", "out.svg")
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert len(lines) < 200
    assert max(map(len, lines)) <= 100
    picture = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert lines[0] in picture.itertext()


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_refused(no_color, coloured):
    reader, terminal = pty.openpty()
    command = [os.environ["TILEFFT"], "explain", "--shape", "2", "--diagram-only"]
    environment = {**os.environ, "NO_COLOR": no_color}
    subprocess.run(command, stdout=terminal, env=environment, check=True, timeout=120)
    assert (b"\033[" in os.read(reader, 4096)) == coloured
    os.close(reader)
    os.close(terminal)


@pytest.mark.parametrize(
    "words",
    [
        ["n=4,6", "howmany=3", "inembed=NULL", "type=d2z"],
        ["rank=2", "N={4,", "6}", "BATCH=3", "inembed=nullptr", "type=CUFFT_D2Z"],
        ["n=4", "n=6", "batch=3", "type=D2Z"],  # what a shell makes of n={4,6}
        ["n = [4, 6], batch = 3, type = D2Z"],
    ],
)
def test_plan_many_is_read_as_people_type_it(tilefft, words):
    job = json.loads(tilefft("explain", "--plan-many", *words, "--json").stdout)
    assert job["input"] == {"dtype": "float64", "shape": [3, 4, 6], "strides": [24, 6, 1]}
    assert job["output"]["shape"] == [3, 4, 4]


# The arguments, the mistake's name, and the correction in its message.
MISTAKES = """
n=1024 howmany=4 istride=4 idist=1 | null_embeds | inembed={1024} onembed={1024}
n=8 howmany=4 inembed=8 idist=10 onembed=NULL | null_embeds | both embeds
n=8 howmany=4 inembed=NULL onembed=8 | null_embeds | only one embed is NULL
n=6,4 inembed=4,6 onembed=4,6 | reversed_n | n={4, 6}
n=640,480 howmany=2 type=r2c odist=154080 | reversed_n | n={480, 640}
n=32768 howmany=32 idist=1024 odist=1024 | wrong_n | n={1024}
n=32768 howmany=32 ilength=32768 | wrong_n | n={1024}
n=513 howmany=32 idist=513 odist=1024 type=c2r | wrong_n | n={1024}
n=32,1024 howmany=32 idist=1024 | wrong_n | n={1024}
n=1024 howmany=32 odist=1024 type=r2c | half_spectrum | odist=513
n=1024 howmany=32 idist=512 type=c2r | half_spectrum | idist=513
n=4,10 inembed=4,10 onembed=4,10 type=r2c | half_spectrum | onembed={4, 6}
n=4,6 inembed=4,6 onembed=4,4 type=r2c inplace=1 | real_padding | inembed={4, 8} idist=32
n=1024 howmany=2 type=r2c inplace=1 ilength=2048 | real_padding | 2052 reals
n=1024 howmany=32 idist=1026 odist=513 type=r2c | real_padding | padded to 1026
n=100 howmany=8 istride=8 idist=800 | wrong_unit | istride=1 idist=100
n=50,100 inembed=50,1024 ilength=6400 | wrong_unit | inembed={50, 128}
n=1024 howmany=32 idist=1026 odist=1026 type=r2c inplace=1 | wrong_unit | odist=513
n=1024 howmany=32 odist=1026 type=r2c | wrong_unit | odist=513
n=1024 howmany=32 istride=1024 idist=1 | swapped_stride | istride=1 idist=1024
n=1024 howmany=2 istride=1 idist=2 | swapped_stride | istride=2 idist=1
n=1024 howmany=2 istride=2 idist=1024 | swapped_stride | istride=2 idist=1,
n=4,6 inembed=8,1 | misused_embed | inembed={4, 8}
n=4,6 howmany=2 inembed=8,6 idist=32 | misused_embed | inembed={4, 8}
n=8,8 inembed=4,4 | small_embed | inembed={8, 8}
n=1024 howmany=2 olength=1024 | small_buffer | reach 2048
n=1024 howmany=32 idist=512 odist=512 | overlapping_output | odist=1024
n=1024 howmany=32 inembed=1024 idist=512 inplace=1 | in_place_overlap | separate output
n=3 howmany=8 istride=4 idist=1 | two_batch_axes | 2 calls with howmany=4, 12 elements apart
n=3 howmany=4 istride=4 idist=1 ilength=24 | two_batch_axes | 2 calls
n=1024 howmany=20 inembed=1024 idist=512 ilength=10240 | too_many_segments | howmany=19
n=4294967296 | int_overflow | cufftMakePlanMany64
n=1024 type=c2c data=double | wrong_precision | Z2Z
"""


@pytest.mark.parametrize("case", MISTAKES.strip().splitlines())
def test_a_mistake_is_named_first_and_corrected(explained, case):
    arguments, name, correction = case.split(" | ")
    first = explained(f"--plan-many {arguments}")["mistakes"][0]
    assert first["name"] == name
    assert correction in first["message"]
    assert f"`{name}`" in (ROOT / "docs/explain.md").read_text()


# Right arguments, and the reminders that they get.
RIGHT = """
n=1024 howmany=32 istride=1 idist=1024 |
n=1024 howmany=32 istride=1 idist=1024 ostride=1 odist=513 type=r2c |
n=1024 howmany=32 inembed=NULL istride=1 idist=0 onembed=NULL ostride=1 odist=0 | null_embeds
n=1024 howmany=32 inembed=0 idist=1024 onembed=0 odist=1024 |
n=1024 howmany=2 inembed=1024 istride=2 idist=1 onembed=1024 |
n=1024 howmany=2 istride=2 idist=1 library=fftw | measure
n=64 howmany=64 inembed=64 istride=64 idist=1 |
n=1024 howmany=32 idist=1026 odist=513 type=r2c inplace=1 |
n=1024 howmany=32 inembed=1026 idist=1026 onembed=513 odist=513 type=r2c |
n=4,6 howmany=2 inembed=4,8 idist=32 onembed=4,4 odist=16 type=r2c inplace=1 | reversed_n
n=4,4 inembed=6,8 onembed=4,4 |
n=1024 howmany=2 inembed=1024 idist=512 | too_many_segments no_average
n=1024 howmany=19 inembed=1024 idist=512 ilength=10240 type=r2c | no_average
n=1024 howmany=4 inembed=1024 onembed=1024 odist=1024 olength=4096 type=r2c |
n=100 howmany=8 inembed=100 idist=800 | wrong_unit
n=3 howmany=2 inembed=3 istride=4 idist=12 | two_batch_axes
n=1024 howmany=32 type=c2r | unscaled overwritten_input
n=8 howmany=4 inembed=8 onembed=8 ostride=4 odist=1 inplace=1 | in_place_overlap
n=1024 howmany=4194304 | int_overflow
"""


@pytest.mark.parametrize("case", RIGHT.strip().splitlines())
def test_right_arguments_raise_no_alarm(explained, case):
    arguments, reminders = case.split("|")
    job = explained(f"--plan-many {arguments}")
    assert job["mistakes"] == []
    assert [reminder["name"] for reminder in job["reminders"]] == reminders.split()


def test_overlapping_outputs_are_drawn(tilefft):
    result = tilefft("explain", "--plan-many", "n=4", "howmany=2", "odist=3")
    assert "A2  A3*\n" in result.stdout
    assert "B0* B1" in result.stdout
    assert "The outputs overlap" in result.stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "no layout was given"),
        ("--shape 2,3 --axes 2", "axes: 2 is out of range"),
        ("--shape 2,3 --strides 1", "do not match shape"),
        ("--shape 4,6 --strides 6,1 --real --in-place", "padded"),
        ("--shape 8 --arch 12", "sm_12"),
        ("--shape 8 --svg missing/out.svg", "cannot write"),
        ("--shape 8 --plan-many n=8", "--shape: --plan-many already"),
        ("--plan-many howmany=3", "n: it has 0 lengths"),
        ("--plan-many 1024", "has no name"),
        ("--plan-many n=0", "n: 0 is out of range"),
        ("--plan-many n=8 idist=x", "cannot read idist=x"),
        ("--plan-many n=8 stride=2", "'stride' is no argument"),
        ("--plan-many n=8 type=r2r", "one of c2c"),
        ("--plan-many n=4,6 inembed=8", "inembed: {8} does not match"),
        ("--plan-many n=4,6 inembed=4,99999999999999 istride=99999999999", "overflows"),
    ],
)
def test_errors_say_what_to_change(tilefft, flags, words):
    result = tilefft("explain", "--json", *flags.split())
    assert result.returncode > 0
    assert words in result.stderr
    assert result.stdout == ""


def test_the_layouts_page_is_current(tmp_path):
    script = ROOT / "scripts/draw_layouts.py"
    subprocess.run(
        [sys.executable, script, os.environ["TILEFFT"], tmp_path], check=True, timeout=120
    )

    def files(docs):
        paths = [docs / "layouts.md", *(docs / "layouts").iterdir()]
        return {path.name: path.read_text() for path in paths}

    assert files(ROOT / "docs") == files(tmp_path), f"run {script.relative_to(ROOT)}"

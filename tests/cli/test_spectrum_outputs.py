"""The terminal, CSV, .npy and SVG."""

import os
import re
import resource
from xml.etree import ElementTree

import numpy as np
import pytest


def words_in(plot):
    return [element.text for element in ElementTree.parse(plot).findall("{*}text")]


def test_the_demo_finds_its_tones(tilefft, tmp_path):
    result = tilefft("spectrum", "--demo", "--plot", "demo.svg")
    peaks = re.findall(r"([\d.]+) Hz +\S+ dB/Hz", result.stdout)
    assert peaks[:2] == ["375", "1250"]
    assert "3000" in peaks
    assert max(map(len, result.stdout.splitlines())) <= 80
    labels = {"Frequency (Hz)", "Power spectral density (dB/Hz)", "1250 Hz"}
    assert labels <= set(words_in(tmp_path / "demo.svg"))


def test_csv_on_standard_output_stands_alone(tilefft):
    lines = tilefft("spectrum", "--demo", "--csv", "-").stdout.splitlines()
    assert lines[0] == "frequency,channel 1"
    assert np.loadtxt(lines[1:], delimiter=",").shape == (513, 2)


@pytest.mark.parametrize("of", ["density", "complex"])
def test_npy_and_csv_hold_the_same_bits(spectrum, noise, tmp_path, of):
    table = spectrum.table(noise(size=(3000, 2)), f"--of {of} --npy out.npy")
    array = np.load(tmp_path / "out.npy")
    assert array[:, 0].tolist() == table[:, 0].tolist()
    assert array[:, 1:].copy().view(float).tolist() == table[:, 1:].tolist()


def test_two_sides_are_drawn_in_ascending_frequency(spectrum, tmp_path):
    spectrum.table(np.exp(-0.5j * np.pi * np.arange(64)), "--segment 16 --plot out.svg")
    points = ElementTree.parse(tmp_path / "out.svg").find("{*}polygon").get("points").split()
    x, y = np.array([point.split(",") for point in points[:16]], float).T
    assert (np.diff(x) > 0).all()
    assert y.argmin() == 4


@pytest.mark.parametrize(
    ("shape", "scale", "arguments", "label"),
    [
        (1, 1, "", "The spectrum is zero"),
        (4, 1, "--log-frequency", "Frequency (cycles/sample)"),
        (99, np.nan, "", "The spectrum is NaN or infinite"),
        ((2000, 30), 1, "", "22 more channels"),
        (1 << 17, 1, "--segment 131072 --log-frequency --rate 48000", "1000"),
    ],
)
def test_plots_of_any_size_are_small_and_valid(
    spectrum, noise, tmp_path, shape, scale, arguments, label
):
    spectrum.table(scale * noise(size=shape), arguments + " --plot out.svg")
    assert label in words_in(tmp_path / "out.svg")
    markup = (tmp_path / "out.svg").read_text("utf-8")
    assert len(markup) < 300000
    assert not re.search(r"\b(nan|inf)\b", markup)


def test_names_stay_text(spectrum, tmp_path):
    header = b'=1+1,"a,""b""",<i>&,\x1b[2J\xb5V\n'
    spectrum.table(header + b"1.5,2,3,4\n0.5,1,7,2\n2.5,0,1,1\n1.5,3,3,3\n", "--plot out.svg")
    assert spectrum.names == ["'=1+1", 'a,"b"', "<i>&", r"\x1b[2J\xb5V"]
    assert "<i>&" in words_in(tmp_path / "out.svg")
    assert "\x1b" not in spectrum.stdout + spectrum.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--plot absent/out.svg", "absent/out.svg: cannot write it"),
        ("--npy .", "cannot write it"),
        ("--npy /dev/full", "No space"),
        ("--plot out.png", "SVG"),
        ("--npy ./out.csv", "--csv and --npy are both"),
        ("--npy input", "is the input"),
    ],
)
def test_bad_outputs_are_refused_and_spare_the_others(spectrum, arguments, cause):
    assert cause in spectrum.refusal(np.ones(9), arguments)


def test_outputs_are_checked_before_the_input_is_read(tilefft):
    waiting, never_written = os.pipe()
    result = tilefft("spectrum", "-", "--csv", "absent/out.csv", stdin=waiting)
    os.close(waiting)
    os.close(never_written)
    assert "absent/out.csv: cannot write it" in result.stderr


def test_a_write_that_fails_leaves_no_file(tilefft, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    arguments = "spectrum --demo --device cpu --csv out.csv".split()
    assert "out.csv: cannot write it" in tilefft(*arguments, preexec_fn=limit_file_size).stderr
    assert os.listdir(tmp_path) == []

"""The analysis, its flags, and the streaming."""

import os
import pty
import subprocess
import sys

import numpy as np
import pytest
import scipy.signal


@pytest.mark.parametrize(
    ("arguments", "welch"),
    [
        ("", {}),
        ("--segment 125 --rate 48000", {"nperseg": 125, "fs": 48000}),
        ("--segment 400 --hop 160 --nfft 512", {"nperseg": 400, "noverlap": 240, "nfft": 512}),
        ("--segment 64 --hop 100", {"nperseg": 64, "noverlap": -36}),
        ("--detrend linear", {"detrend": "linear"}),
        (
            "--detrend none --scaling spectrum --rate 9",
            {"detrend": False, "scaling": "spectrum", "fs": 9},
        ),
    ],
)
def test_flags_have_scipys_meaning(spectrum, noise, device, arguments, welch):
    signal = noise(size=(5000, 2)) + np.linspace(1, 5, 5000)[:, None]
    assert spectrum.matches_welch(signal, signal, f"{arguments} --device {device}", **welch)


WINDOWS = """barthann bartlett blackman blackmanharris bohman boxcar chebwin,80 cosine exponential
exponential,nan,3 flattop gaussian,4 general_cosine,1,0.5,0.2 general_gaussian,1.5,4
general_hamming,0.7 hamming hann kaiser,8.6 lanczos nuttall parzen taylor taylor,6,50,0 triang tukey
tukey,0.25 tukey,0 hann_periodic hann_symmetric triang_symmetric
chebwin_symmetric,60 RECT""".split()


@pytest.mark.parametrize("length", [1, 16, 17])
@pytest.mark.parametrize("window", WINDOWS)
def test_windows_have_scipys_values(spectrum, window, length):
    """The spectrum of ones is that of the window, which the inverse transform gives back."""
    name, *words = window.lower().split(",")
    parameters = [None if word == "nan" else float(word) for word in words]
    if name == "general_cosine":
        parameters = [parameters]
    elif name == "taylor" and parameters:
        parameters[0] = int(parameters[0])
    table = spectrum.table(np.ones(length), f"--segment {length} --window {window} --of complex")
    values = np.fft.irfft(table[:, 1] + 1j * table[:, 2], length)
    np.testing.assert_allclose(
        values, scipy.signal.get_window((name, *parameters), length), atol=1e-12
    )


@pytest.mark.parametrize(
    ("of", "value"),
    [("power", lambda x: abs(x) ** 2), ("magnitude", abs), ("complex", lambda x: x)],
)
def test_plain_means_have_no_scaling_or_detrend(spectrum, noise, device, of, value):
    signal = noise(3, size=(4000, 2))
    segments = np.lib.stride_tricks.sliding_window_view(signal, 1024, axis=0)[::512]
    mean = value(np.fft.rfft(segments * scipy.signal.get_window("hann", 1024))).mean(axis=0)
    table = spectrum.table(signal, f"--of {of} --rate 100 --device {device}")
    np.testing.assert_allclose(
        table[:, 1:], mean.T.copy().view(float), atol=1e-12 * abs(mean).max()
    )
    assert len(spectrum.names) == table.shape[1] - 1


def test_a_short_signal_shrinks_the_segment_and_says_so(spectrum):
    table = spectrum.table(np.arange(4), "--segment 8 --hop 2")
    np.testing.assert_allclose(table[:, 1], [2 / 3, 5 / 3, 0], atol=1e-12)
    assert "shrinks to 4" in spectrum.stderr


def test_nan_spoils_only_its_channel_and_is_located(spectrum, noise):
    signal = noise(size=(300000, 2))
    signal[[270000, 280000], 1] = np.nan
    assert spectrum.matches_welch(signal, signal)
    assert (
        "2 samples are NaN or infinite, the first at index 270000 of channel 2" in spectrum.stderr
    )


def test_samples_ends_an_endless_stream(tilefft):
    with open("/dev/zero", "rb") as zeros:
        result = tilefft(*"spectrum - --dtype int16 --samples 5000".split(), stdin=zeros)
    assert "5000 samples" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--hop 0", "--hop is 0. Give 1 or more"),
        ("--segment -4", "--segment is -4"),
        ("--segment 4000000", "3 channels"),
        ("--nfft 100", "Give 1024 or more"),
        ("--rate 0", "--rate is 0"),
        ("--rate nan", "--rate is nan"),
        ("--window hanning2", "blackmanharris"),
        ("--window kaiser", "beta"),
        ("--window hann,3", "no parameters"),
        ("--window kaiser,big", '"big" is not a number'),
        ("--of power --scaling spectrum", "--scaling"),
        ("--iq", "pairs"),
        ("--demo", "--demo"),
        ("--columns 1", "--columns is for text"),
        ("--dtype int16", "Drop --dtype"),
        ("--dtype u8", "uint8"),
        ("--dtype words", "cf32_le"),
    ],
)
def test_bad_arguments_are_refused_with_the_fix(spectrum, arguments, cause):
    assert cause in spectrum.refusal(np.ones((9, 3)), arguments)


def test_without_a_file_it_says_what_to_do(tilefft):
    result = tilefft("spectrum")
    assert result.returncode == 1
    assert "--demo" in result.stderr


def start(arguments, **streams):
    command = [os.environ["TILEFFT"], "spectrum", "-", *arguments.split()]
    return subprocess.Popen(command, stdin=subprocess.PIPE, **streams)


def test_a_failure_does_not_wait_for_an_open_pipe():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    with start("--dtype int8 --device cuda", stderr=subprocess.PIPE, env=hidden) as process:
        process.stdin.write(bytes(1 << 19))  # One piece, after which the reader waits.
        process.stdin.flush()
        assert process.wait(60) == 1


def test_progress_shows_on_a_terminal():
    screen, terminal = pty.openpty()
    with start("--dtype int8 --device cpu", stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        process.stdin.write(bytes(1 << 17))
        process.stdin.flush()
        assert b"MB/s" in os.read(screen, 100)
    os.close(screen)


@pytest.mark.parametrize("channels", [1, 1024])
def test_memory_does_not_grow_with_the_stream(channels):
    # A small parent, since a child's peak starts at its parent's size.
    script = f"""import resource, subprocess
subprocess.run("head -c 300M /dev/zero | $TILEFFT spectrum - --dtype float64 --device cpu"
               " --channels {channels} --hop 20000 --csv - >/dev/null", shell=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
    assert int(subprocess.check_output([sys.executable, "-c", script], timeout=120)) < 200 * 1024

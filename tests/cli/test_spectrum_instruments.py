"""What scopes and loggers save gives its channels and its rate, or says what cannot be told."""

from datetime import datetime, timedelta

import numpy as np
import pytest

COUNT = 1100
SAMPLES = np.random.default_rng(5).normal(size=(COUNT, 2)).round(4)
SETTINGS = ["Record Length,1.1e+03,", "Sample Interval,1.0e-03,s", "Source,CH1,", "Yzero,0.0,"]


def rows(form):
    """`form` has the row's number i, its time t, the samples a and b, and a scope's setting."""
    settings = SETTINGS + [",,"] * COUNT
    return "".join(
        form.format(i=i, t=i / 1000 - 0.55, ms=i - 550, a=a, b=b, setting=settings[i]) + "\n"
        for i, (a, b) in enumerate(SAMPLES)
    )


def labview(names, form, intervals="0.001\t0.001", dimension="Time"):
    return (
        "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nDecimal_Separator\t.\n"
        "Date\t2024/01/31\nTime\t17:18:18.93\n***End_of_Header***\t\n\t\n"
        "Channels\t2\t\t\nSamples\t1100\t1100\t\nDate\t2024/01/31\t2024/01/31\t\n"
        f"X_Dimension\t{dimension}\t{dimension}\t\nX0\t0.0E+0\t0.0E+0\t\nDelta_X\t{intervals}\t\n"
        f"***End_of_Header***\t\t\t\n{names}\tComment\n" + rows(form)
    )


def timed(name, times):
    samples = np.random.default_rng(6).normal(size=len(times)).round(3)
    lines = (f"{time},{sample}\n" for time, sample in zip(times, samples, strict=True))
    return f"{name},x\n" + "".join(lines), samples


TWO_CHANNELS = {
    "rigol with times": "X,CH1,CH2,\nSecond,Volt,Volt,\n" + rows("{t:e},{a},{b},"),
    "rigol with an increment": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-0.55,1.0e-03,\n"
    + rows("{i},{a},{b},"),
    "rigol with no times": "CH1(V),CH2(V),t0 = -5.5e-01, tInc = 1.0e-03,\n" + rows("{a},{b},,"),
    "tektronix beside": rows("{setting},{t:.9f},   {a},{setting},{t:.9f},   {b},"),
    "tektronix above": "Model,MSO54\nHorizontal Units,s\nSample Interval,0.001\n"
    "Record Length,1100\n,\nLabel,,\nTIME,CH1,CH2\n" + rows("{t:e},{a},{b}"),
    "keysight": "x-axis,1,2\nsecond,Volt,Volt\n" + rows("{t:+E},{a:+E},{b:+E}"),
    "keysight with other channels": "x-axis,2,4\nsecond,Volt,Volt\n" + rows("{t:+E},{a},{b}"),
    "infiniium": "Points:,1100,1100\nXInc:,1E-03,1E-03\nXOrg:,-0.55,-0.55\nData:,\n"
    + rows("{t:E},{a},{b}"),
    "siglent above": "Record Length,Analog:1100\nSample Interval,CH1:0.001\nSource,CH1,CH2\n"
    "Second,Value,Value\n" + rows("{t:.6f},{a},{b}"),
    "siglent beside": "Record Length,1100,,Source,CH1,CH2\nVertical Unit,CH1:V,,Second,Volt,Volt\n"
    + rows(",,,{t:.6f},{a},{b}"),
    "lecroy": "LECROYWR64Xi,1234,Waveform\nSegments,1,SegmentSize,1100\n"
    "Segment,TrigTime,TimeSinceSegment1\n#1,24-Feb-2016 16:34:36,0\nTime,Ampl1,Ampl2\n"
    + rows("{t:g},{a},{b}"),
    "picoscope": "Time,Channel A,Channel B\n(ms),(V),(mV)\n\n" + rows("{ms:.8f},{a},{b}"),
    "gw instek": "Horizontal Units,S,\nSampling Period,1.0e-03,\nWaveform Data,\n"
    + rows("{a},{b},"),
    "interval with a unit": "Sample Interval: 1 ms\nleft,right\n" + rows("{a},{b}"),
    "sample rate": "Sample Rate,1000,Hz\nleft,right\n" + rows("{a},{b}"),
    "labview": labview("X_Value\tleft\tright", "{t:f}\t{a}\t{b}"),
    "labview with no times": labview("X_Value\tleft\tright", "\t{a}\t{b}"),
    "labview with two times": labview("X_Value\tleft\tX_Value\tright", "{t:f}\t{a}\t{t:f}\t{b}"),
    "index and time": "Sample,Time (s),left,right\n" + rows("{i},{t:.3f},{a},{b}"),
    "two times": "timestamp,elapsed_ms,left,right\n" + rows("17000000{i:05},{ms},{a},{b}"),
    "date beside time": "Date,Time,left,right\n"
    + "".join(f"31/01/2024,12:00:{i / 1000:06.3f},{a},{b}\n" for i, (a, b) in enumerate(SAMPLES)),
}


@pytest.mark.parametrize("commas", [False, True], ids=["points", "commas"])
@pytest.mark.parametrize("layout", TWO_CHANNELS)
def test_instruments_give_their_channels_and_rate(spectrum, layout, commas):
    text = TWO_CHANNELS[layout]
    if commas:
        text = text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    assert spectrum.matches_welch(text, SAMPLES, fs=1000)
    assert spectrum.stderr == ""


@pytest.mark.parametrize("layout", ["rigol with times", "rigol with an increment"])
def test_names_lie_above_units(spectrum, layout):
    assert spectrum.matches_welch(TWO_CHANNELS[layout], SAMPLES[:, 1], "--columns CH2", fs=1000)


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("label", ["run 1", "10 kHz sweep 22", "2024-01-01 at 7"])
def test_spaces_in_labels_do_not_split_them(spectrum, separator, label):
    text = f"label{separator}value\n" + rows(label + separator + "{a}")
    assert spectrum.matches_welch(text, SAMPLES[:, 0], "--columns 2")
    assert spectrum.names == ["value"]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("t/fs", 1e-15),
        ("Time (ps)", 1e-12),
        ("time_ns", 1e-9),
        ("Time [µs]", 1e-6),
        ("TimeUS", 1e-6),
        ("ms_timestamp", 1e-3),
        ("Elapsed time in milliseconds", 1e-3),
        ("X (ms)", 1e-3),
        ("time_ms (UTC)", 1e-3),
        ("Sample time", 1),
        ("Time of day", 1),
        ("Time - Plot 0", 1),
        ("TIME (MIN)", 60),
        ("Zeit [h]", 3600),
    ],
)
def test_units_of_time(spectrum, name, seconds):
    assert spectrum.matches_welch(*timed(name, range(0, 80, 2)), fs=0.5 / seconds)


@pytest.mark.parametrize(
    "name", ["Time (ticks)", "time_cycles", "Time [10 ms]", "time (1/100 s)", "Time (years)"]
)
def test_an_unknown_unit_is_not_seconds(spectrum, name):
    text, samples = timed(name, range(0, 80, 2))
    assert f'the unit of column 1 ("{name}") is not known' in spectrum.refusal(text)
    assert spectrum.matches_welch(text, samples, "--rate 7", fs=7)


@pytest.mark.parametrize(
    "text",
    [
        labview("X_Value\tleft\tright", "{t:f}\t{a}\t{b}", dimension="Frequency"),
        timed("timestamp", range(638 * 10**15, 638 * 10**15 + 400, 10))[0],
        timed("timestamp", 45292 + np.arange(40) / 86400)[0],
    ],
    ids=["frequencies", "dotnet ticks", "spreadsheet days"],
)
def test_a_bare_time_may_be_in_no_known_unit(spectrum, text):
    assert "--rate" in spectrum.refusal(text)


@pytest.mark.parametrize("name", ["timestamp", "timestamps", "ts"])
@pytest.mark.parametrize(
    ("form", "step", "rate"),
    [
        ("1700000000.{:09}", 125, 8e6),
        ("1700000000{:03}", 4, 250),
        ("1700000000{:06}", 20, 5e4),
        ("1700000000{:09}", 10**6, 1000),
        ("1700000000{:09}", 5, 2e8),
    ],
)
def test_counts_since_1970_keep_every_digit(spectrum, name, form, step, rate):
    text, samples = timed(name, [form.format(7 + i * step) for i in range(200)])
    assert spectrum.matches_welch(text, samples, fs=rate)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y-%m-%d %H:%M:%S.%f+05:30",
        '"%Y/%m/%d %H:%M:%S,%f"',
        "%Y%m%dT%H:%M:%S.%f",
        "%d.%m.%Y %H:%M:%S.%f",
        "%d/%m/%y %H:%M:%S.%f",
        "%m/%d/%Y %I:%M:%S.%f %p",
        "%d-%b-%Y %H:%M:%S.%f UTC",
        '"%b %d, %Y %H:%M:%S.%f"',
        "%H:%M:%S.%f",
    ],
)
@pytest.mark.parametrize("day", [3, 12, 31])
def test_dates_give_the_rate_across_midnight(spectrum, form, day):
    start = datetime(2024, 1, day, 23, 59, 57, 900000)
    stamps = [(start + timedelta(milliseconds=i)).strftime(form) for i in range(2200)]
    assert spectrum.matches_welch(*timed("when", stamps), fs=1000)
    assert spectrum.stderr == ""


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
def test_one_sample_a_day(spectrum, form):
    stamps = [(datetime(2024, 1, 1) + timedelta(days=i)).strftime(form) for i in range(100)]
    assert spectrum.matches_welch(*timed("date", stamps), fs=1 / 86400)


def test_a_row_with_no_date_is_refused(spectrum):
    text, _ = timed("time", [f"2024-03-31 12:00:{i}" for i in range(10, 50)] + ["Total"])
    assert 'line 42: "Total" in column 1 ("time") is not a date' in spectrum.refusal(text)


def test_a_labelled_first_row_with_no_value_is_not_passed_over(spectrum):
    spectrum.table("label,value\nrun 1,\n" + rows("run 1,{a}"))
    assert "1 missing value, the first on line 2" in spectrum.stderr


def test_a_change_of_zone_is_no_gap(spectrum):
    stamps = [f"2024-03-31T01:59:{i}+01:00" for i in range(40, 60)]
    stamps += [f"2024-03-31T03:00:{i:02}+02:00" for i in range(20)]
    assert spectrum.matches_welch(*timed("time", stamps), fs=1)
    assert "steps" not in spectrum.stderr


@pytest.mark.parametrize(
    ("before", "after", "step"),
    [(400, 700, 1.25), (400, 700, 0.99), (1050, 50, 2), (9000, 300, 1.25), (9000, 9000, 3)],
)
def test_a_change_of_rate_is_refused_with_its_line(spectrum, before, after, step):
    times = np.cumsum([0] + [1] * before + [step] * after) / 1000
    text, samples = timed("time", [f"{time:.5f}" for time in times])
    message = spectrum.refusal(text)
    assert f"changes its step at line {before + 3}" in message
    assert "--rate" in message
    assert spectrum.matches_welch(text, samples, "--rate 1000", fs=1000)
    assert f"line {before + 3}" in spectrum.stderr


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([*range(50), *range(50)], "goes back at line 52"),
        (range(50, 0, -1), "goes back at line 3"),
        (np.arange(1900) // 1000, "steps by 1 at line 1002"),
        (np.cumsum([1] * 500 + [1.25] * 500).round(), "changes its step at line 50"),
    ],
    ids=["restarted", "newest first", "too coarse", "rounded"],
)
def test_times_that_fit_no_rate_are_refused(spectrum, times, cause):
    assert cause in spectrum.refusal(timed("time", times)[0])


@pytest.mark.parametrize("missing", [1, 5000])
def test_a_gap_does_not_change_the_rate(spectrum, missing):
    text, samples = timed("time (ms)", [*range(600), *range(600 + missing, 1200 + missing)])
    assert spectrum.matches_welch(text, samples, fs=1000)
    assert f"steps by {missing + 1} at line 602" in spectrum.stderr


@pytest.mark.parametrize(
    ("times", "rate"),
    [
        (np.arange(20000) * 1000 // 360, 360),
        (np.arange(20000) * 1000 // 1024, 1024),
        (np.arange(3000) // 10 * 1000, 10),
        (np.arange(20000) + np.random.default_rng(1).uniform(-0.3, 0.3, 20000), 1000),
        (np.random.default_rng(1).normal(1, 0.05, 20000).cumsum(), 1000),
    ],
    ids=["rounded", "repeated", "coarse", "jitter", "wander"],
)
def test_rounding_and_jitter_are_no_change_of_rate(spectrum, times, rate):
    table = spectrum.table(timed("time (ms)", times)[0])
    np.testing.assert_allclose(table[-1, 0], rate / 2, rtol=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        rows("{t:.3f},{a},{b}"),
        "packet,left,right\n" + rows("{i},{a},{b}"),
        "left,right,count\n" + rows("{a},{b},{i}"),
        "index,left,right\n" + rows("{i}0,{a},{b}"),
        labview("X_Value\tleft\tright", "\t{a}\t{b}", intervals="0.001\t0.002"),
    ],
    ids=range(5),
)
def test_an_axis_that_tells_no_rate_is_still_no_channel(spectrum, text):
    assert spectrum.matches_welch(text, SAMPLES)
    assert "unknown rate" in spectrum.stdout


def test_a_ramp_is_a_channel_when_asked_for(spectrum):
    samples = np.column_stack([np.arange(COUNT), SAMPLES[:, 0]])
    assert spectrum.matches_welch(rows("{i},{a}"), samples, "--columns 1,2")


@pytest.mark.parametrize("name", ["T", "h", "Speed (m/s)"])
def test_a_rising_channel_is_no_time(spectrum, name):
    rising = np.cumsum(SAMPLES[:, 0] ** 2)
    text = f"t,{name}\n" + "".join(f"{i / 8},{value}\n" for i, value in enumerate(rising))
    assert spectrum.matches_welch(text, rising, fs=8)


def test_channels_at_different_rates_are_read_one_at_a_time(spectrum):
    text = labview("X_Value\tleft\tX_Value\tright", "{t:f}\t{a}\t{i}.0\t{b}")
    assert "Give --time and --columns" in spectrum.refusal(text)
    assert spectrum.matches_welch(text, SAMPLES[:, 1], "--time 3 --columns right", fs=1)


def test_a_second_recording_is_not_passed_over(spectrum):
    assert "line 1117" in spectrum.refusal(2 * TWO_CHANNELS["labview with no times"])


@pytest.mark.parametrize(
    ("name", "arguments", "channels", "rate"),
    [
        ("spaces-in-cells.tsv", "--columns 2", 1, 1),
        ("picoseconds.csv", "", 1, 500e9),
        ("epoch-nanoseconds.csv", "", 1, 1000),
        ("iso-times.csv", "", 1, 1000),
        ("names-above-units.csv", "--columns CH2", 1, 1000),
        ("increment-in-header.csv", "", 1, 1000),
        ("settings-beside-samples.csv", "", 1, 1000),
        ("labview.lvm", "", 2, 1000),
        ("stale-length.wav", "", 1, 1000),
    ],
)
def test_exported_tones(spectrum, recordings, name, arguments, channels, rate):
    table = spectrum.table(recordings / "exports" / name, arguments)
    np.testing.assert_allclose(table[table[:, 1:].argmax(axis=0), 0], [rate / 8] * channels)

"""Audio, .npy, raw samples and SigMF."""

import ctypes
import io
import json
import os
import re
import struct
import subprocess

import numpy as np
import pytest
import scipy.io.wavfile

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")


def wav(samples, rate=8000):
    scipy.io.wavfile.write(file := io.BytesIO(), rate, samples)
    return file.getvalue()


def read_with_scipy(path):
    rate, samples = scipy.io.wavfile.read(path)
    if samples.dtype.kind == "f":
        return rate, samples
    return rate, samples / 2.0 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")


def with_libsndfile(path, samples=None, kind=0):
    """Writes `samples` if there are any, and reads the file back: SciPy has only WAV."""
    linked = subprocess.check_output(["ldd", os.environ["TILEFFT"]], text=True)
    library = ctypes.CDLL(re.search(r"libsndfile\S* => (.+) \(", linked)[1])
    library.sf_open.restype = ctypes.c_void_p
    info = (ctypes.c_int32 * 8)()  # Frames take the first two, then come rate, channels and format.

    def transfer(mode, function, array=None):
        file = ctypes.c_void_p(library.sf_open(bytes(path), mode, info))
        assert file
        array = np.zeros((info[0], info[3])) if array is None else array
        function(file, ctypes.c_void_p(array.ctypes.data), ctypes.c_int64(len(array)))
        library.sf_close(file)
        return array

    if samples is not None:
        info[2:5] = 8000, samples.shape[1], kind
        transfer(0x20, library.sf_writef_double, samples)
    samples = transfer(0x10, library.sf_readf_double)
    return info[2], samples


@pytest.mark.parametrize(
    ("name", "read", "peak"),
    [("speech.wav", read_with_scipy, "78.125 Hz"), ("robin.flac", with_libsndfile, "7407.422 Hz")],
)
def test_recorded_sound(spectrum, recordings, device, name, read, peak):
    rate, samples = read(recordings / name)
    assert spectrum.matches_welch(recordings / name, samples, f"--device {device}", fs=rate)
    assert peak in spectrum.stdout
    assert "warning" not in spectrum.stderr


@pytest.mark.parametrize(("name", "rate"), [("ecg.npy", 360), ("gw150914_h1.npy", 4096)])
def test_recorded_arrays(spectrum, recordings, name, rate):
    path = recordings / name
    assert spectrum.matches_welch(path, np.load(path), f"--rate {rate}", fs=rate)


def test_a_weak_density_does_not_underflow(spectrum, recordings, device):
    table = spectrum.table(recordings / "gw150914_h1.npy", f"--rate 4096 --device {device}")
    np.testing.assert_allclose(table[25], [100, 7.9249e-47], rtol=1e-4)
    assert table[:, 1].all()


@pytest.mark.parametrize("piped", [False, True])
def test_every_wav_variant_matches_or_is_refused(spectrum, recordings, piped):
    paths = sorted((recordings / "wav").glob("*.wav"))
    assert paths
    for path in paths:
        if path.stem.endswith(("no-data", "incomplete-chunk", "36bit", "45bit", "53bit", "64bit")):
            name = "standard input" if piped else path.name
            assert f"{name}: libsndfile cannot read it" in spectrum.refusal(path, piped=piped)
            continue
        scipy_reads = not path.stem.endswith(("ulaw", "inconsistent"))
        rate, samples = (read_with_scipy if scipy_reads else with_libsndfile)(path)
        assert spectrum.matches_welch(path, samples, piped=piped, fs=rate)
        assert ("truncated" in spectrum.stderr) == path.stem.endswith("early-eof"), path
        assert f"of {len(samples)} samples" in spectrum.stdout


@pytest.mark.parametrize("name", ["le-3ch-5S-24bit", "be-3ch-5S-24bit", "le-3ch-5S-24bit-rf64"])
def test_24_bits_are_scaled_to_full_scale(spectrum, recordings, name):
    table = spectrum.table(
        recordings / f"wav/test-8000Hz-{name}.wav", "--of complex --window boxcar"
    )
    first = np.fft.irfft(table[:, 1] + 1j * table[:, 2], 5)
    np.testing.assert_allclose(first, [-1, -0.5, 0, 0.5, 1 - 2**-23], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "kind", [0x10004, 0x20004, 0x30004, 0x170003, 0x220004], ids="wav aiff au flac rf64".split()
)
def test_audio_through_a_long_pipe_and_cut_short(spectrum, noise, tmp_path, kind):
    path = tmp_path / "sound.DAT"
    _, samples = with_libsndfile(path, noise(0, 0.1, (250000, 8)), kind)
    sparse = {"fs": 8000, "noverlap": 1024 - 20000}
    assert spectrum.matches_welch(path, samples, "--hop 20000", piped=True, **sparse)
    assert spectrum.stderr == ""
    spectrum.table(path.read_bytes()[:200000])
    assert "truncated" in spectrum.stderr


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_that_was_written_to_a_pipe_is_read_to_its_end(spectrum, noise, size):
    samples = noise(0, 1000, (3000, 2)).astype("i2")
    contents = wav(samples)
    contents = contents[:40] + struct.pack("<I", size) + contents[44:]
    assert spectrum.matches_welch(contents, samples / 32768, piped=True, fs=8000)


CONTAINERS = {"wav": 0x10000, "aiff": 0x20000, "au": 0x30000, "rf64": 0x220000}
FLAC, VORBIS, OPUS, MP3 = 0x170002, 0x200060, 0x200064, 0x230082
TRAILERS = {
    "list": b"LIST\x0e\0\0\0INFOISFT\2\0\0\0a\0",
    "odd and own": b"id3 \3\0\0\0abc\0" + b"Mine\4\0\0\0abcd",
    "tag": b"TAG" + b"title".ljust(125),
}


@pytest.fixture
def sound(noise, tmp_path):
    """A file's bytes, and the samples in it."""

    def write(kind, frames=6000, channels=2):
        _, samples = with_libsndfile(tmp_path / "made", noise(0, 0.1, (frames, channels)), kind)
        return (tmp_path / "made").read_bytes(), samples

    return write


def with_an_early_header(sound, kind, promised, frames):
    """As a recorder leaves a file, if it stops some time after it last wrote the header."""
    early, _ = sound(kind, promised)
    whole, samples = sound(kind, frames)
    header = len(whole) - (len(whole) - len(early)) // (frames - promised) * frames
    return early[:header] + whole[header:], samples


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("promised", [0, 2000])
@pytest.mark.parametrize("encoding", [2, 3, 6, 0x10], ids="16 24 float ulaw".split())
@pytest.mark.parametrize("container", CONTAINERS)
def test_samples_past_a_stale_length_are_read(
    spectrum, sound, container, encoding, promised, piped
):
    contents, samples = with_an_early_header(
        sound, CONTAINERS[container] | encoding, promised, 6000
    )
    assert spectrum.matches_welch(contents, samples, piped=piped, fs=8000)
    assert f"promises only {promised} samples, and all the 6000 present" in spectrum.stderr


@pytest.mark.parametrize("promised", [0, 2000])
@pytest.mark.parametrize("trailer", TRAILERS)
def test_chunks_after_uncounted_samples_are_not_samples(spectrum, sound, trailer, promised):
    contents, samples = with_an_early_header(sound, 0x10002, promised, 6000)
    assert spectrum.matches_welch(contents + TRAILERS[trailer], samples, fs=8000)
    assert "of 6000 samples" in spectrum.stdout


def test_a_long_pipe_with_a_stale_length_and_a_chunk(spectrum, sound):
    contents, samples = with_an_early_header(sound, 0x10007, 300000, 700000)
    contents += TRAILERS["list"]
    assert spectrum.matches_welch(contents, samples, "--hop 9000", True, fs=8000, noverlap=-7976)
    assert "of 700000 samples" in spectrum.stdout


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "trailer",
    [*TRAILERS.values(), b"Mine\4\0\0\0abcd", bytes(300), b"id3 \0\0\x50\0" + b"a" * (5 << 20)],
    ids=[*TRAILERS, "own", "zeros", "picture"],
)
def test_chunks_after_the_samples_are_passed_over(spectrum, sound, trailer, piped):
    contents, samples = sound(0x10005, 3001, 1)
    assert spectrum.matches_welch(contents + trailer, samples, piped=piped, fs=8000)
    assert "of 3001 samples" in spectrum.stdout
    assert spectrum.stderr == ""


@pytest.mark.parametrize("kind", [FLAC, VORBIS, OPUS, MP3, 0x10012], ids=hex)
def test_whole_compressed_audio_has_no_warning(spectrum, sound, kind):
    contents, samples = sound(kind, 40000)
    tag = TRAILERS["tag"] if kind in (FLAC, MP3) else b""
    assert spectrum.matches_welch(contents + tag, samples, fs=8000)
    assert "tilefft: warning" not in spectrum.stderr


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", [FLAC, VORBIS, OPUS, MP3], ids=hex)
def test_a_chain_of_streams_is_refused(spectrum, sound, kind, piped):
    contents = sound(kind, 16000)[0] + sound(kind, 4000)[0]
    assert "chain of streams" in spectrum.refusal(contents, piped=piped)


def test_a_second_header_is_not_samples(spectrum, sound):
    contents, _ = with_an_early_header(sound, 0x10002, 0, 6000)
    assert "second at byte 24044" in spectrum.refusal(2 * contents, piped=True)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", [FLAC, VORBIS, OPUS, MP3], ids=hex)
def test_truncated_compressed_audio_says_so(spectrum, sound, kind, piped):
    contents, _ = sound(kind, 80000)
    last_page = contents.rfind(b"OggS") if kind in (VORBIS, OPUS) else -200
    for end in [len(contents) // 2, last_page]:
        spectrum.table(contents[:end], piped=piped)
        assert "it is truncated" in spectrum.stderr


def test_a_flac_with_a_stale_length_is_refused(spectrum, sound):
    contents, _ = sound(FLAC, 40000)
    contents = contents[:22] + struct.pack(">I", 8192) + contents[26:]
    assert "stops after 8192 samples" in spectrum.refusal(contents)


def test_stereo_may_be_iq(spectrum, noise):
    samples = noise(size=(3000, 2))
    assert spectrum.matches_welch(wav(samples), samples @ [1, 1j], "--iq", fs=8000)


@pytest.mark.parametrize("dtype", "? i1 u1 >i2 u2 i4 >u4 i8 u8 f2 f4 >f8 c8 >c16".split())
def test_npy_of_every_type(spectrum, noise, dtype):
    values = noise(20, 20, (2000, 2)).clip(0)
    samples = (values @ [1, 1j] if "c" in dtype else values[:, 0]).astype(dtype)
    assert spectrum.matches_welch(samples, samples)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("transposed", [False, True])
def test_npy_has_time_on_its_longer_axis(spectrum, noise, order, transposed, piped):
    samples = noise(size=(100000, 3, 2)) @ [1, 1j]
    stored = np.asarray(samples.T if transposed else samples, order=order)
    assert spectrum.matches_welch(stored, samples, "--hop 9000", piped, noverlap=1024 - 9000)


def test_axis_chooses_the_shorter_axis(spectrum, noise):
    samples = noise(size=(16, 20))
    assert spectrum.matches_welch(samples, samples, "--axis 0")


@pytest.mark.parametrize("order", "CF")
def test_a_truncated_npy_gives_what_is_there(spectrum, noise, order):
    samples = np.asarray(noise(size=(3000, 2)), order=order)
    np.save(file := io.BytesIO(), samples)
    assert spectrum.matches_welch(
        file.getvalue()[:-8000], samples[: 2500 if order == "C" else 2000]
    )
    assert "truncated: its header promises 3000 samples" in spectrum.stderr


@pytest.mark.parametrize("order", "CF")
def test_a_second_array_is_not_passed_over(spectrum, noise, order):
    file = io.BytesIO()
    for _ in range(2):
        np.save(file, np.asarray(noise(size=(3000, 2)), order=order))
    assert "several arrays" in spectrum.refusal(file.getvalue())


@pytest.mark.parametrize(
    ("spelling", "stored", "is_complex"),
    [
        ("int16", "<i2", False),
        (">f4", ">f4", False),
        ("s32be", ">i4", False),
        ("ru8", "u1", False),
        ("cu8", "u1", True),
        ("cs8", "i1", True),
        ("ci16_be", ">i2", True),
        ("CF32_LE", "<f4", True),
        ("complex128", "<f8", True),
    ],
)
def test_raw_samples(spectrum, noise, spelling, stored, is_complex):
    parts = noise(60, 10, (2000, 4)).astype(stored)
    samples = parts.astype(float).view(complex) if is_complex else parts
    arguments = f"--dtype {spelling} --channels {samples.shape[1]} --skip-bytes 3"
    assert spectrum.matches_welch(b"hdr" + parts.tobytes() + b"x", samples, arguments, piped=True)
    assert "ends with 1 byte" in spectrum.stderr


@pytest.fixture
def sigmf(tmp_path, noise):
    def write(fields=None, captures=({"core:frequency": 915e6},), around=b""):
        parts = noise(0, 100, (3000, 4)).astype("<i2")
        (tmp_path / "take.1.sigmf-data").write_bytes(around + parts.tobytes() + around)
        core = {"core:datatype": "ci16_le", "core:sample_rate": 2e6, "core:num_channels": 2}
        metadata = {
            "annotations": [{"a": [1]}],
            "global": core | (fields or {}),
            "captures": captures,
        }
        (tmp_path / "take.1.sigmf-meta").write_text(json.dumps(metadata))
        return parts.astype(float).view(complex)

    return write


@pytest.mark.parametrize(
    ("spelling", "stored"), [("cu8", "u1"), ("cu16_be", ">u2"), ("cu32_le", "<u4")]
)
def test_unsigned_iq_is_centred(spectrum, sigmf, noise, tmp_path, spelling, stored):
    middle = np.iinfo(stored).max / 2
    parts = noise(middle, 20, (3000, 2)).round().astype(stored)
    samples = (parts - middle) @ [1, 1j]
    sigmf({"core:datatype": spelling, "core:num_channels": 1})
    (tmp_path / "take.1.sigmf-data").write_bytes(parts.tobytes())
    for contents, arguments in [
        (parts.tobytes(), f"--dtype {spelling}"),
        (parts.tobytes(), f"--dtype {stored} --channels 2 --iq"),
        (tmp_path / "take.1", ""),
    ]:
        arguments += " --detrend none --rate 1"
        assert spectrum.matches_welch(contents, samples, arguments, detrend=False)


def test_real_unsigned_samples_keep_their_values(spectrum, noise):
    samples = noise(100, 10, 3000).astype("u1")
    arguments = "--dtype uint8 --detrend none"
    assert spectrum.matches_welch(samples.tobytes(), samples, arguments, detrend=False)


@pytest.mark.parametrize("name", ["take.1", "take.1.sigmf-meta", "take.1.sigmf-data"])
def test_sigmf_by_any_of_its_names(spectrum, sigmf, tmp_path, name):
    assert spectrum.matches_welch(tmp_path / name, sigmf(), fs=2e6)
    assert "centred on 915 MHz" in spectrum.stdout


def test_sigmf_with_other_bytes_around_the_samples(spectrum, sigmf, tmp_path):
    captures = [{"core:header_bytes": 7, "core:frequency": 1e6}, {"core:frequency": 2e6}]
    samples = sigmf({"core:trailing_bytes": 7}, captures, around=b"garbage")
    assert spectrum.matches_welch(tmp_path / "take.1", samples, fs=2e6)
    assert "different centre frequencies" in spectrum.stderr


@pytest.mark.parametrize(
    "fields",
    [
        {"core:datatype": "cq15"},
        {"core:sample_rate": "fast"},
        {"core:num_channels": 10**9},
        {"core:dataset": "../other"},
    ],
)
def test_wrong_sigmf_fields_are_named(spectrum, sigmf, tmp_path, fields):
    sigmf(fields)
    assert next(iter(fields)) in spectrum.refusal(tmp_path / "take.1")


@pytest.mark.parametrize("absent", ["take.1.sigmf-meta", "take.1.sigmf-data"])
def test_half_a_sigmf_recording_names_the_other_half(spectrum, sigmf, tmp_path, absent):
    sigmf()
    (tmp_path / absent).unlink()
    assert absent in spectrum.refusal(next(tmp_path.glob("take*")))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "it is empty"),
        (bytes(range(256)), "--dtype"),
        (b"PK\x03\x04 and the rest", ".xlsx"),
        (b'{"global": {"core:datatype": ', "not valid JSON"),
        (wav(np.zeros(0, "i2")), "no samples"),
        (wav(np.zeros(0, "i2")) + b"LIST\4\0\0\0INFO", "no samples"),
        (np.zeros(0), "empty"),
        (np.zeros((2, 2, 2)), "3 axes"),
        (np.zeros((1100, 1100), "i1"), "1100 channels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_the_cause(spectrum, contents, cause):
    message = spectrum.refusal(contents)
    assert "input: " in message
    assert cause in message

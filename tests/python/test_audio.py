"""The short-time transforms have the values and the gradients of PyTorch's."""

import os
from pathlib import Path

import numpy as np
import pytest
from drawn_jobs import noise
from numpy.testing import assert_allclose

import tilefft
from tilefft import audio

torch = pytest.importorskip("torch")

from torch.testing import assert_close  # noqa: E402

pytestmark = pytest.mark.filterwarnings(
    "ignore:A window was not provided", "ignore:The length of signal"
)

MODES = ["reflect", "constant", "replicate", "circular"]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not (torch.cuda.is_available() and tilefft.gpu_count()):
        pytest.skip("no GPU")
    return request.param


def drawn(seed, device):
    """A signal, a window and the arguments that `stft` and `istft` share."""
    rng = np.random.default_rng(seed)
    n_fft = int(rng.choice([rng.integers(2, 40), 64, 400, rng.integers(40, 600)]))
    length = n_fft if rng.random() < 0.6 else int(rng.integers(1, n_fft + 1))
    hop = int(rng.integers(max(length // 12, 1), length + 1))
    is_complex = rng.random() < 0.2
    samples = int(rng.integers(n_fft, 3 * n_fft) * rng.choice([1, 1, 60]))
    x = noise(rng, [*rng.integers(1, 4, rng.integers(2)), samples], is_complex)
    window = 0.5 + rng.random(length) + (0.2j * rng.random(length) if rng.random() < 0.1 else 0)
    options = {"n_fft": n_fft, "hop_length": hop, "win_length": length}
    options |= {"center": rng.random() < 0.7, "normalized": rng.random() < 0.3}
    options["onesided"] = False if rng.random() < 0.15 else None
    print(seed, x.shape, x.dtype, window.dtype, options)
    return rng, *(torch.tensor(a, device=device, requires_grad=True) for a in (x, window)), options


def assert_trains_alike(ours, theirs, arrays):
    def results(function):
        result = function(*arrays)
        weights = torch.arange(result.numel(), device=result.device).reshape(result.shape).cos()
        return result, torch.autograd.grad(result, arrays, weights * (1 + 0 * result.detach()))

    expected = results(theirs)
    for _ in range(2):
        assert_close(results(ours), expected, rtol=1e-9, atol=1e-9)


def seeds(device):
    return range(60 if device == "cpu" else int(os.environ.get("TILEFFT_TEST_JOBS", 10)))


def test_stft_equals_pytorchs(device):
    for seed in seeds(device):
        rng, x, window, options = drawn(seed, device)
        options |= {"pad_mode": MODES[seed % 4], "return_complex": True}
        options["hop_length"] *= int(rng.choice([1, 1, 1, 5]))
        power = [None, 1, 2][seed % 3]

        def theirs(x, window, options=options, power=power):
            spectra = torch.stft(x, window=window, **options)
            return spectra if power is None else spectra.abs() ** power

        def ours(x, window, options=options, power=power):
            return audio.stft(x, window=window, **options, power=power)

        assert_trains_alike(ours, theirs, [x, window])


def test_istft_equals_pytorchs(device):
    for seed in seeds(device):
        rng, x, window, options = drawn(seed, device)
        options["center"] |= options["win_length"] < options["n_fft"]
        spectra = torch.stft(x, window=window, **options, return_complex=True).detach()
        spectra = spectra * (1 + torch.arange(spectra.shape[-1], device=device).cos())
        spectra = (spectra.contiguous() if seed % 3 == 0 else spectra).requires_grad_()
        options["return_complex"] = x.is_complex() or window.is_complex()
        covered = (spectra.shape[-1] - 1) * options["hop_length"]
        if options["win_length"] == options["n_fft"] and covered:
            options["length"] = [None, int(rng.integers(1, covered + 1)), 2 * x.shape[-1]][seed % 3]
        if window.is_complex() and options.get("length"):
            options["length"] = min(options["length"], covered)
        assert_trains_alike(
            lambda x, window, options=options: audio.istft(x, window=window, **options),
            lambda x, window, options=options: torch.istft(x, window=window, **options),
            [spectra, window],
        )


def test_mel_spectrogram_is_a_product_with_the_powers(device):
    for seed in seeds(device)[::2]:
        rng, x, window, options = drawn(seed, device)
        bins = torch.stft(x, window=window, **options, return_complex=True).shape[-2]
        bank = rng.random((int(rng.integers(1, 12)), bins))
        bank[rng.random(bank.shape) < [0, 0.5, 0.97][seed % 3]] = 0
        power, floor = 1 + seed // 2 % 2, [None, 1e-10, 3.0][seed // 4 % 3]

        def theirs(x, window, filters, options=options, power=power, floor=floor):
            spectra = torch.stft(x, window=window, **options, return_complex=True)
            bands = filters @ spectra.abs() ** power
            return bands if floor is None else bands.clamp(min=floor).log()

        def ours(x, window, filters, options=options, power=power, floor=floor):
            return audio.mel_spectrogram(
                x, filters, window=window, **options, power=power, log_floor=floor
            )

        filters = torch.tensor(bank.T.copy(), device=device).T.requires_grad_()
        assert_trains_alike(ours, theirs, [x, window, filters])


def round_trip(x, window, filters):
    spectra = audio.stft(x, 8, 3, 6, window, pad_mode="circular")
    signal = audio.istft(spectra * abs(spectra), 8, 3, 6, window, length=x.shape[-1])
    return audio.mel_spectrogram(signal, filters, 8, 2, 6, window, log_floor=1e-3)


def small_arrays():
    rng = np.random.default_rng(0)
    return noise(rng, (2, 19)), 0.5 + rng.random(6), rng.random((3, 5))


def test_higher_derivatives_and_the_compiler_of_pytorch():
    arrays = [torch.tensor(array, requires_grad=True) for array in small_arrays()]
    assert torch.autograd.gradcheck(round_trip, arrays, fast_mode=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(round_trip, arrays, fast_mode=True)
    several = [torch.stack([array, 2 * array]).detach() for array in arrays]
    assert_close(torch.func.vmap(round_trip)(*several)[0], round_trip(*arrays))
    torch.compiler.reset()
    compiled = torch.compile(round_trip, backend="aot_eager", fullgraph=True, dynamic=True)
    assert_trains_alike(compiled, round_trip, arrays)
    with torch.compiler.set_stance("fail_on_recompile"):
        longer = torch.randn(4, 40, dtype=torch.float64, requires_grad=True)
        assert_trains_alike(compiled, round_trip, [longer, *arrays[1:]])


def test_the_gradients_of_jax_are_pytorchs():
    jax = pytest.importorskip("jax")
    arrays = [torch.tensor(array, requires_grad=True) for array in small_arrays()]
    expected = torch.autograd.grad(round_trip(*arrays).sum(), arrays)
    found = jax.jit(jax.grad(lambda *a: round_trip(*a).sum(), (0, 1, 2)))(*small_arrays())
    for one, other in zip(found, expected, strict=True):
        assert_allclose(one, other, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("shape", "n_fft", "hop"),
    [
        ((3, 2, 200001), 400, 160),
        ((9, 150000), 1024, 256),
        ((2, 300000), 65536, 9000),
        ((5, 9000), 256, 3),
    ],
)
def test_every_library_on_long_signals(array_of, shape, n_fft, hop):
    rng = np.random.default_rng(0)
    x, window = (30 * noise(rng, shape)).astype("int16"), np.hanning(n_fft).astype("float32")
    options = {"n_fft": n_fft, "hop_length": hop, "window": window}
    flat = torch.from_numpy(x.reshape(-1, shape[-1])).double()
    expected = torch.stft(
        flat, n_fft, hop, window=torch.tensor(window).double(), return_complex=True
    )
    expected = expected.numpy().reshape(*shape[:-1], *expected.shape[1:])
    spectra = audio.stft(array_of(x), **options)
    assert array_of.to_numpy(spectra).dtype == "complex64"
    assert_allclose(array_of.to_numpy(spectra), expected, atol=1e-6 * abs(expected).max())
    back = [array_of.to_numpy(audio.istft(spectra, **options, length=shape[-1])) for _ in range(2)]
    assert_allclose(back[0], x, atol=1e-4)
    np.testing.assert_array_equal(*back)
    filters = np.maximum(9 - abs(np.arange(n_fft // 2 + 1) - 7 * np.arange(13)[:, None]), 0)
    bands = audio.mel_spectrogram(array_of(x), filters, **options, log_floor=1e-6)
    assert_allclose(array_of.to_numpy(bands), np.log(filters @ abs(expected) ** 2), atol=1e-4)


@pytest.mark.parametrize("name", ["speech.wav", "ecg.npy", "gw150914_h1.npy"])
def test_a_recording_comes_back(name):
    path = Path(os.environ.get("TILEFFT_TEST_DATA", "")) / name
    if not path.exists():
        pytest.skip("TILEFFT_TEST_DATA does not have the recordings")
    wavfile = pytest.importorskip("scipy.io.wavfile")
    x = wavfile.read(path)[1].T if name.endswith("wav") else np.load(path)
    options = {"n_fft": 512, "window": np.hanning(513)[:-1]}
    back = audio.istft(audio.stft(x, **options), **options, length=x.shape[-1])
    assert abs(back - x).max() < 8 * np.finfo(back.dtype).eps * abs(x.astype(float)).max()


def test_the_other_arguments():
    x, window = torch.randn(50), torch.rand(6)
    pairs = torch.view_as_real(torch.stft(x, 8, return_complex=True))
    assert_close(audio.stft(x, 8, return_complex=False), pairs)
    aligned = audio.stft(x, 12, 2, 6, window, center=False, align_to_window=True)
    padded = torch.nn.functional.pad(x, (3, 3))
    assert_close(aligned, torch.stft(padded, 12, 2, 6, window, False, return_complex=True))
    assert audio.stft(np.ones((0, 50)), 8).shape == (0, 5, 26)
    assert audio.istft(np.ones((0, 5, 26), complex), 8).shape == (0, 50)


SPECTRA = np.ones((5, 9), complex)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: audio.istft(SPECTRA, 8, 8, window=np.hanning(8)),
            "window: at a hop of 8 .* cannot be inverted",
        ),
        (lambda: audio.istft(SPECTRA, 8, 2, window=np.hanning(8), center=False), "at sample 0"),
        (lambda: audio.istft(SPECTRA, 8, 9), "cannot be inverted"),
        (lambda: audio.istft(SPECTRA, 10), "x: it has 5 bins"),
        (lambda: audio.istft(SPECTRA.real, 8), "Pass complex spectra"),
        (lambda: audio.istft(SPECTRA, 8, return_complex=True), "return_complex"),
        (lambda: audio.stft(np.ones(4), 8), "x: its 4 samples are too few .*'reflect' needs 5"),
        (lambda: audio.stft(np.ones(7), 8, center=False), "fewer than a frame of 8"),
        (lambda: audio.stft(np.ones(9), 8, 0), "hop_length: 0"),
        (lambda: audio.stft(np.ones(9), 8, win_length=9), "win_length: 9"),
        (lambda: audio.stft(np.ones(9), 8, window=np.ones(7)), "window: it has shape"),
        (lambda: audio.stft(np.ones(9), 8, pad_mode="edge"), "pad_mode"),
        (lambda: audio.stft(np.ones(9), 8, power=3), "power: it is 3"),
        (lambda: audio.stft(np.ones(9, complex), 8, onesided=True), "onesided"),
        (
            lambda: audio.mel_spectrogram(np.ones(9), np.ones((5, 3)), 8),
            r"filters: .* \(bands, 5\)",
        ),
        (lambda: audio.mel_spectrogram(np.ones(9), np.ones((3, 5)), 8, log_floor=-1), "log_floor"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_graph_captures_them_and_none_waits(device):
    if device == "cpu":
        pytest.skip("CUDA graphs need a GPU")
    x, window = torch.randn(4, 400000, device=device), torch.hann_window(400, device=device)
    filters = torch.rand(8, 201, device=device)

    def program():
        back = audio.istft(audio.stft(x, 400, 160, window=window), 400, 160, window=window)
        return (
            audio.mel_spectrogram(back, filters, 400, 160, window=window, log_floor=1e-6),
            tilefft.welch(back, average="median")[1],
            tilefft.spectrogram(back, mode="phase")[2],
            tilefft.hilbert(back),
        )

    program()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = program()
    x.normal_()
    tilefft.clear_plan_cache()
    graph.replay()
    assert_close(captured, program(), rtol=0, atol=0)

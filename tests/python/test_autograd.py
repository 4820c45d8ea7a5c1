"""Under autograd a job has the values that it has without, and the derivatives of those values."""

import numpy as np
import pytest
from drawn_jobs import FOURIER, NORMS, TRIGONOMETRIC, random_options

import tilefft
from tilefft import steps

torch = pytest.importorskip("torch")


def random(*shape, dtype=torch.float64, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(shape, dtype=dtype, generator=generator).requires_grad_()


def input_of(family, *shape):
    is_complex = family in ("fft", "ifft", "irfft", "hfft")
    return random(*shape, dtype=torch.complex128 if is_complex else torch.float64)


def check(function, *inputs):
    with torch.no_grad():
        fused = function(*inputs)
    torch.testing.assert_close(function(*inputs), fused, rtol=1e-12, atol=1e-12)
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


def assert_backward_is_the_adjoint(function, x, message=""):
    """Re <f(x), y> = Re <x, f*(y)>, to rounding, for a linear f and a random y."""
    result = function(x)
    with torch.no_grad():
        torch.testing.assert_close(result, function(x), rtol=1e-12, atol=1e-12)
    y = random(*result.shape, dtype=result.dtype, seed=1).detach()
    (gradient,) = torch.autograd.grad(result, x, y)
    left, right = ((a.detach() * b.conj()).sum().real for a, b in ((result, y), (x, gradient)))
    assert left.item() == pytest.approx(right.item(), rel=1e-10, abs=1e-10), message


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("n", [None, 1, 4, 5, 11, 12])
@pytest.mark.parametrize("family", FOURIER)
def test_gradient_equals_that_of_torch_fft(family, n, norm):
    x = input_of(family, 2, 6, 3)
    ours, theirs = (getattr(module, family)(x, n, 1, norm) for module in (tilefft, torch.fft))
    y = random(*theirs.shape, dtype=theirs.dtype, seed=1)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, x, y), torch.autograd.grad(theirs, x, y))


WINDOWS = {
    "plain": {},
    "padded and cut": {"s": (7, 3), "norm": "ortho"},
    "low modes": {"crop": (slice(-2, 2), slice(0, 2)), "norm": "forward"},
    "put back": {"s": (8, 10), "offset": (-2, 1)},
    "fft order": {"s": (4, 6), "offset": (-1, 0), "crop": (slice(-1, 2), None), "fft_order": True},
    "mean": {"reduce": 1, "reduction": "mean"},
    "sum of a cut": {"reduce": -2, "s": (3, 3)},
}


@pytest.mark.parametrize("options", WINDOWS.values(), ids=WINDOWS)
@pytest.mark.parametrize("family", FOURIER + TRIGONOMETRIC)
def test_gradcheck_with_windows_and_sums(family, options):
    transform = getattr(tilefft, f"{family}n")
    check(lambda x: transform(x, axes=(2, 0), **options), input_of(family, 4, 2, 5))


@pytest.mark.parametrize("orthogonalize", [None, False, True])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("family", TRIGONOMETRIC)
def test_every_cosine_and_sine_transform(family, type, orthogonalize):
    for norm in NORMS:
        check(
            lambda x, norm=norm: getattr(tilefft, f"{family}n")(
                x, type, norm=norm, orthogonalize=orthogonalize
            ),
            random(3, 2, 4),
        )


@pytest.mark.parametrize("family", FOURIER + TRIGONOMETRIC)
def test_backward_is_the_adjoint_of_random_jobs(family):
    rng = np.random.default_rng(6)
    transform = getattr(tilefft, f"{family}n")
    for _ in range(150):
        shape = rng.integers(1, 7, rng.integers(1, 5)).tolist()
        options = random_options(rng, family, len(shape))
        assert_backward_is_the_adjoint(
            lambda x, options=options: transform(x, **options),
            input_of(family, *shape),
            f"{shape} {options}",
        )


@pytest.mark.parametrize("family", ["fft", "ifft", "irfft", "hfft"])
def test_real_input_gets_a_real_gradient(family):
    check(lambda x: getattr(tilefft, family)(x, 6), random(2, 7))


@pytest.mark.parametrize("family", TRIGONOMETRIC)
def test_cosine_and_sine_transforms_of_complex_input(family):
    x = random(3, 4, dtype=torch.complex128)
    check(lambda x: getattr(tilefft, family)(x.conj(), n=5, reduce=-2), x)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_gradient_has_the_type_of_the_input(dtype):
    x = random(2, 8).detach().to(dtype).requires_grad_()
    single = x.detach().float().requires_grad_()
    tilefft.rfft(x).abs().sum().backward()
    torch.fft.rfft(single).abs().sum().backward()
    torch.testing.assert_close(x.grad, single.grad.to(dtype))


GRADIENTS = {
    "conjugate": lambda y: y.conj(),
    "negated": lambda y: torch._neg_view(y),
    "transposed": lambda y: y.T.contiguous().T,
    "expanded": lambda y: y[:1, :1].expand(y.shape),
}


@pytest.mark.parametrize("layout", GRADIENTS.values(), ids=GRADIENTS)
@pytest.mark.parametrize("family", FOURIER)
def test_incoming_gradient_of_any_layout(family, layout):
    x = input_of(family, 3, 6)
    ours, theirs = (getattr(module, family)(x) for module in (tilefft, torch.fft))
    y = layout(random(*theirs.shape, dtype=theirs.dtype, seed=1).detach())
    torch.testing.assert_close(torch.autograd.grad(ours, x, y), torch.autograd.grad(theirs, x, y))


def test_empty_input_has_an_empty_gradient():
    for shape in [(0, 4), (3, 0)]:
        x = random(*shape)
        tilefft.rfft(x, 4).real.sum().backward()
        assert x.grad.shape == shape


def test_gradient_that_is_known_to_be_zero():
    x = random(6)
    tilefft.dct(x).sgn().sum().backward()
    assert x.grad.tolist() == [0] * 6


def test_no_axes_give_the_input_itself():
    x = random(3)
    assert tilefft.fftn(x, axes=()) is x


def test_result_may_be_changed_in_place():
    check(lambda x: tilefft.rfft(x).mul_(2), random(6))


def test_backward_of_a_crop_allocates_no_full_spectrum():
    x = random(8, 64, 64)
    modes = tilefft.rfft2(x, crop=(slice(-2, 2), slice(0, 2)))
    y = torch.ones_like(modes)
    with torch.profiler.profile(profile_memory=True, acc_events=True) as profile:
        torch.autograd.grad(modes, x, y)
    allocated = sum(max(event.self_cpu_memory_usage, 0) for event in profile.events())
    assert x.nbytes <= allocated < 1.1 * x.nbytes


STEPS = {
    "scale": {"load": 2 - 1j, "store": 0.5},
    "conjugate": {"load": "conjugate", "store": "conjugate"},
    "magnitude": {"store": "magnitude"},
    "mean power": {"store": "squared_magnitude", "reduce": 0, "reduction": "mean"},
    "summed angle": {"store": "angle", "reduce": 0},
    "real part": {"load": "real_part", "store": "real_part"},
    "detrend": {"load": "detrend", "n": 9, "offset": 2},
    "linear detrend": {"load": steps.detrend("linear"), "n": 9, "offset": -2},
    "detrend of a cut": {"load": steps.detrend("linear"), "n": 4},
    "detrend in fft order": {
        "load": steps.detrend("linear"),
        "n": 9,
        "offset": -2,
        "fft_order": True,
    },
    "detrend of a cut in fft order": {
        "load": steps.detrend("linear"),
        "n": 4,
        "offset": -1,
        "fft_order": True,
    },
    "shifts": {"load": [3.0, "ifftshift"], "store": ["fftshift", 1j], "n": 7, "crop": slice(1, 5)},
    "NumPy window": {"load": np.hanning(6)[::-1]},
}


@pytest.mark.parametrize("options", STEPS.values(), ids=STEPS)
def test_gradcheck_with_steps(options):
    check(lambda x: tilefft.fft(x, **options), random(3, 6, dtype=torch.complex128))


def test_arrays_of_steps_get_gradients():
    check(
        lambda x, window, gain: tilefft.rfft(x, 8, load=window, store=gain, reduce=0),
        random(3, 6),
        random(6, seed=1),
        random(3, 1, dtype=torch.complex128, seed=2),
    )


@pytest.mark.parametrize("dtype", [torch.int16, torch.int64, torch.float16])
def test_window_gets_a_gradient_from_samples_of_another_type(dtype):
    samples, window = torch.arange(6).to(dtype), random(6)
    result = tilefft.rfft(samples, load=window)
    torch.testing.assert_close(result, tilefft.rfft(samples, load=window.detach()))
    result[0].real.backward()
    torch.testing.assert_close(window.grad, samples.double())


@pytest.mark.parametrize("norm", [None, "ortho"])
@pytest.mark.parametrize(("family", "bins"), [("fft", 8), ("rfft", 5)])
@pytest.mark.parametrize("dtype", ["complex128", "float64"])
def test_filter_gets_a_gradient(family, bins, norm, dtype):
    options = {"s": (5, 8), "offset": (1, -2), "crop": (None, slice(-3, 4)), "reduce": 0}
    check(
        lambda x, h: getattr(tilefft, f"{family}2")(x, norm=norm, filter=h, **options),
        input_of(family, 2, 4, 6),
        random(5, bins, dtype=getattr(torch, dtype), seed=1),
    )


def test_plan_is_differentiable():
    x = random(2, 6)
    check(tilefft.Plan(x, axes=1, kind="rfft", crop=slice(0, 2)), x)


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
@pytest.mark.parametrize("family", ["fft", "rfft", "irfft", "dct"])
def test_forward_mode(family):
    def function(x):
        return getattr(tilefft, family)(x, n=6, crop=slice(1, 3), reduce=0)

    x = input_of(family, 2, 5)
    assert torch.autograd.gradcheck(function, x, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, x, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
@pytest.mark.parametrize("name", ["vmap", "jacrev", "jacfwd", "hessian"])
def test_function_transforms(name):
    def through(module):
        transformed = getattr(torch.func, name)(lambda x: module.rfft(x, 4).abs() ** 3)
        return transformed(random(2, 5).detach())

    torch.testing.assert_close(through(tilefft), through(torch.fft))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_compiled_model_trains():
    def loss(x):
        return tilefft.rfft(2 * x, crop=slice(0, 2)).abs().sum()

    x, compiled = random(2, 6), torch.compile(loss, backend="aot_eager")
    torch.testing.assert_close(torch.autograd.grad(compiled(x), x), torch.autograd.grad(loss(x), x))


CUDA_SOURCE = "__device__ float callback(float v, const long long*, void*) { return v; }"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"out": torch.empty(2, 4, dtype=torch.complex128)}, ValueError, "out: autograd"),
        ({"load": CUDA_SOURCE}, ValueError, "load: CUDA source needs"),
        ({"store": "add_to_output"}, ValueError, "store: add_to_output"),
        ({"store": "detrend"}, ValueError, "first step of load"),
        ({"load": torch.ones(3, 2, 6)}, ValueError, "does not broadcast"),
        ({"store": "magnitude", "reduce": 1}, ValueError, "reduce: axis 1 is transformed"),
        ({"store": "magnitude", "reduce": 0, "reduction": "max"}, ValueError, "reduction"),
        ({"crop": slice(0, 9)}, ValueError, "crop"),
        ({"norm": "unit"}, ValueError, "norm"),
        ({"corp": None}, TypeError, "corp"),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        tilefft.rfft(random(2, 6), **options)


def test_tracked_window_needs_a_tensor_to_multiply():
    with pytest.raises(TypeError, match="Make x a tensor"):
        tilefft.rfft(np.ones(6), load=random(6))

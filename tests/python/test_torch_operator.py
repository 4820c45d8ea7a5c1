"""PyTorch's compiler, exporter, tracers and autograd all see one operator, with the same values."""

import json
from pathlib import Path

import numpy as np
import pytest
from drawn_jobs import KINDS, drawn_jobs

import tilefft
from tilefft import steps

torch = pytest.importorskip("torch")

from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

from tilefft.torch import fft  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not (torch.cuda.is_available() and tilefft.gpu_count()):
        pytest.skip("no GPU")
    torch.manual_seed(0)
    torch.compiler.reset()
    return request.param


def count_for(device, count):
    """A GPU compiles a kernel for many of the jobs."""
    return count if device == "cpu" else max(count // 4, 4)


def oddly_strided(values, device):
    """Its axes are in reverse order, with gaps."""
    reverse = list(range(values.ndim))[::-1]
    wide = torch.from_numpy(np.stack([values.T, values.T], -1)).to(device)
    return wide[..., 0].permute(reverse).detach().requires_grad_()


def gradients(function, arrays):
    result = function(*arrays)
    weights = torch.arange(result.numel(), device=result.device).reshape(result.shape).cos()
    return result, torch.autograd.grad(result, arrays, weights.to(result.dtype))


@pytest.mark.parametrize("kind", KINDS)
def test_values_and_derivatives_of_drawn_jobs(kind, device):
    for job in drawn_jobs(kind, count_for(device, 120 if kind == "transforms" else 48)):
        arrays = [oddly_strided(array, device) for array in job.arrays]
        expected = torch.from_numpy(job.function(*job.arrays)).to(device)
        for _ in range(2):  # The second repeats the first's runs.
            assert_close(job.function(*arrays), expected, rtol=1e-10, atol=1e-10)
        assert torch.autograd.gradcheck(job.function, arrays, fast_mode=True, check_forward_ad=True)
        assert torch.autograd.gradgradcheck(
            job.function, arrays, fast_mode=True, check_fwd_over_rev=True
        )


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.ours, self.others = [], []

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        if function is torch.ops.tilefft.run.default:
            self.ours.append(arguments)
        elif not function.is_view:
            self.others.append(function)
        return function(*arguments, **(keywords or {}))


@pytest.mark.parametrize("kind", KINDS)
def test_opcheck_of_drawn_jobs_and_their_gradients(kind, device):
    for job in drawn_jobs(kind, count_for(device, 5)):
        with Recorder() as recorder:
            gradients(job.function, [oddly_strided(array, device) for array in job.arrays])
        for arrays, text, numbers in recorder.ours:
            leaves = [array.detach().requires_grad_() for array in arrays]
            torch.library.opcheck(torch.ops.tilefft.run, (leaves, text, numbers))


@pytest.mark.parametrize("kind", KINDS)
def test_vmap_of_drawn_jobs_and_their_gradients(kind, device):
    for index, job in enumerate(drawn_jobs(kind, count_for(device, 24))):
        arrays = [torch.from_numpy(array).to(device) for array in job.arrays]
        mapped, every = index % len(arrays), tuple(range(len(arrays)))

        def both(one, job=job, arrays=arrays, mapped=mapped, every=every):
            def loss(*given):
                result = job.function(*given)
                return (result * result).real.sum()

            given = [*arrays[:mapped], one, *arrays[mapped + 1 :]]
            return job.function(*given), *torch.func.grad(loss, every)(*given)

        several = torch.stack([arrays[mapped], 0.5 * arrays[mapped]], -1)
        separate = [torch.stack(pair) for pair in zip(*map(both, several.unbind(-1)), strict=True)]
        assert_close(torch.func.vmap(both, -1)(several), separate)


@pytest.mark.parametrize("mode", ["full", "same", "valid", "causal"])
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
@pytest.mark.parametrize("shapes", [((2, 9001), (1, 70)), ((300, 400), (8, 9))], ids=["1-D", "2-D"])
def test_gradients_of_a_convolution_in_blocks(shapes, dtype, mode, device):
    x, k = (torch.randn(n, dtype=dtype, device=device, requires_grad=True) for n in shapes)
    axes = [axis for axis in range(2) if k.shape[axis] > 1]

    def whole(x, k):
        size = [x.shape[axis] + k.shape[axis] - 1 for axis in axes]
        full = torch.fft.ifftn(
            torch.fft.fftn(x, size, axes) * torch.fft.fftn(k, size, axes), dim=axes
        )
        for axis in axes:
            n, m = x.shape[axis], k.shape[axis]
            kept = {"full": (0, n + m - 1), "same": ((m - 1) // 2, n), "valid": (m - 1, n - m + 1)}
            full = full.narrow(axis, *kept.get(mode, (0, n)))
        return full if dtype.is_complex else full.real

    ours = gradients(lambda x, k: tilefft.fftconvolve(x, k, mode, axes), [x, k])
    assert_close(ours, gradients(whole, [x, k]), rtol=1e-9, atol=1e-9)


def test_a_convolution_saves_its_inputs_and_runs_nothing_else(device):
    u, k = (
        torch.randn(shape, device=device).bfloat16().requires_grad_()
        for shape in ((4, 3, 128), (1, 3, 128))
    )
    saved, g = [], torch.ones_like(u)
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        y = tilefft.fftconvolve(u, k, "causal", -1, dtype=torch.bfloat16)
    assert [array.data_ptr() for array in saved] == [u.data_ptr(), k.data_ptr()]
    with torch.profiler.profile(acc_events=True) as profile:
        found = torch.autograd.grad(y, (u, k), g)
    called = {event.name for event in profile.events() if event.name.startswith("aten::")}
    assert called <= {"aten::empty", "aten::empty_strided", "aten::empty_like"}
    wide = [array.detach().double().requires_grad_() for array in (u, k)]
    exact = tilefft.fftconvolve(*wide, "causal", -1)
    expected = exact, *torch.autograd.grad(exact, wide, g.double())
    assert_close((y, *found), [array.bfloat16() for array in expected])


def test_the_gradient_of_a_magnitude_is_finite_at_zero_and_near_it(device):
    for size in (0.0, 1e-42, 1e-25, 1e30):
        x = torch.full((1, 1), size * (3 + 4j), device=device).requires_grad_()
        (1e6 * tilefft.fft(x, store="magnitude")).sum().backward()
        assert x.grad.item() == pytest.approx(1e6 * (0.6 + 0.8j) * (size > 0), rel=1e-3)


class Model(torch.nn.Module):
    """Uses every kind of function, with lengths that follow its input's."""

    def __init__(self):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.randn(3, 1, dtype=torch.float64))
        self.taps = torch.nn.Parameter(torch.randn(1, 3, 50, dtype=torch.float64))
        self.register_buffer("window", torch.hann_window(16, dtype=torch.float64))

    def forward(self, x):
        n = x.shape[-1]
        modes = fft.rfft(x, 2 * n, load=[steps.detrend(), self.gain], crop=slice(1, n // 2))
        smooth = fft.irfft(modes, n=2 * n, offset=1, crop=slice(n), store=1 / n)
        y = tilefft.fftconvolve(
            smooth + tilefft.dct(x, store=steps.scale(2 / n)), self.taps, "causal", -1
        )
        frequencies, power = tilefft.welch(y, window=self.window)
        cross = tilefft.csd(x, y, nperseg=16)[1]
        low = tilefft.rfft2(y, crop=(slice(-1, 1), slice(4)), store="magnitude")
        return power * frequencies + cross.abs() + low.sum() + tilefft.mean_spectrum(x, 16)


def signals(device):
    shapes = [(2, 3, 64), (5, 3, 91), (4, 3, 200)]
    return [torch.randn(n, dtype=torch.float64, device=device).requires_grad_() for n in shapes]


def assert_trains_alike(other, model, x):
    def results(module):
        return gradients(lambda x, *_: module(x), [x, *module.parameters()])

    assert_close(results(other), results(model))


@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_one_graph_serves_every_shape(backend, device):
    model = Model().to(device)
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    first, *others = signals(device)
    assert_trains_alike(compiled, model, first)
    with torch.compiler.set_stance("fail_on_recompile"):
        for x in others:
            assert_trains_alike(compiled, model, x)


def test_the_other_functions_compile_whole(device):
    x, taper = torch.randn(4, 64, device=device), np.hanning(64)
    plan = tilefft.Plan(x, axes=-1, kind="rfft", load=taper, store="magnitude")

    def function(x, out):
        tilefft.fft(x, store="add_to_output", out=out)
        return (
            plan(x, load=x[0]),
            plan(x),
            tilefft.fftshift(tilefft.ihfftn(x=x, s=(tilefft.next_fast_len(67),), load=taper)),
            tilefft.fht(x, 0.1, 0.5),
            tilefft.correlate(x, x[:1, :5], "same"),
            tilefft.convolve((4 * x).int(), (4 * x[:2, :5]).int()),
            tilefft.welch(x, 8e3, nperseg=16, average="median"),
            tilefft.spectrogram(x, nperseg=16, mode="complex"),
            fft.fftshift(fft.hfft2(x, dim=(1, 0), s=(5, -1))),
            out,
        )

    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    ours, expected = (f(x, torch.ones_like(x, dtype=torch.cfloat)) for f in (compiled, function))
    assert_close(ours, expected, rtol=1e-4, atol=1e-4)


def test_what_a_graph_cannot_hold_breaks_it():
    def function(x):
        stream = tilefft.FirFilter([1.0, 2.0])
        spectrum = tilefft.mean_spectrum(x, 8, detrend=lambda s: s - s[..., :1])
        return stream(2 * x), spectrum, tilefft.fft(np.ones(4))

    x = torch.randn(32)
    assert_close(torch.compile(function, backend="aot_eager")(x), function(x))


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_model_loads_in_another_process(strict, device, run_python, tmp_path):
    model, (x, other, _) = Model().to(device), signals(device)
    free = torch.export.Dim.AUTO
    exported = torch.export.export(model, (x,), dynamic_shapes=[{0: free, 2: free}], strict=strict)
    assert_trains_alike(exported.module(), model, other)
    torch.export.save(exported, tmp_path / "model.pt2")
    torch.save((other.detach(), model(other).detach()), tmp_path / "pair.pt")
    run_python(f"""
        import torch, tilefft.torch
        x, expected = torch.load("{tmp_path}/pair.pt")
        torch.testing.assert_close(torch.export.load("{tmp_path}/model.pt2").module()(x), expected)
    """)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")
def test_tracers_record_the_operator(device):
    model, (x, *_) = Model().to(device), signals(device)
    other = torch.randn_like(x).requires_grad_()
    assert_trains_alike(torch.jit.trace(model, x), model, other)
    state = dict(model.named_parameters()) | dict(model.named_buffers())

    def function(state, x):
        return torch.func.functional_call(model, state, x)

    for options in ({}, {"pre_dispatch": True}, {"tracing_mode": "symbolic"}):
        assert_close(make_fx(function, **options)(state, x)(state, other), model(other))


def test_a_traced_transform_takes_other_shapes():
    traced = torch.jit.trace(
        lambda x: tilefft.rfft(x, reduce=0, reduction="mean"), torch.ones(2, 8)
    )
    x = torch.randn(5, 11)
    assert_close(traced(x), torch.fft.rfft(x).mean(0, keepdim=True))


def test_meta_and_fake_tensors_have_the_real_layouts(device):
    def layouts(where):
        model = Model().to(where) if where != "fake" else fake_model
        x = torch.ones(3, 64, 2, dtype=torch.float64, device=model.gain.device).permute(2, 0, 1)
        result, found = gradients(lambda x: model(x), [x.requires_grad_()])
        return [(t.shape, t.dtype) for t in (result, *found)], tilefft.fft(x).stride()

    expected = layouts(device)
    assert layouts("meta") == expected
    with torch._subclasses.FakeTensorMode(), torch.device(device):
        fake_model = Model()
        assert layouts("fake") == expected
        with pytest.raises(ValueError, match="crop"):
            tilefft.rfft(torch.ones(8), crop=slice(9))


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(reentrant, device):
    model, (x, *_) = Model().to(device), signals(device)
    torch.utils.checkpoint.checkpoint(model, x, use_reentrant=reentrant).sum().backward()
    assert_close(x.grad, torch.autograd.grad(model(x).sum(), x)[0])


def test_autocast_keeps_the_transform_in_single_precision(device):
    layer, x = torch.nn.Linear(12, 12).to(device), torch.randn(3, 12, device=device)
    with torch.autocast(device, torch.bfloat16):
        narrow = layer(x)
        spectrum = fft.rfft(narrow)
    assert_close(spectrum, torch.fft.rfft(narrow.float()))
    spectrum.abs().sum().backward()
    assert layer.weight.grad.isfinite().all()


def test_compiled_cuda_graphs_train(device):
    if device == "cpu":
        pytest.skip("CUDA graphs need a GPU")
    model = Model().to(device)
    compiled = torch.compile(model, mode="reduce-overhead", fullgraph=True)
    for step in range(4):
        torch.compiler.cudagraph_mark_step_begin()
        assert_trains_alike(compiled, model, signals(device)[0])
        if step == 2:
            tilefft.clear_plan_cache()
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


NAMES = [name for name in fft.__all__ if "shift" not in name and "freq" not in name]


@pytest.mark.parametrize("name", NAMES)
def test_the_stand_in_is_torch_fft(name):
    assert {*fft.__all__} >= {*torch.fft.__all__} - {"Tensor"}
    calls = [{}, {"n": 7, "dim": 0, "norm": "ortho"}]
    if name[-1] in "2n":
        calls = [{}, {"s": (3, -1), "dim": (2, 0), "norm": "forward"}, {"s": (4, 7)}]
    for x in (torch.randn(4, 5, 6), torch.randint(9, (4, 5, 6))):
        for options in calls:
            expected = getattr(torch.fft, name)(x, **options)
            assert_close(getattr(fft, name)(input=x, **options), expected, rtol=1e-5, atol=1e-4)
            out = expected.new_empty(0)
            assert getattr(fft, name)(x, **options, out=out) is out
            assert_close(out, expected, rtol=1e-5, atol=1e-4)


def test_jobs_that_were_stored_in_format_1_still_run():
    """Each is a job of a graph, with inputs that are made here, and the sum of its results."""
    for case in json.loads((Path(__file__).parent / "graph_format_1.json").read_text()):
        arrays = [stored_input(*array) for array in case["arrays"]]
        result = torch.ops.tilefft.run(arrays, case["job"], case["numbers"])
        assert checksum(result) == pytest.approx(case["checksum"], rel=1e-9, abs=1e-9), case["job"]
    with pytest.raises(ValueError, match="Upgrade tilefft"):
        torch.ops.tilefft.run(arrays, "[999,{}]", [])


def stored_input(shape, is_complex):
    angles = torch.arange(1, 1 + np.prod(shape, dtype=int), dtype=torch.float64).reshape(shape) ** 2
    return torch.polar(1 + angles.cos() / 2, angles) if is_complex else angles.sin()


def checksum(result):
    weights = stored_input(result.shape, result.is_complex())
    return (result * weights).real.sum().item()


def test_an_old_pytorch_is_refused(run_python):
    run_python("""
        import pytest, torch, tilefft
        torch.__version__ = "2.5.1+cu121"
        with pytest.raises(ImportError, match=r"PyTorch: its version is 2.5.1.*needs 2.6 or later"):
            tilefft.fft(torch.ones(4))
    """)

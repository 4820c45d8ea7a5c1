"""CuPy, PyTorch and JAX on a GPU: streams, graphs, allocators, callbacks and processes.

Small jobs whose lengths are not powers of two share one kernel. Other jobs may compile their own,
so the tests reuse a few.
"""

import gc
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tilefft
from tilefft import steps

pytestmark = pytest.mark.skipif(tilefft.gpu_count() == 0, reason="there is no GPU")

#: About a tenth of a second.
DELAY_CYCLES = 200_000_000

#: The inverse real transform of this shape needs scratch.
HALF_SPECTRUM = (12, 20, 16)


class PyTorch:
    def __init__(self):
        self.xp = pytest.importorskip("torch")
        if not self.xp.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")

    def upload(self, values):
        array = self.xp.from_numpy(values).cuda()
        self.synchronize()
        return array

    def download(self, array):
        assert type(array) is self.xp.Tensor
        assert array.is_cuda
        self.synchronize()
        return array.detach().cpu().numpy()

    def synchronize(self):
        self.xp.cuda.synchronize()

    def new_stream(self):
        return self.xp.cuda.Stream()

    def using(self, stream):
        return self.xp.cuda.stream(stream)

    def is_idle(self, stream):
        return stream.query()

    def delay(self):
        self.xp.cuda._sleep(DELAY_CYCLES)

    def capture(self, function):
        """The function's result, and what replays its work."""
        graph = self.xp.cuda.CUDAGraph()
        with self.xp.cuda.graph(graph):
            result = function()
        return result, graph.replay

    def allocating(self, function):
        """The function's result, and the bytes that it asked the allocator for."""
        before = self.xp.cuda.memory_stats()["requested_bytes.all.allocated"]
        result = function()
        return result, self.xp.cuda.memory_stats()["requested_bytes.all.allocated"] - before

    def bytes_in_use(self):
        return self.xp.cuda.memory_allocated()


class CuPy:
    def __init__(self):
        self.xp = pytest.importorskip("cupy")
        self._spin = self.xp.RawKernel(
            """extern "C" __global__ void spin(long long cycles) {
                 const long long start = clock64();
                 while (clock64() - start < cycles) {}
               }""",
            "spin",
        )

    def upload(self, values):
        array = self.xp.asarray(values)
        self.synchronize()
        return array

    def download(self, array):
        assert type(array) is self.xp.ndarray
        self.synchronize()
        return array.get()

    def synchronize(self):
        self.xp.cuda.runtime.deviceSynchronize()

    def new_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def is_idle(self, stream):
        return stream.done

    def delay(self):
        self._spin((1,), (1,), (np.int64(DELAY_CYCLES),))

    def capture(self, function):
        # A graph goes on using the blocks that were freed during capture, so it gets its own pool.
        stream, pool = self.new_stream(), self.xp.cuda.MemoryPool()
        with stream, self.xp.cuda.using_allocator(pool.malloc):
            stream.begin_capture()
            try:
                result = function()
            finally:
                graph = stream.end_capture()

        def replay(pool=pool):
            graph.launch(stream)

        return result, replay

    def allocating(self, function):
        sizes = []

        def allocate(size):
            sizes.append(size)
            return self.xp.get_default_memory_pool().malloc(size)

        with self.xp.cuda.using_allocator(allocate):
            result = function()
        return result, sum(sizes)

    def bytes_in_use(self):
        return self.xp.get_default_memory_pool().used_bytes()


@pytest.fixture(scope="module")
def torch():
    return PyTorch()


@pytest.fixture(scope="module")
def cupy():
    return CuPy()


@pytest.fixture(params=["torch", "cupy"])
def gpu(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def signal():
    return pytest.importorskip("scipy.signal")


def random(*shape, dtype="complex64", seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def is_close(actual, expected):
    assert actual.shape == expected.shape
    bound = 100 * np.finfo(actual.dtype).eps * np.abs(expected).max()
    return np.abs(actual - expected).max() <= bound


def irfftn(x):
    return np.fft.irfftn(x, axes=(0, 1, 2))


@pytest.mark.parametrize(
    ("name", "dtype", "result_type"),
    [
        ("fft", "complex64", "complex64"),
        ("ifft2", "complex128", "complex128"),
        ("rfft2", "float32", "complex64"),
        ("irfft", "complex128", "float64"),
        ("hfft", "complex64", "float32"),
        ("ihfft", "float64", "complex128"),
        ("rfft", "int32", "complex128"),
    ],
)
def test_values(gpu, name, dtype, result_type):
    values = random(3, 12, 30, dtype=dtype)
    x = gpu.upload(values)
    result = gpu.download(getattr(tilefft, name)(x))
    assert result.dtype == result_type
    assert is_close(result, getattr(np.fft, name)(values))
    assert_array_equal(gpu.download(x), values)


def test_pad_and_crop(gpu):
    values = random(3, 12, 30)
    result = tilefft.fft2(gpu.upload(values), (20, 36), crop=(slice(-3, 3), slice(0, 5)))
    expected = np.fft.fft2(values, (20, 36))[:, np.arange(-3, 3), :5]
    assert is_close(gpu.download(result), expected)


def test_in_place(gpu):
    values = random(3, 30)
    x = gpu.upload(values)
    assert tilefft.fft(x, out=x) is x
    assert is_close(gpu.download(x), np.fft.fft(values))


def test_empty_batch(gpu):
    assert tuple(tilefft.rfft(gpu.upload(np.ones((0, 30), "float32"))).shape) == (0, 16)


def test_host_out_is_refused(gpu):
    with pytest.raises(TypeError, match="out"):
        tilefft.fft(gpu.upload(random(30)), out=random(30))


def assert_runs_on_the_current_stream(gpu, function, reference, old, new):
    """The input changes behind a delay, so work on any other stream reads the old values."""

    def race(stream):
        x, fresh = gpu.upload(old), gpu.upload(new)
        with gpu.using(stream):
            gpu.delay()
            x[...] = fresh
            behind = function(x)
            waited = gpu.is_idle(stream)
        beside = function(x)
        return gpu.download(behind), gpu.download(beside), waited

    # Two streams may share a hardware queue, and then the race proves nothing.
    for _ in range(4):
        stream = gpu.new_stream()
        race(stream)  # Loading kernels and growing pools wait for the GPU.
        behind, beside, waited = race(stream)
        assert is_close(behind, reference(new))
        assert not waited
        if is_close(beside, reference(old)):
            return
    pytest.fail("a call on the default stream never overtook the delayed stream")


def assert_replays_on_new_data(gpu, function, reference, inputs):
    x = gpu.upload(inputs[0])
    function(x)
    gpu.synchronize()
    result, replay = gpu.capture(lambda: function(x))
    tilefft.clear_plan_cache()
    for values in inputs[1:]:
        x[...] = gpu.upload(values)
        gpu.synchronize()
        replay()
        assert is_close(gpu.download(result), reference(values))


JOBS = pytest.mark.parametrize(
    ("function", "reference"),
    [(tilefft.fft, np.fft.fft), (tilefft.irfftn, irfftn)],
    ids=["plain", "with scratch"],
)


@JOBS
def test_work_is_queued_on_the_current_stream(gpu, function, reference):
    old, new = (random(*HALF_SPECTRUM, seed=seed) for seed in range(2))
    assert_runs_on_the_current_stream(gpu, function, reference, old, new)


def test_plan_runs_on_the_stream_of_each_call(gpu):
    old, new = (random(*HALF_SPECTRUM, seed=seed) for seed in range(2))
    plan = tilefft.Plan(gpu.upload(old), kind="irfft")
    assert_runs_on_the_current_stream(gpu, plan, irfftn, old, new)


@JOBS
def test_graph_replays_on_new_data(gpu, function, reference):
    inputs = [random(*HALF_SPECTRUM, seed=seed) for seed in range(3)]
    assert_replays_on_new_data(gpu, function, reference, inputs)


def test_plan_may_be_made_during_capture(gpu):
    values = random(5, 42)
    x = gpu.upload(values)
    tilefft.clear_plan_cache()
    result, replay = gpu.capture(lambda: tilefft.fft(x))
    replay()
    assert is_close(gpu.download(result), np.fft.fft(values))


def test_result_and_scratch_come_from_the_callers_allocator(gpu):
    x = gpu.upload(random(*HALF_SPECTRUM))
    scratch_bytes = tilefft.Plan(x, kind="irfft").scratch_bytes
    assert scratch_bytes > 0
    result, allocated = gpu.allocating(lambda: tilefft.irfftn(x))
    assert allocated == result.nbytes + scratch_bytes


def test_cached_plan_keeps_nothing_of_the_callers(gpu):
    x = gpu.upload(random(*HALF_SPECTRUM))
    tilefft.clear_plan_cache()
    gc.collect()
    before = gpu.bytes_in_use()
    result = tilefft.irfftn(x)
    assert gpu.bytes_in_use() >= before + result.nbytes
    del result
    assert gpu.bytes_in_use() == before


def assert_is_read_where_it_lies(gpu, view):
    values = random(6, 20, 30)
    x = view(gpu.upload(values))
    result, allocated = gpu.allocating(lambda: tilefft.fft(x))
    assert allocated == result.nbytes
    assert is_close(gpu.download(result), np.fft.fft(view(values)))


@pytest.mark.parametrize(
    "view",
    [lambda x: x[1::2, :, 1::3], lambda x: x.swapaxes(0, 2), lambda x: x.imag],
    ids=["strided", "transposed", "imag"],
)
def test_view_is_not_copied(gpu, view):
    assert_is_read_where_it_lies(gpu, view)


@pytest.mark.parametrize(
    "view", [lambda x: x[::-1, :, ::-2], lambda x: x.real[:, ::-1, ::-1]], ids=["complex", "real"]
)
def test_negative_strides_of_cupy(cupy, view):
    assert_is_read_where_it_lies(cupy, view)


def test_reversed_out_of_cupy(cupy):
    values = random(3, 30)
    out = cupy.upload(np.zeros_like(values))
    tilefft.fft(cupy.upload(values), out=out[:, ::-1])
    assert is_close(cupy.download(out)[:, ::-1], np.fft.fft(values))


def test_managed_memory_of_cupy(cupy):
    values = random(*HALF_SPECTRUM)
    pool = cupy.xp.cuda.MemoryPool(cupy.xp.cuda.malloc_managed)
    with cupy.xp.cuda.using_allocator(pool.malloc):
        result = tilefft.irfftn(cupy.upload(values))
    assert is_close(cupy.download(result), irfftn(values))


def test_lazy_bits_of_torch(torch):
    values = random(3, 30)
    x = torch.upload(values).conj()
    assert is_close(torch.download(tilefft.fft(x)), np.fft.fft(values.conj()))
    assert is_close(torch.download(tilefft.rfft(x.imag)), np.fft.rfft(-values.imag))


def test_pinned_tensor_stays_on_the_host(torch):
    values = random(3, 30)
    result = tilefft.fft(torch.xp.from_numpy(values).pin_memory())
    assert is_close(result.numpy(), np.fft.fft(values))


TAPER = """
__device__ float2 callback(float2 value, const long long* index, void* user) {
  const float weight = static_cast<const float*>(user)[index[1]];
  return {value.x * weight, value.y * weight};
}"""

ADD_ROW = """
__device__ float2 callback(float2 value, const long long* index, void*) {
  return {value.x + static_cast<float>(index[0]), value.y};
}"""


def test_cuda_source_on_load_and_store(gpu):
    values = random(3, 30)
    x = gpu.upload(values)
    weights = [random(30, dtype="float32", seed=seed) for seed in (1, 2)]
    for weight, user in zip(weights, [gpu.upload(weight) for weight in weights], strict=True):
        result = tilefft.fft(x, load=steps.callback(TAPER, user), store=ADD_ROW)
        assert is_close(gpu.download(result), np.fft.fft(values * weight) + np.arange(3)[:, None])


def test_compile_error_cites_the_source(gpu):
    with pytest.raises(ValueError, match="no_such_name"):
        tilefft.fft(gpu.upload(random(3, 30)), store=ADD_ROW.replace("value.y", "no_such_name"))


def low_pass(x):
    modes = tilefft.rfft2(x, crop=(slice(-2, 3), slice(0, 3)))
    return tilefft.irfft2(modes * modes, s=(6, 10), offset=(-2, 0))


def gradient_of_low_pass(torch, x):
    leaf = x.detach().requires_grad_()
    return torch.xp.autograd.grad(low_pass(leaf).square().sum(), leaf)[0]


def test_gradcheck(torch):
    x = torch.upload(random(2, 6, 10, dtype="float64")).requires_grad_()
    assert torch.xp.autograd.gradcheck(low_pass, x)
    assert torch.xp.autograd.gradgradcheck(low_pass, x, fast_mode=True)


def test_backward_on_a_stream_and_in_a_graph(torch):
    def on_gpu(x):
        return gradient_of_low_pass(torch, x)

    def on_cpu(values):
        return gradient_of_low_pass(torch, torch.xp.from_numpy(values)).numpy()

    inputs = [random(2, 6, 10, dtype="float64", seed=seed) for seed in range(3)]
    assert_runs_on_the_current_stream(torch, on_gpu, on_cpu, *inputs[:2])
    assert_replays_on_new_data(torch, on_gpu, on_cpu, inputs)


def test_two_threads_on_their_own_streams_give_the_bits_of_serial_calls(gpu):
    inputs = [gpu.upload(random(*HALF_SPECTRUM, seed=seed)) for seed in range(2)]
    serial = [gpu.download(tilefft.irfftn(x)) for x in inputs]
    streams, together = [gpu.new_stream() for _ in inputs], threading.Barrier(2, timeout=30)

    def repeat(x, stream):
        with gpu.using(stream):
            together.wait()
            # Both queues fill behind their delays, and then drain side by side.
            gpu.delay()
            return [tilefft.irfftn(x) for _ in range(100)]

    with ThreadPoolExecutor(2) as pool:
        repeats = list(pool.map(repeat, inputs, streams))
    for results, expected in zip(repeats, serial, strict=True):
        assert {gpu.download(result).tobytes() for result in results} == {expected.tobytes()}


def recording(seed=0):
    return random(2, 5000, dtype="float32", seed=seed)


@pytest.mark.parametrize(("name", "signals"), [("welch", 1), ("csd", 2), ("spectrogram", 1)])
def test_spectra_equal_scipys(gpu, signal, name, signals):
    inputs = [recording(seed) for seed in range(signals)]
    results = getattr(tilefft, name)(*map(gpu.upload, inputs), fs=48.0)
    for result, expected in zip(results, getattr(signal, name)(*inputs, fs=48.0), strict=True):
        assert gpu.download(result).dtype == expected.dtype
        assert is_close(gpu.download(result), expected)


def test_mean_spectrum(gpu):
    values = recording()
    segments = np.lib.stride_tricks.sliding_window_view(values, 256, axis=1)[:, ::128]
    result = tilefft.mean_spectrum(gpu.upload(values), segment=256, hop=128)
    assert is_close(gpu.download(result), (np.abs(np.fft.rfft(segments)) ** 2).mean(axis=1))


def test_welch_is_queued_on_the_current_stream(gpu, signal):
    assert_runs_on_the_current_stream(
        gpu, lambda x: tilefft.welch(x)[1], lambda x: signal.welch(x)[1], recording(0), recording(1)
    )


def test_welch_replays_on_new_data(gpu, signal):
    inputs = [recording(seed) for seed in range(3)]
    assert_replays_on_new_data(
        gpu, lambda x: tilefft.welch(x)[1], lambda x: signal.welch(x)[1], inputs
    )


def test_fftconvolve_equals_scipys(gpu, signal):
    x, kernel = random(3, 100, dtype="float32"), random(1, 21, dtype="float32", seed=1)
    result = gpu.download(tilefft.fftconvolve(gpu.upload(x), gpu.upload(kernel), "same", axes=1))
    assert result.dtype == "float32"
    assert is_close(result, signal.fftconvolve(x, kernel, "same", axes=1))


def test_jax(signal):
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    values = random(*HALF_SPECTRUM)
    x = 2 * jax.device_put(values)
    for result, expected in [
        (tilefft.fft(x, overwrite_x=True), np.fft.fft(2 * values)),
        (tilefft.irfftn(x), irfftn(2 * values)),
        (tilefft.welch(jax.device_put(recording()))[1], signal.welch(recording())[1]),
    ]:
        assert isinstance(result, jax.Array)
        assert result.devices() == x.devices()
        assert is_close(np.asarray(result), expected)
    assert_array_equal(np.asarray(x), 2 * values)


def test_forked_child_gets_an_exception_and_exit_with_live_plans_is_clean(gpu, run_python):
    upload = {
        "torch": "import torch; upload = lambda values: torch.from_numpy(values).cuda()",
        "cupy": "import cupy; upload = cupy.asarray",
    }[gpu.xp.__name__]
    program = """
        import os, numpy as np, tilefft
        values = np.ones((3, 30), "complex64")
        x, out = upload(values), upload(values)
        plan = tilefft.Plan(x, axes=1)
        tilefft.fft(x, out=out)

        if os.fork() == 0:
            try:
                for call in (lambda: tilefft.fft(x, out=out), lambda: tilefft.fft(x, 36)):
                    try:
                        call()
                        print("ran", flush=True)
                    except Exception:
                        print("raised", flush=True)
                tilefft.clear_plan_cache()
                print(round(float(tilefft.fft(values)[0, 0].real)), flush=True)
            finally:
                os._exit(0)
        print(os.wait()[1], round(plan(x)[0, 0].item().real))
        pending = [plan(x) for _ in range(100)]
    """
    finished = run_python(upload + textwrap.dedent(program), timeout=30)
    assert finished.stdout.split() == ["raised", "raised", "30", "0", "30"], finished.stderr
    assert "leaked" not in finished.stderr

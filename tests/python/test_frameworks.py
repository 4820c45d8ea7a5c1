"""Arrays of PyTorch, JAX and NumPy on the CPU, and what DLPack does not say about them."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tilefft


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        yield jax


@pytest.fixture(params=[False, True], ids=["x32", "x64"])
def x64(request, jax):
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", request.param)
    yield request.param
    jax.config.update("jax_enable_x64", before)


def random(*shape, dtype="complex128"):
    real, imaginary = np.random.default_rng(0).standard_normal((2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def assert_close(actual, expected):
    actual = np.asarray(actual)
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=500 * np.finfo(actual.dtype).eps)


JOBS = [
    ("fft", "complex64", "complex64"),
    ("ifft2", "complex128", "complex128"),
    ("rfftn", "float32", "complex64"),
    ("irfft", "complex128", "float64"),
    ("irfft", "float32", "float32"),
    ("hfft", "complex64", "float32"),
    ("ihfft", "float64", "complex128"),
]


class TestPyTorch:
    @pytest.mark.parametrize(("name", "dtype", "result_type"), JOBS)
    def test_tensor_comes_back(self, torch, name, dtype, result_type):
        x = random(3, 6, dtype=dtype)
        result = getattr(tilefft, name)(torch.from_numpy(x))
        assert type(result) is torch.Tensor
        assert (result.dtype, result.device.type) == (getattr(torch, result_type), "cpu")
        assert_close(result, getattr(np.fft, name)(x))

    def test_default_device_does_not_move_the_result(self, torch):
        x = torch.ones(4)
        with torch.device("meta"):
            assert tilefft.fft(x).device == x.device

    @pytest.mark.parametrize("options", [{}, {"load": 1j}], ids=["plain", "with a step"])
    @pytest.mark.parametrize("name", ["fft", "irfft", "hfft"])
    def test_lazy_conjugate(self, torch, name, options):
        x = random(3, 6)
        lazy = torch.from_numpy(x).conj()
        assert lazy.is_conj()
        expected = getattr(np.fft, name)(x.conj() * options.get("load", 1))
        assert_close(getattr(tilefft, name)(lazy, **options), expected)

    def test_lazy_conjugate_in_a_plan_a_dct_and_a_step(self, torch):
        x = random(6)
        lazy = torch.from_numpy(x).conj()
        assert_close(tilefft.Plan(lazy)(lazy), np.fft.fft(x.conj()))
        assert_close(tilefft.dct(lazy), tilefft.dct(x.conj()))
        assert_close(tilefft.fft(torch.ones(6).double(), load=lazy), np.fft.fft(x.conj()))

    def test_lazy_negation(self, torch):
        x = random(3, 6)
        lazy = torch.from_numpy(x).conj().imag
        assert lazy.is_neg()
        assert_close(tilefft.rfft(lazy), np.fft.rfft(-x.imag))
        assert_close(
            tilefft.fft(torch._neg_view(torch.from_numpy(x)).conj()), -np.fft.fft(x.conj())
        )

    def test_lazy_out_is_refused(self, torch):
        x = torch.from_numpy(random(4))
        out = torch.zeros_like(x)
        with pytest.raises(TypeError, match="out"):
            tilefft.fft(x, out=out.conj())
        with pytest.raises(TypeError, match="out"):
            tilefft.irfft(x, 4, out=out.conj().imag)
        assert not out.any()

    @pytest.mark.parametrize("mode", ["no_grad", "inference_mode"])
    def test_parameter_while_autograd_is_off(self, torch, mode):
        x = random(6)
        parameter = torch.nn.Parameter(torch.from_numpy(x))
        with getattr(torch, mode)():
            result = tilefft.fft(parameter)
            out = torch.empty_like(result)
            assert tilefft.fft(parameter, out=out) is out
        assert type(result) is torch.Tensor
        assert not result.requires_grad
        assert_close(result, np.fft.fft(x))
        assert_close(out, np.fft.fft(x))

    def test_autograd_notices_a_write_to_a_saved_tensor(self, torch):
        saved = torch.from_numpy(random(4))
        loss = (torch.ones_like(saved, requires_grad=True) * saved).real.sum()
        tilefft.fft(saved, out=saved)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()

    @pytest.mark.filterwarnings("ignore:Sparse CSR tensor support is in beta")
    @pytest.mark.parametrize("requires_grad", [False, True])
    @pytest.mark.parametrize("kind", ["to_sparse", "to_sparse_csr"])
    def test_tensor_without_dense_memory_is_refused(self, torch, kind, requires_grad):
        x = getattr(torch.eye(4), kind)()
        with pytest.raises(TypeError, match="dense tensor"):
            tilefft.fft(x.requires_grad_(requires_grad))

    @pytest.mark.parametrize(
        "view",
        [
            lambda x: x[1::2, 3::3],
            lambda x: x.T,
            lambda x: x[:1].expand(50, 40),
            lambda x: x[:, :1].expand(30, 40),
            lambda x: x.flatten().unfold(0, 16, 4),
            lambda x: x.imag,
            lambda x: x.conj(),
            lambda x: x.real.half().T,
            lambda x: x.real.bfloat16().T,
            lambda x: (100 * x.real).short().T,
        ],
        ids="strided transposed rows columns segments imag conj half bfloat16 int16".split(),
    )
    def test_view_is_not_copied(self, torch, view):
        x = view(torch.from_numpy(random(30, 40)))
        scratch_bytes = tilefft.Plan(x, axes=-1).scratch_bytes
        with torch.profiler.profile(profile_memory=True, acc_events=True) as profile:
            result = tilefft.fft(x, norm="forward")
        allocated = sum(max(event.self_cpu_memory_usage, 0) for event in profile.events())
        assert result.nbytes <= allocated <= result.nbytes + scratch_bytes
        assert_close(result, torch.fft.fft(x.to(torch.complex128), norm="forward").numpy())

    @pytest.mark.parametrize(
        ("dtype", "result_type"),
        [(name, "complex64") for name in ("float16", "bfloat16", "float8_e4m3fn")]
        + [(name, "complex128") for name in ("bool", "uint8", "int8", "int16", "int32", "int64")],
    )
    def test_narrow_and_integer_types(self, torch, dtype, result_type):
        result = tilefft.rfft(torch.tensor([1, 0, 1, 1]).to(getattr(torch, dtype)))
        assert result.dtype == getattr(torch, result_type)
        assert_close(result, np.array([3, 1j, 1]))

    def test_empty_batch(self, torch):
        assert tilefft.rfft(torch.empty(0, 2, 16)).shape == (0, 2, 9)

    def test_strided_out_keeps_its_gaps(self, torch):
        x = random(3, 4)
        whole = torch.zeros(3, 8, dtype=torch.complex128)
        tilefft.fft(torch.from_numpy(x), out=whole[:, ::2])
        assert_close(whole[:, ::2], np.fft.fft(x))
        assert not whole[:, 1::2].any()

    def test_expanded_out_is_refused(self, torch):
        x = torch.from_numpy(random(3, 4))
        with pytest.raises(ValueError, match="overlaps"):
            tilefft.fft(x, out=x[:1].clone().expand(3, 4))

    def test_out_of_another_library_is_refused(self, torch):
        x = random(4)
        with pytest.raises(TypeError, match="out"):
            tilefft.fft(torch.from_numpy(x), out=x.copy())
        with pytest.raises(TypeError, match="out"):
            tilefft.fft(x, out=torch.from_numpy(x.copy()))

    @pytest.mark.parametrize("dtype", ["float32", "float64"])
    def test_reversed_numpy_window(self, torch, dtype):
        x, window = random(6), np.arange(6, dtype=dtype)[::-1]
        assert_close(tilefft.fft(torch.from_numpy(x), load=window), np.fft.fft(x * window))


class TestJax:
    @pytest.mark.parametrize(("name", "dtype", "result_type"), JOBS)
    def test_array_comes_back(self, jax, x64, name, dtype, result_type):
        x = jax.numpy.asarray(random(3, 6, dtype=dtype))
        result = getattr(tilefft, name)(x)
        assert isinstance(result, jax.Array)
        assert result.devices() == x.devices()
        assert result.dtype == jax.dtypes.canonicalize_dtype(result_type)
        assert_close(result, getattr(np.fft, name)(np.asarray(x)))

    @pytest.mark.parametrize("dtype", ["float16", "bfloat16", "bool", "uint8", "int16", "int32"])
    def test_narrow_and_integer_types(self, jax, x64, dtype):
        result = tilefft.rfft(jax.numpy.array([1, 0, 1, 1], dtype))
        assert result.dtype == ("complex128" if x64 and "float" not in dtype else "complex64")
        assert_close(result, np.array([3, 1j, 1]))

    def test_array_is_never_written(self, jax):
        values = random(3, 6, dtype="complex64")
        x = jax.numpy.array(values)
        assert_close(tilefft.fft2(x, overwrite_x=True), np.fft.fft2(values))
        assert_close(tilefft.irfft2(x, overwrite_x=True), np.fft.irfft2(values))
        for source in (x, values):
            with pytest.raises(TypeError, match="out"):
                tilefft.fft(source, out=x)
        assert_array_equal(x, values)

    def test_result_owns_its_memory(self, jax):
        results = [tilefft.fft(jax.numpy.full(64, float(i))) for i in range(20)]
        tilefft.clear_plan_cache()
        assert [np.asarray(result)[0] for result in results] == [64 * i for i in range(20)]

    def test_empty_batch(self, jax):
        assert tilefft.rfft(jax.numpy.zeros((0, 2, 16))).shape == (0, 2, 9)

    def test_window_of_either_library(self, jax):
        x, window = random(6, dtype="float32"), np.hanning(6)
        for given in (window, jax.numpy.asarray(window)):
            assert_close(tilefft.rfft(jax.numpy.asarray(x), load=given), np.fft.rfft(x * window))

    def test_pure_callback_works_under_jit(self, jax):
        x = random(6, dtype="complex64")
        result = jax.jit(lambda x: jax.pure_callback(tilefft.fft, x, x))(x)
        assert_close(result, np.fft.fft(x))

    def test_our_memory_is_freed_without_the_gil(self, run_python):
        """A library's threads may free tables while the interpreter exits. PyDLL keeps the GIL."""
        program = """
            import ctypes
            from tilefft import _core
            api, libc, pointer = ctypes.pythonapi, ctypes.PyDLL(None), ctypes.c_void_p
            capsule = ctypes.py_object(_core.allocate((8,), "float32", -1)[0])
            api.PyCapsule_GetPointer.restype = pointer
            tensor = api.PyCapsule_GetPointer(capsule, b"dltensor")
            api.PyCapsule_SetName(capsule, None)
            deleter, thread = pointer.from_address(tensor + 56), pointer()
            assert libc.pthread_create(ctypes.byref(thread), None, deleter, pointer(tensor)) == 0
            assert libc.pthread_join(thread, None) == 0
        """
        run_python(program, timeout=30)

    def test_results_stay_on_the_inputs_device(self, jax, run_python, monkeypatch):
        monkeypatch.setenv("JAX_PLATFORMS", "cpu")
        monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=2")
        run_python("""
            import jax, numpy as np, tilefft
            x = jax.device_put(np.ones(512, "float32"), jax.devices()[1])
            results = [tilefft.fft(x), tilefft.fftconvolve(x, x)]
            results += [*tilefft.welch(x), *tilefft.csd(x, x)]
            assert [result.device for result in results] == [x.device] * 6
        """)


class OldExporter:
    """Speaks only the DLPack from before versions."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def misaligned(x):
    moved = np.zeros(x.nbytes + 1, "uint8")[1:].view(x.dtype)
    moved[...] = x
    return moved


def field_of_records(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "float64")])
    records["value"] = x
    return records["value"]


def swapped(x):
    return x.astype(x.dtype.newbyteorder())


class TestNumPy:
    @pytest.mark.parametrize("disguise", [misaligned, field_of_records, swapped, OldExporter])
    def test_awkward_input(self, disguise):
        x = random(6)
        assert_close(tilefft.fft(disguise(x)), np.fft.fft(x))

    @pytest.mark.parametrize("disguise", [misaligned, field_of_records, swapped])
    def test_awkward_out_is_refused(self, disguise):
        with pytest.raises(ValueError, match="out"):
            tilefft.fft(random(6), out=disguise(random(6)))

    def test_read_only_array_is_an_input_but_no_out(self):
        x = random(6)
        x.flags.writeable = False
        assert_close(tilefft.fft(x, overwrite_x=True), np.fft.fft(random(6)))
        with pytest.raises(ValueError, match="read-only"):
            tilefft.fft(random(6), out=x)
        assert_array_equal(x, random(6))

    @pytest.mark.parametrize(
        "view",
        [lambda x: x[::-1, ::-2], lambda x: x.T, lambda x: np.broadcast_to(x[0], x.shape)],
        ids=["reversed", "transposed", "broadcast"],
    )
    def test_view_is_not_copied(self, view):
        x = view(random(200, 120))
        tracemalloc.start()
        try:
            result = tilefft.fft(x)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert peak < 1.2 * result.nbytes
        assert_close(result, np.fft.fft(x))


def test_cpu_tensors_take_pytorchs_threads_unless_told_otherwise(torch, monkeypatch):
    asked = []

    def spy(kind):
        def plan(*arguments):
            asked.append(arguments[2].workers)
            return kind(*arguments)

        return plan

    monkeypatch.setattr(tilefft._core, "Plan", spy(tilefft._core.Plan))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 5)
    tilefft.clear_plan_cache()
    x = torch.ones(4, 8)
    tilefft.fft(x)
    tilefft.Plan(x, kind="dct")
    tilefft.fft2(x, workers=2)
    tilefft.ifft(x.numpy())
    with tilefft.set_workers(3):
        tilefft.rfft(x)
    assert asked == [5, 5, 2, 1, 3]

"""JAX's transformations see one primitive, with the values that NumPy's arrays get."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from drawn_jobs import KINDS, drawn_jobs, noise
from numpy.testing import assert_allclose

import tilefft

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402
from jax.test_util import check_grads  # noqa: E402

rng = np.random.default_rng(0)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("no GPU")
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", True)
    with jax.default_device(jax.devices(request.param)[0]):
        yield request.param
    jax.config.update("jax_enable_x64", before)


def assert_close(found, expected):
    for one, other in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        assert_allclose(one, other, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_values_and_derivatives_of_drawn_jobs(kind, device):
    count = int(os.environ.get("TILEFFT_TEST_JOBS", 24 if kind == "transforms" else 10))
    for index, job in enumerate(drawn_jobs(kind, count if device == "cpu" else count // 2)):
        arrays = [jnp.asarray(array) for array in job.arrays]
        assert_close(job.function(*arrays), job.function(*job.arrays))
        order = 2 if index % 4 == 0 and device == "cpu" else 1
        check_grads(jax.jit(job.function), arrays, order, atol=1e-4, rtol=1e-4, eps=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_vmap_of_drawn_jobs_and_their_gradients(kind, device):
    for index, job in enumerate(drawn_jobs(kind, 6 if device == "cpu" else 2, seed=1)):
        arrays = [jnp.asarray(array) for array in job.arrays]
        mapped = index % len(arrays)

        @jax.jit
        def both(one, job=job, arrays=arrays, mapped=mapped):
            result, pull = jax.vjp(job.function, *arrays[:mapped], one, *arrays[mapped + 1 :])
            return result, *pull(result)

        pair = [arrays[mapped], 0.5 * arrays[mapped]]
        separate = [jnp.stack(items) for items in zip(*map(both, pair), strict=True)]
        assert_close(jax.vmap(both, -1)(jnp.stack(pair, -1)), separate)


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("shapes", [((2, 9001), (1, 70)), ((300, 400), (8, 9))], ids=["1-D", "2-D"])
def test_gradients_of_a_convolution_in_blocks(shapes, is_complex, device):
    arrays = [jnp.asarray(noise(rng, shape, is_complex)) for shape in shapes]
    check_grads(jax.jit(lambda x, k: tilefft.fftconvolve(x, k, "same")), arrays, 1, ["rev"])


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_the_transpose_is_that_of_jnp_fft(name, device):
    x = jnp.asarray(noise(rng, (3, 70001), name not in ("rfft", "ihfft")))
    ours, theirs = (jax.vjp(getattr(module, name), x) for module in (tilefft, jnp.fft))
    assert_close(ours[1](theirs[0])[0] / 1e5, theirs[1](theirs[0])[0] / 1e5)


def test_scan_and_its_gradient(device):
    def run(module, x):
        def step(state, gain):
            return jnp.tanh(module.irfft(module.rfft(state, 24) * gain, 24)[:16]), state.sum()

        return jax.lax.scan(jax.checkpoint(step), x, jnp.linspace(1, 2, 5))[1].sum()

    x = jnp.asarray(noise(rng, (16,)))
    ours, theirs = (
        jax.jit(jax.value_and_grad(run, 1), static_argnums=0)(m, x) for m in (tilefft, jnp.fft)
    )
    assert_close(ours, theirs)


def test_the_other_functions_under_jit(device):
    x, taper = noise(rng, (4, 64)), np.hanning(64)
    plan = tilefft.Plan(jnp.asarray(x), axes=-1, kind="rfft", load=taper)

    def function(x, plan=None):
        return (
            plan(x) if plan else tilefft.rfft(x, load=taper),
            tilefft.rfft(taper, load=x[0]),
            tilefft.fht(x, 0.1, 0.5),
            tilefft.convolve((4 * x).astype("int32"), (4 * x[:2, :5]).astype("int32")),
            tilefft.csd(x, x[:1] ** 2, 8e3, nperseg=16, average="median"),
            tilefft.welch(x + 1j, nperseg=15, noverlap=5, average="median"),
            tilefft.spectrogram(x + 1j * x[::-1], nperseg=16, mode="phase", return_onesided=False),
            tilefft.mean_spectrum(x, 8, detrend=lambda s: s - s[..., :1]),
        )

    assert_close(jax.jit(lambda x: function(x, plan))(x), function(x))


def test_a_program_survives_the_clearing_of_its_plans(device):
    x, function = noise(rng, (300,)), jax.jit(tilefft.rfft)
    for _ in range(3):
        assert_close(function(x), np.fft.rfft(x))
        tilefft.clear_plan_cache()


def test_bfloat16_goes_in_and_out_with_no_conversion(device):
    def loss(u, k):
        return tilefft.fftconvolve(u, k, "causal", -1, dtype=jnp.bfloat16)

    u, k = jnp.ones((2, 3, 64), jnp.bfloat16), jnp.ones((1, 3, 64), jnp.bfloat16)
    both = jax.jit(lambda u, k: (loss(u, k), *jax.vjp(loss, u, k)[1](u)))
    assert "stablehlo.convert" not in both.lower(u, k).as_text()
    y, du, dk = both(u, k)
    assert {y.dtype, du.dtype, dk.dtype} == {u.dtype}
    assert y[0, 0].tolist() == du[0, 0, ::-1].tolist() == (dk[0, 0, ::-1] / 2).tolist()
    assert y[0, 0].tolist() == list(range(1, 65))


SHARDED = """
import jax, numpy as np, tilefft
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec as P

def loss(x, k):
    y = tilefft.fftconvolve(x, k, "causal", -1)
    mean = tilefft.rfft(y, store="squared_magnitude", reduce=0, reduction="mean")
    return mean.sum() + tilefft.welch(y, nperseg=16)[1].sum()

def close(found, expected):
    for one, other in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-3, atol=1e-4 * abs(other).max())

rng, step = np.random.default_rng(0), jax.value_and_grad(loss, (0, 1))
x, k = (rng.standard_normal(shape, "float32") for shape in ((4, 6, 64), (1, 6, 64)))
expected = jax.jit(step)(x, k)
for kind in (AxisType.Auto, AxisType.Explicit):
    mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("a", "b"), axis_types=(kind,) * 2)
    put = lambda array, *spec: jax.device_put(array, NamedSharding(mesh, P(*spec)))
    with jax.set_mesh(mesh) if hasattr(jax, "set_mesh") else jax.sharding.use_mesh(mesh):
        xs, ks = put(x, "a", "b"), put(k, None, "b")
        program = jax.jit(step).lower(xs, ks).compile()
        assert "all-gather" not in program.as_text() and "all-reduce" in program.as_text()
        close(program(xs, ks), expected)
        spectrum = tilefft.rfft(xs)
        assert spectrum.addressable_shards[0].data.shape == (2, 3, 33)
        close(spectrum, np.fft.rfft(x))
        close(tilefft.rfft2(put(x, "a", None, "b")), np.fft.rfft2(x))

        def part(x, k):
            return tilefft.fftconvolve(x, k, "causal", -1)

        specs = P("a", "b"), P(None, "b")
        mapped = jax.shard_map(part, mesh=mesh, in_specs=specs, out_specs=specs[0])
        total = lambda f: jax.jit(jax.value_and_grad(lambda x, k: (f(x, k) ** 2).sum(), (0, 1)))
        found = total(mapped)(xs, ks)
    close(found, total(part)(x, k))
"""


def test_batch_axes_stay_sharded(run_python, monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=4")
    run_python(SHARDED)


def test_a_program_from_the_cache_on_disk_runs(run_python, tmp_path):
    program = f"""
        import jax, numpy as np, tilefft
        jax.config.update("jax_compilation_cache_dir", "{tmp_path}")
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        x = np.arange(12, dtype="float32")
        assert np.allclose(jax.jit(tilefft.rfft)(x), np.fft.rfft(x), atol=1e-4)
    """
    run_python(program)
    stored = sorted(tmp_path.iterdir())
    run_python(program)
    assert stored
    assert sorted(tmp_path.iterdir()) == stored


def test_our_declarations_of_xlas_interface_match_its_header():
    here = Path(__file__).resolve().parent
    folders = [f"-I{jax.ffi.include_dir()}", f"-I{here.parents[1] / 'src'}"]
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-w", *folders]
    subprocess.run([*command, "-x", "c++", "-"], input=ABI_CHECKS, text=True, check=True)


SAME_FIELDS = {
    ("Version", "Api_Version"): {"minor": "minor_version"},
    ("Metadata", "Metadata"): {"version": "api_version", "traits": "traits"},
    ("Extension", "Metadata_Extension"): {"type": "extension_base.type", "metadata": "metadata"},
    ("NewError", "Error_Create_Args"): {"message": "message", "code": "errc"},
    ("Stream", "Stream_Get_Args"): {"context": "ctx", "answer": "stream"},
    ("Device", "DeviceOrdinal_Get_Args"): {"context": "ctx", "answer": "device_ordinal"},
    ("Api", "Api"): {
        "version": "api_version",
        "make_error": "XLA_FFI_Error_Create",
        "get_stream": "XLA_FFI_Stream_Get",
        "get_device": "XLA_FFI_DeviceOrdinal_Get",
    },
    ("Buffer", "Buffer"): {"data": "data", "shape": "dims"},
    ("Text", "ByteSpan"): {"data": "ptr", "length": "len"},
    ("CallFrame", "CallFrame"): {
        "extension": "extension_start",
        "api": "api",
        "context": "ctx",
        "arguments.count": "args.size",
        "arguments.items": "args.args",
        "results.items": "rets.rets",
        "attributes.items": "attrs.attrs",
    },
}

ABI_CHECKS = """
#include "python/xla_abi.hpp"
#include "xla/ffi/api/c_api.h"
using namespace tilefft::xla;
using Stream = Question<void*>;
using Device = Question<std::int32_t>;
static_assert(XLA_FFI_API_MAJOR == 0 && metadata_extension == XLA_FFI_Extension_Metadata);
static_assert(internal_error == XLA_FFI_Error_Code_INTERNAL);
static_assert(fit_for_command_buffers == XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE);
""" + "".join(
    f"static_assert(offsetof({ours}, {own}) == offsetof(XLA_FFI_{theirs}, {other}));\n"
    for (ours, theirs), fields in SAME_FIELDS.items()
    for own, other in fields.items()
)


def test_an_old_jax_is_refused(run_python):
    run_python("""
        import jax, pytest, tilefft
        jax.__version__ = "0.4.38"
        with pytest.raises(ImportError, match="JAX: its version is 0.4.38.*needs 0.6.2 or later"):
            tilefft.fft(jax.numpy.ones(4))
    """)

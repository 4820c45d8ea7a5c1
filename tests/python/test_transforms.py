"""The scipy.fft family on NumPy arrays: values, types, layouts and `out`."""

import gc
import os
import pathlib
import tracemalloc

import numpy as np
import pytest
import scipy.fft
from numpy.testing import assert_allclose, assert_array_equal

import tilefft

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
FAMILIES = FOURIER + TRIGONOMETRIC
NORMS = [None, "backward", "ortho", "forward"]


def sample(family, shape, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return real + 1j * imaginary if family in ("fft", "ifft", "irfft", "hfft") else real


def assert_as_scipy(name, x, *args, **kwargs):
    expected = getattr(scipy.fft, name)(x, *args, **kwargs)
    result = getattr(tilefft, name)(x, *args, **kwargs)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    bound = 20 * np.finfo(result.dtype).eps * np.abs(expected).max(initial=1)
    assert_allclose(result, expected, rtol=0, atol=bound, err_msg=f"{name} {args} {kwargs}")


@pytest.mark.parametrize("family", FAMILIES)
def test_random_jobs_equal_scipys(family):
    rng = np.random.default_rng(1)
    for trial in range(40):
        x = sample(family, rng.integers(2, 9, rng.integers(1, 5)), trial)
        axes = rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)] - x.ndim * (trial % 2)
        s = rng.choice([-1, 2, 3, 8, 13], len(axes)) if trial % 3 else None
        options = {"norm": NORMS[trial % 4]}
        if family in TRIGONOMETRIC:
            options |= {
                "type": rng.integers(1, 5),
                "orthogonalize": rng.choice([None, False, True]),
            }
        assert_as_scipy(f"{family}n", x, s=s, axes=axes, **options)
        assert_as_scipy(f"{family}n", x, s=s, **options)
        assert_as_scipy(family, x, n=[None, 3, 12][trial % 3], axis=axes[0], **options)


@pytest.mark.parametrize("family", FOURIER)
def test_the_2_forms_take_any_axes_and_positional_workers(family):
    x = sample(family, (3, 4, 5))
    assert_as_scipy(f"{family}2", x)
    assert_as_scipy(f"{family}2", x, (2, 6, 7), (2, 0, 1), "ortho", False, 2)


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLefdFDO", ">f4", ">f8", ">c8", ">c16", ">i2"])
def test_every_type_gives_scipys_type(dtype):
    x = np.random.default_rng(2).integers(0, 100, (3, 10)).astype(dtype)
    for family in FAMILIES:
        if x.dtype.kind != "c" or family not in ("rfft", "ihfft"):
            assert_as_scipy(family, x)


@pytest.mark.parametrize("x", [[1, 2, 3], (1.5, 2j), [[True, False]], range(5), [np.ones(4)] * 2])
def test_sequences_are_taken_as_arrays(x):
    assert_as_scipy("fft", x)


@pytest.mark.parametrize("one", [True, np.int8(1), np.uint64(1), np.array(1)])
def test_whatever_indexes_is_an_integer(one):
    x = sample("fft", (3, 4))
    assert_array_equal(tilefft.fft(x, one, one), tilefft.fft(x, 1, 1))
    assert_array_equal(tilefft.fftn(x, one, [one]), tilefft.fft(x, 1, 1))
    assert_array_equal(tilefft.dct(x, one, workers=one), tilefft.dct(x, 1))


def misaligned(x):
    moved = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    moved[...] = x
    return moved


def in_records(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "f4")])
    records["value"] = x
    return records["value"]


VIEWS = {
    "reversed": lambda x: x[::-1, ::-1],
    "transposed": lambda x: x.T,
    "gaps": lambda x: x[1::2, ::3],
    "broadcast": lambda x: np.broadcast_to(x[0], x.shape),
    "overlapping": lambda x: np.lib.stride_tricks.sliding_window_view(x[0], len(x) // 2),
    "read-only": lambda x: np.lib.stride_tricks.as_strided(x, writeable=False),
}


@pytest.mark.parametrize("arrange", [*VIEWS.values(), misaligned, in_records])
@pytest.mark.parametrize("family", FAMILIES)
def test_any_layout_is_read_and_left_unchanged(family, arrange):
    x = arrange(sample(family, (12, 14)))
    before = x.copy()
    assert_as_scipy(f"{family}n", x)
    getattr(tilefft, f"{family}n")(x, overwrite_x=True)
    assert_array_equal(x, before)


def peak_bytes(call):
    call()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("family", ["fft", "rfft", "irfft", "dct"])
def test_a_view_is_padded_without_a_copy(family, view):
    x = VIEWS[view](sample(family, (256, 256)))
    transform = getattr(tilefft, family)
    out = transform(x, n=300)
    assert peak_bytes(lambda: transform(x, n=300, out=out)) < x.nbytes / 10


def test_a_copy_would_be_seen():
    x = sample("fft", (256, 256)).astype(">c16")
    out = tilefft.fft(x)
    assert peak_bytes(lambda: tilefft.fft(x, out=out)) >= x.nbytes


@pytest.mark.parametrize("family", FAMILIES)
def test_empty_arrays(family):
    assert_as_scipy(family, sample(family, (0, 2, 16)))
    assert_as_scipy(family, sample(family, (2, 0)), n=4)


def test_no_axes_gives_the_input_itself():
    x = np.arange(4.0)
    assert tilefft.fftn(x, axes=()) is x


def test_nan_spreads_along_its_own_line_only():
    x = np.ones((9, 16))
    x[4, 3] = np.nan
    assert_array_equal(np.isnan(tilefft.rfft(x)).all(axis=1), np.arange(9) == 4)
    assert np.isfinite(np.delete(tilefft.rfft(x), 4, axis=0)).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_out_is_filled_and_nothing_around_it(family):
    x = sample(family, (6, 9))
    expected = getattr(scipy.fft, f"{family}n")(x)
    frame = np.full((2 * 6 + 1, expected.shape[1] + 2), 7, expected.dtype)
    out = frame[1::2, -2:0:-1]
    assert getattr(tilefft, f"{family}n")(x, out=out) is out
    assert_allclose(out, expected, atol=1e-12)
    out[...] = 7
    assert (frame == 7).all()


@pytest.mark.parametrize("family", ["fft", "ifft", "dct", "idst"])
def test_in_place(family):
    x = sample(family, (6, 9))
    expected = getattr(scipy.fft, f"{family}n")(x)
    assert_allclose(getattr(tilefft, f"{family}n")(x, out=x), expected, atol=1e-12)


def test_real_transforms_in_place_in_padded_rows():
    x = sample("rfft", (4, 6))
    bins = np.zeros((4, 4), complex)
    reals = bins.view(float)[:, :6]
    reals[...] = x
    assert_allclose(tilefft.rfftn(reals, out=bins), np.fft.rfftn(x), atol=1e-12)
    assert_allclose(tilefft.irfftn(bins, out=reals), x, atol=1e-12)


ROOT3 = 3**0.5 * 1j

#: Faults that other libraries have had: the function, its input, its keywords and the result.
FIELD_CASES = {
    "middle axis": (
        "fft",
        np.arange(8).reshape(2, 2, 2),
        {"axis": 1},
        [[[2, 4], [-2, -2]], [[10, 12], [-2, -2]]],
    ),
    "stride -1": ("fft", np.arange(4.0)[::-1], {}, [6, 2 - 2j, 2, 2 + 2j]),
    "halved axis of one": ("rfftn", np.arange(4.0)[:, None], {}, [[6], [-2 + 2j], [-2], [-2 - 2j]]),
    "aligned to a real": ("rfft", np.arange(5, dtype="f")[1:], {}, [10, -2 + 2j, -2]),
    "small C2R": ("irfft2", np.array([[6, -2], [-4, 0]], complex), {}, [[0, 1], [2, 3]]),
    "imaginary ends": ("irfft", [4 + 100j, 0, 8j], {}, np.ones(4)),
    "imaginary DC": ("irfft", [8192 + 100j] + [0] * 4096, {}, np.ones(8192)),
    "not Hermitian": (
        "irfft2",
        [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 0, 1]],
        {"norm": "forward"},
        [[58, 2, 10, 2], [-24, -8, 0, 8], [6, -10, -10, -10], [-24, 8, 0, -8]],
    ),
    "odd length given": ("irfft", np.fft.rfft([-9, 1, 3]), {"n": 3}, [-9, 1, 3]),
    "odd length not given": ("irfft", np.fft.rfft([-9, 1, 3]), {}, [-8, 3]),
    "padded norm": ("rfft", [1, 1], {"n": 4, "norm": "ortho"}, [1, 0.5 - 0.5j, 0]),
    "last bin not Nyquist": ("irfft", [0, 0, 1j], {"n": 8, "norm": "forward"}, [0, -2, 0, 2] * 2),
    "last bin Nyquist": ("irfft", [0, 0, 1j], {"n": 4, "norm": "forward"}, np.zeros(4)),
    "axes out of order": (
        "rfftn",
        np.arange(6).reshape(3, 2),
        {"s": (3, 2), "axes": (1, 0)},
        [[6, -2 * ROOT3, 2 * ROOT3], [-4, -1 + ROOT3, -1 - ROOT3]],
    ),
    "half precision": ("rfft", np.ones(6, np.float16), {}, [6, 0, 0, 0]),
}


@pytest.mark.parametrize("case", FIELD_CASES)
def test_cases_from_the_field(case):
    name, x, keywords, expected = FIELD_CASES[case]
    before = np.array(x)
    result = getattr(tilefft, name)(x, **keywords)
    assert result.shape == np.shape(expected)
    assert_allclose(result, expected, atol=20 * np.finfo(result.dtype).eps)
    assert_array_equal(x, before)


def test_columns_in_place_leave_the_gaps_between_rows():
    frame = np.full((4096, 1028), 7, complex)
    x = frame[:, :1024]
    x[...] = 0
    x[1] = 1
    tilefft.fft(x, axis=0, out=x)
    assert np.abs(x - np.exp(-2j * np.pi * np.arange(4096) / 4096)[:, None]).max() < 1e-14
    assert (frame[:, 1024:] == 7).all()


def test_half_precision_does_not_overflow():
    result = tilefft.rfftn(np.ones((64, 64, 64), np.float16))
    assert (result.dtype, result[0, 0, 0]) == (np.complex64, 262144)


def test_int16_is_scaled_without_a_converted_copy():
    x = np.full((64, 2048), -32768, np.int16)
    out = tilefft.rfft(x, load=0.5)
    assert_allclose(out[0], [-33554432] + [0] * 1024, atol=1e-7)
    assert peak_bytes(lambda: tilefft.rfft(x, load=0.5, out=out)) < x.nbytes / 10


def test_memory_levels_off_over_many_lengths():
    def resident_after(lengths):
        for n in lengths:
            tilefft.rfft(np.ones(n))
        gc.collect()
        pages = pathlib.Path("/proc/self/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    # Falling lengths, so that later plans are no larger.
    early = resident_after(range(5000, 4500, -1))
    assert resident_after(range(4500, 2000, -1)) - early < 16e6

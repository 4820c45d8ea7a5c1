"""Bad arguments raise SciPy's exception types, with a message that names the argument."""

import os

import numpy as np
import pytest
import scipy.fft

import tilefft
from tilefft import steps

LINE = np.arange(8.0)
PLANE = np.ones((4, 6))

#: The exception, a pattern of its message, the function, its input and its keywords.
AS_IN_SCIPY = [
    (ValueError, r"data points \(0\)", "fft", LINE, {"n": 0}),
    (ValueError, r"data points \(-1\)", "irfft", LINE, {"n": -1}),
    (ValueError, "data points", "fft", np.ones((2, 0, 4)), {"axis": 1}),
    (ValueError, "data points", "irfft", [1], {}),
    (ValueError, "data points", "dctn", PLANE, {"s": (2, -2)}),
    (ValueError, "norm value 'unit'", "fft", LINE, {"norm": "unit"}),
    (ValueError, "^norm: 1", "fftn", LINE, {"norm": 1}),
    (ValueError, "type 5", "dct", LINE, {"type": 5}),
    (ValueError, r"unique.*\(0, -2\)", "fftn", PLANE, {"axes": (0, -2)}),
    (ValueError, "no axis 2", "fftn", PLANE, {"axes": 2}),
    (ValueError, "no axis -2", "fft2", LINE, {}),
    (ValueError, "same length", "fftn", PLANE, {"s": (2,), "axes": (0, 1)}),
    (ValueError, "more axes", "fftn", PLANE, {"s": (2, 2, 2)}),
    (ValueError, r"\(2, None\)", "fftn", PLANE, {"s": (2, None)}),
    (ValueError, r"\(2, 2.0\)", "fftn", PLANE, {"s": (2, 2.0)}),
    (ValueError, "axes .*'xy'", "fftn", PLANE, {"axes": "xy"}),
    (ValueError, "at least 1 axis", "rfftn", PLANE, {"axes": ()}),
    (ValueError, "workers", "fft", LINE, {"workers": 0}),
    (ValueError, "workers", "dctn", LINE, {"workers": -os.cpu_count() - 1}),
    (ValueError, f"^n: {2**70}", "fft", LINE, {"n": 2**70}),
    (ValueError, "abc", "fft", ["abc"], {}),
    (IndexError, "^axis .*no axis 1", "fft", LINE, {"axis": 1}),
    (IndexError, f"no axis {2**70}", "dst", LINE, {"axis": 2**70}),
    (IndexError, "0 axes", "rfft", 3.0, {}),
    (TypeError, "real", "rfft", LINE + 0j, {}),
    (TypeError, "real", "ihfftn", LINE + 0j, {}),
    (TypeError, "^n: 4.0", "fft", LINE, {"n": 4.0}),
    (TypeError, r"^n: \(4,\)", "fft", LINE, {"n": (4,)}),
    (TypeError, "^axis: 0.0", "fft", LINE, {"axis": 0.0}),
    (TypeError, "^axis: None", "fft", LINE, {"axis": None}),
    (TypeError, r"^axis: \[0\]", "fft", LINE, {"axis": [0]}),
    (TypeError, "^type: '2'", "dctn", LINE, {"type": "2"}),
    (TypeError, "'axes'", "fft", LINE, {"axes": 0}),
    (TypeError, r"^norm: \['ortho'\]", "fft", LINE, {"norm": ["ortho"]}),
    (TypeError, "^norm: {}", "fftn", LINE, {"norm": {}}),
    (NotImplementedError, "plan", "fft", LINE, {"plan": "mine"}),
    (RuntimeError, "type 1", "dct", [1.0], {"type": 1}),
]


@pytest.mark.parametrize(("kind", "message", "name", "x", "keywords"), AS_IN_SCIPY)
def test_what_scipy_refuses_raises_the_same_type(kind, message, name, x, keywords):
    with pytest.raises(kind):
        getattr(scipy.fft, name)(x, **keywords)
    with pytest.raises(kind, match=message):
        getattr(tilefft, name)(x, **keywords)


def test_a_float_is_refused_even_after_its_integer_was_cached():
    tilefft.dct(LINE, 2, 4, 0)
    for arguments in [(2.0, 4, 0), (2, 4.0, 0), (2, 4, 0.0)]:
        with pytest.raises(TypeError, match="not an integer"):
            tilefft.dct(LINE, *arguments)


@pytest.mark.parametrize(
    ("kind", "keyword", "value"),
    [
        (TypeError, "crop", (0, 4)),
        (TypeError, "crop", "low"),
        (TypeError, "crop", slice(0, 2.0)),
        (ValueError, "crop", slice(0, 4, 2)),
        (ValueError, "crop", slice(4, 2)),
        (ValueError, "crop", slice(0, 7)),
        (ValueError, "crop", slice(0, 2**70)),
        (ValueError, "crop", (slice(2), slice(2))),
        (ValueError, "offset", 1.0),
        (ValueError, "offset", (1, 2)),
        (ValueError, "offset", 2**70),
        (ValueError, "load", "hann"),
        (ValueError, "load", np.ones(5)),
        (ValueError, "load", "add_to_output"),
        (ValueError, "load", "__device__ double2 callback()"),
        (ValueError, "load", ["conjugate"] * 7),
        (TypeError, "load", [0.0, 0.5, 1.0, 1.0, 0.5, 0.0]),
        (TypeError, "load", True),
        (TypeError, "store", np.abs),
        (TypeError, "store", steps.magnitude),
        (ValueError, "store", "detrend"),
        (ValueError, "store", "add_to_output"),
        (ValueError, "filter", np.ones(5)),
        (ValueError, "reduce", 1),
        (ValueError, "reduce", 2),
        (ValueError, "reduction", ["mean"]),
        (ValueError, "effort", "patient"),
        (TypeError, "scratch_limit", 1e6),
        (ValueError, "scratch_limit", -1),
        (ValueError, "scratch_limit", 2**70),
        (TypeError, "out", [0j]),
        (TypeError, "out", np.empty((4, 6), np.complex64)),
        (ValueError, "out", np.empty((6, 4), complex)),
        (ValueError, "out", np.broadcast_to(0j, (4, 6))),
    ],
)
def test_a_bad_keyword_is_named(kind, keyword, value):
    with pytest.raises(kind, match=rf"^(Invalid )?{keyword}\b"):
        tilefft.fft(PLANE, **{keyword: value})


@pytest.mark.parametrize(
    ("kind", "message", "call"),
    [
        (NotImplementedError, "^x: .*double", lambda: tilefft.fft(LINE.astype(np.longdouble))),
        (ValueError, "16 axes", lambda: tilefft.fft(np.ones((1,) * 17))),
        (ValueError, "16 axes", lambda: tilefft.dct(np.ones((1,) * 16, complex))),
        (MemoryError, f"{2**50} points", lambda: tilefft.fft(LINE, 2**50)),
        (ValueError, "overflows", lambda: tilefft.fftn(PLANE, (2**31, 2**31))),
        (ValueError, "^store: .*real", lambda: tilefft.irfft(LINE, store=1j)),
        (TypeError, "^x: .*steps", lambda: tilefft.dct(LINE + 0j, load=2)),
        (TypeError, "^factor", lambda: steps.scale(LINE)),
        (TypeError, "^array", lambda: steps.multiply(None)),
        (ValueError, "trend value 'cubic'", lambda: steps.detrend("cubic")),
        (TypeError, "^source", lambda: steps.callback(abs)),
        (TypeError, "^x: .*tuple", lambda: tilefft.Plan((4, 6))),
        (ValueError, "^kind", lambda: tilefft.Plan(LINE, kind=["fft"])),
        (TypeError, "^architecture", lambda: tilefft.explain(LINE, architecture="sm_90")),
        (ValueError, "^architecture", lambda: tilefft.explain(LINE, architecture=2**40)),
        (TypeError, "^howmany", lambda: tilefft.explain_plan_many(8, 1.0)),
        (TypeError, "^odist", lambda: tilefft.explain_plan_many(8, odist=8 / 2 + 1)),
        (ValueError, "^type", lambda: tilefft.explain_plan_many(8, type="dct")),
    ],
)
def test_limits_and_misuse_are_explained(kind, message, call):
    with pytest.raises(kind, match=message):
        call()


def test_an_overlapping_out_is_refused_before_anything_is_written():
    x = LINE + 0j
    with pytest.raises(ValueError, match="overlaps"):
        tilefft.fft(x, out=x[::-1])
    assert (x == LINE).all()

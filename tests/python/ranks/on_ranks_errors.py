import numpy as np
import pytest
from spread import IS_LAST, RANK, RANKS, assert_all_raise, several_ranks

from tilefft import distributed
from tilefft.distributed import fft
from tilefft.distributed.distribution import BindDistributionError, Box, Slab
from tilefft.distributed.reshape import InvalidReshapeState, Reshape, reshape


def ones(shape=(2, 4, 4), dtype="complex64"):
    return np.ones(shape, dtype)


def test_each_function_takes_its_own_kind_of_input():
    for function in (fft.fft, fft.ifft, fft.irfft):
        assert_all_raise(
            ValueError, "complex input", function, ones(dtype="f4"), distribution=Slab.X
        )
    assert_all_raise(RuntimeError, "real input", fft.rfft, ones(), distribution=Slab.X)
    assert_all_raise(TypeError, "a list", fft.fft, [1j] if IS_LAST else ones(), distribution=Slab.X)


@pytest.mark.parametrize(
    "options",
    [
        {"blocking": False},
        {"reshape": 1},
        {"last_axis_parity": "both"},
        {"norm": "unit"},
        {"axes": (0, 7)},
        {"s": (0, 1, 1)},
        {"s": (4,)},
        {"s": (4, 4, 4, 4)},
        {"s": (4, 4, 4), "axes": (0, 1)},
    ],
)
def test_one_ranks_bad_option_raises_on_all(options):
    given = options if IS_LAST else None
    assert_all_raise(
        ValueError,
        rf"\b{next(iter(options))}:",
        fft.fft,
        ones(),
        distribution=Slab.X,
        options=given,
    )


@pytest.mark.parametrize("s", [(2**57, 4, 4), (2**30, 2**30, 4)])
def test_lengths_that_are_too_large_are_named_as_given(s):
    assert_all_raise(ValueError, "^s:", fft.fft, ones(), distribution=Slab.X, options={"s": s})


@several_ranks
def test_parities_and_calls_that_differ_are_named():
    options = {"last_axis_parity": "odd" if IS_LAST else "even"}
    assert_all_raise(
        ValueError,
        "last_axis_parity: rank 0",
        fft.irfft,
        ones(),
        distribution=Slab.X,
        options=options,
    )
    assert_all_raise(
        ValueError,
        "call: rank 0 has fft",
        fft.ifft if IS_LAST else fft.fft,
        ones(),
        distribution=Slab.X,
    )


@several_ranks
def test_a_rank_that_leaves_early_hangs_nobody():
    transform = fft.FFT(ones(), distribution=Slab.X)
    transform.plan()
    for leave in (transform.free, distributed.finalize):
        assert_all_raise(
            ValueError, "call: rank 0 has FFT.execute", leave if IS_LAST else transform.execute
        )
    assert distributed.get_context() is not None


@several_ranks
def test_a_shape_off_the_split_rule_is_refused():
    assert_all_raise(
        BindDistributionError,
        "a slab gives",
        fft.fft,
        ones((3 if IS_LAST else 2, 4)),
        distribution=Slab.X,
    )


def test_an_operand_in_another_layout_is_refused():
    given = np.asfortranarray(ones()) if IS_LAST else ones()
    assert_all_raise(ValueError, "C order", fft.fft, given, distribution=Slab.X)
    # These elements lie one and a half apart, and the rows where packed ones would.
    askew = np.lib.stride_tricks.as_strided(ones(64), (2, 4, 4), (128, 32, 12))
    assert_all_raise(ValueError, "C order", fft.fft, askew, distribution=Slab.X)
    frozen = ones()
    frozen.flags.writeable = not IS_LAST
    assert_all_raise(ValueError, "read-only", fft.fft, frozen, distribution=Slab.X)


def test_a_real_slab_without_room_is_too_small():
    assert_all_raise(
        RuntimeError,
        "allocate_operand",
        fft.rfft,
        ones((2, 2 * RANKS, 4), "f4"),
        distribution=Slab.X,
    )


def test_a_result_never_spills_into_the_next_item_of_a_stack():
    stack = ones((3, 2, 4, 4))
    options = {"s": (2 * RANKS, 4, 8)}
    assert_all_raise(
        RuntimeError,
        "its buffer has 256 bytes",
        fft.fft,
        stack[0],
        distribution=Slab.X,
        options=options,
    )
    fft.fft(stack[1], distribution=Slab.X)
    assert (stack[::2] == 1).all()


@several_ranks
def test_boxes_must_tile_exactly():
    own = Slab.X.box(RANK, (2 * RANKS, 6))
    # The hole is as large as the overlap.
    balanced = Box((own.lower[0] - 1, 0), (own.upper[0], 4)) if IS_LAST else own
    assert_all_raise(ValueError, "overlap", fft.fft, ones((2, 6)), distribution=(own, balanced))
    short = Box(own.lower, (own.upper[0], 5)) if IS_LAST else own
    assert_all_raise(ValueError, "hole", reshape, ones((2, 6)), own, short)
    narrow = Box(own.lower, (own.upper[0], 5))
    assert_all_raise(
        ValueError, "output boxes span", fft.fft, ones((2, 6)), distribution=(own, narrow)
    )


def test_a_box_is_checked_and_unpacks():
    lower, upper = Box([1, 2], np.array([3, 2]))
    assert (lower, upper) == ((1, 2), (3, 2))
    for corners in (((0,), (1, 1)), ((0.5,), (1,)), ((2,), (1,))):
        with pytest.raises(ValueError, match="lower|corner"):
            Box(*corners)


def test_an_fft_goes_through_its_states():
    f = fft.FFT(ones(), distribution=Slab.X, options={"fft_type": "C2R"})
    assert_all_raise(RuntimeError, r"plan\(\)", f.execute)
    f.plan()
    assert_all_raise(ValueError, "direction", f.execute, direction=fft.FFTDirection.FORWARD)
    assert_all_raise(ValueError, "direction", f.execute, direction="sideways")
    assert_all_raise(ValueError, "dtype", f.reset_operand, ones(dtype="c16"), distribution=Slab.X)
    assert_all_raise(ValueError, "shape", f.reset_operand, ones((2, 4, 5)), distribution=Slab.X)
    assert_all_raise(ValueError, "cannot change", f.reset_operand, ones(), distribution=Slab.Y)
    if IS_LAST:
        f.release_operand()
    assert_all_raise(RuntimeError, "released", f.execute)
    f.reset_operand(ones(), distribution=Slab.X)
    assert f.execute().shape == (2, 4, 6)
    f.free()
    f.free()
    assert_all_raise(fft.InvalidFFTState, "freed", f.execute)


def test_a_reshape_goes_through_its_states():
    box = Slab.X.box(RANK, (2 * RANKS, 6))
    with Reshape(ones((2, 6)), box, box) as move:
        assert_all_raise(RuntimeError, r"plan\(\)", move.execute)
        move.plan()
        move.reset_operand(2 * ones((2, 6)))
        assert (move.execute() == 2).all()
        assert_all_raise(ValueError, "C order", move.reset_operand, ones((6, 2)).T)
    assert_all_raise(InvalidReshapeState, "freed", move.execute)


@several_ranks
def test_a_reshape_has_one_order():
    box = Slab.X.box(RANK, (2 * RANKS, 6))
    assert_all_raise(
        ValueError, "Fortran", reshape, ones((6, 2)).T if IS_LAST else ones((2, 6)), box, box
    )

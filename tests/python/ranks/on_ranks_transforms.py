import numpy as np
import pytest
from spread import (
    RANK,
    RANKS,
    WORLD,
    assert_all_raise,
    assert_close,
    everywhere,
    on_gpu,
    part,
    random_box,
    sample,
    using,
)

import tilefft
from tilefft import distributed
from tilefft.distributed import fft
from tilefft.distributed.distribution import Box, Slab
from tilefft.distributed.reshape import reshape

OTHER = {Slab.X: Slab.Y, Slab.Y: Slab.X}


@everywhere
@pytest.mark.parametrize("slab", OTHER, ids=repr)
@pytest.mark.parametrize("back", [False, True])
@pytest.mark.parametrize(("shape", "dtype"), [((10, 7, 6), "complex64"), ((5, 9), "complex128")])
def test_there_and_back_is_unscaled(arrays, slab, back, shape, dtype):
    x = sample(shape, dtype)
    options, middle = {"reshape": back}, slab if back else OTHER[slab]
    a = arrays.operand(part(x, slab), slab)
    b = fft.fft(a, distribution=slab, options=options)
    assert_close(arrays.read(b), part(np.fft.fftn(x), middle), np.fft.fftn(x))
    c = fft.ifft(b, distribution=middle, options=options)
    assert_close(arrays.read(c), x.size * part(x, slab), x.size * x)
    arrays.free(c)


@everywhere
@pytest.mark.parametrize("slab", OTHER, ids=repr)
@pytest.mark.parametrize(("shape", "dtype"), [((10, 7, 5), "float32"), ((5, 8), "float64")])
def test_a_real_transform_comes_back_with_its_parity(arrays, slab, shape, dtype):
    x = sample(shape, dtype)
    options = fft.FFTOptions(
        reshape=False, last_axis_parity=("even", "odd")[shape[-1] % 2], norm="backward"
    )
    b = fft.rfft(arrays.operand(part(x, slab), slab), distribution=slab, options=options)
    assert_close(arrays.read(b), part(np.fft.rfftn(x), OTHER[slab]), np.fft.rfftn(x))
    c = fft.irfft(b, distribution=OTHER[slab], options=options)
    assert_close(arrays.read(c), part(x, slab), x)
    assert options.fft_type is None
    arrays.free(c)


@everywhere
@pytest.mark.parametrize("seed", range(4))
def test_random_boxes_give_the_result_of_one_rank(arrays, seed):
    random = np.random.default_rng(seed)
    x = sample((6, 9, 5) if seed % 2 else (8, 7), "float64" if seed < 2 else "complex128")
    expected = np.fft.rfftn(x) if seed < 2 else np.fft.fftn(x)
    boxes = random_box(random, x.shape), random_box(random, expected.shape)
    a = arrays.operand(x[boxes[0].slices], boxes)
    # Boxes may also be their bare corners.
    b = (fft.rfft if seed < 2 else fft.fft)(a, distribution=[tuple(box) for box in boxes])
    assert_close(arrays.read(b), expected[boxes[1].slices], expected)
    arrays.free(a)


@everywhere
@pytest.mark.parametrize("in_boxes", [False, True])
def test_one_plan_goes_there_and_back_and_takes_new_operands(arrays, in_boxes):
    x = sample((7, 10, 6), "complex128")
    boxes = Slab.X.box(RANK, x.shape), Slab.Y.box(RANK, x.shape)
    there, back = (boxes, boxes[::-1]) if in_boxes else (Slab.X, Slab.Y)
    operands = [arrays.operand(scale * part(x, Slab.X), there) for scale in (1, 2)]
    with fft.FFT(operands[0], distribution=there, options={"reshape": False, "norm": "ortho"}) as f:
        f.plan()
        assert f.output_box == boxes[1]
        for scale, a in enumerate(operands, 1):
            f.reset_operand(a, distribution=there)
            f.reset_operand_unchecked(f.execute(release_workspace=True), distribution=back)
            assert_close(arrays.read(f.execute(direction="Inverse")), scale * part(x, Slab.X), x)
    arrays.free(*operands)


@everywhere
def test_a_batch_is_padded_and_cropped(arrays):
    x = sample((2, 6, 5, 4), "float64")
    job = {"axes": (1, 2, 3), "s": (9, 8, 6), "crop": (slice(-3, 3), None, slice(None, -1))}
    expected = tilefft.rfftn(x, **job, offset=(-3, 0, 0))
    a = arrays.operand(part(x, Slab(1)), Slab(1), **job)
    b = fft.rfft(a, distribution=Slab(1), options={**job, "offset": (-3, 0, 0), "reshape": False})
    assert_close(arrays.read(b), part(expected, Slab(2)), expected)
    arrays.free(b)


@using("numpy-cpu", "cupy-cuda")
@pytest.mark.parametrize("topology", [{}, {"direct": False}, {"partition": RANK // 2}], ids=str)
def test_padding_by_two_sends_a_quarter_in_any_topology(arrays, context, topology):
    x = sample((2 * RANKS,) * 3, "complex64")
    s = (4 * RANKS,) * 3
    with distributed.DistributedContext(context.device_id, WORLD, **topology) as other:
        a = arrays.operand(part(x, Slab.X), Slab.X, s=s)
        with fft.FFT(
            a, distribution=Slab.X, options={"s": s, "reshape": False, "round_bytes": 100}
        ) as f:
            f.plan()
            expected = np.fft.fftn(x, s, (0, 1, 2))
            assert_close(arrays.read(f.execute()), part(expected, Slab.Y), expected)
            assert WORLD.allreduce(f.bytes_sent) == 8 * x.nbytes * (RANKS - 1) // RANKS // 4
        arrays.free(a)
    other.close()
    assert distributed.get_context() is context


def test_the_halves_of_a_communicator_work_apart():
    half = WORLD.Split(RANK % 2)
    with distributed.DistributedContext(None, half) as context:
        x = sample((6 + RANK % 2, 4), "complex128")
        own = Slab.X.box(half.rank, x.shape).slices
        result = fft.fft(x[own].copy(), distribution=Slab.X)
    context.close()
    assert_close(result, np.fft.fftn(x)[own], np.fft.fftn(x))


@everywhere
@pytest.mark.parametrize(("order", "dtype"), [("C", "int32"), ("F", "complex128"), ("F", "int64")])
@pytest.mark.parametrize("shape", [(11,), (5, 6, 7)])
def test_a_reshape_keeps_values_dtype_and_order(arrays, shape, order, dtype):
    random = np.random.default_rng(len(shape))
    x = (1000 * sample(shape, "float64")).astype(dtype)
    source, sink = random_box(random, shape), random_box(random, shape)
    if arrays.space == "cuda":
        a = distributed.allocate_symmetric_memory(
            source.shape(),
            arrays.package,
            dtype=getattr(arrays.package, dtype),
            axis_order=order,
            make_symmetric=True,
        )
        arrays.fill(a, x[source.slices])
    else:
        a = arrays.package.asarray(np.array(x[source.slices], order=order))
    shifted = [
        Box([i - 3 for i in box.lower], [i - 3 for i in box.upper]) for box in (source, sink)
    ]
    b = reshape(a, *shifted)
    np.testing.assert_array_equal(arrays.read(b), x[sink.slices], strict=True)
    np.testing.assert_array_equal(arrays.read(a), x[source.slices])
    assert arrays.package is not np or b.flags[order]
    arrays.free(a, b)


@on_gpu
def test_work_follows_the_current_stream(arrays):
    x = sample((64, 64, 64), "complex64")
    a = arrays.operand(part(x, Slab.X), Slab.X)
    cuda = arrays.package.cuda
    stream = cuda.Stream(non_blocking=True) if arrays.package.__name__ == "cupy" else cuda.Stream()
    with fft.FFT(a, distribution=Slab.X, options={"norm": "ortho"}) as f:
        f.plan()
        f.execute()
        arrays.read(a)
        with stream if arrays.package.__name__ == "cupy" else cuda.stream(stream):
            for direction in [1, -1] * 10 + [1]:
                a *= -1
                f.execute(direction=direction)
            assert_close(arrays.read(a), -part(x, Slab.X), 10 * x)
    arrays.free(a)


@everywhere
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_a_padded_convolution_with_steps_is_one_call(arrays, dtype):
    x, window = sample((9, 6, 5), dtype), np.hanning(9)[:, None, None]
    s, crop = (12, 8, 7), [slice(1, 10), slice(0, 6), slice(2, 7)]
    forward, inverse = (
        (np.fft.rfftn, np.fft.irfftn) if x.dtype.kind == "f" else (np.fft.fftn, np.fft.ifftn)
    )
    spectrum = forward(sample((3, 3, 3), dtype), s, (0, 1, 2))
    expected = 2 * inverse(forward(x * window, s, (0, 1, 2)) * spectrum, s, (0, 1, 2))[tuple(crop)]
    fused = {"s": s, "crop": crop, "filter": lambda box: spectrum[box.slices]}
    a = arrays.operand(part(x, Slab.X), Slab.X, **fused)
    options = {"load": part(window, Slab.X), "store": 2, **fused}
    b = (fft.rfft if x.dtype.kind == "f" else fft.fft)(a, distribution=Slab.X, options=options)
    assert_close(arrays.read(b), part(expected, Slab.X), expected)
    arrays.free(b)


@using("numpy-cpu")
def test_the_functions_keep_their_plans_and_take_new_arrays(arrays, context):
    def scaled(rows, factor):
        x = sample((rows, 6), "complex128")
        options = {"filter": np.full(1, factor, complex)}
        b = fft.fft(arrays.operand(part(x, Slab.X), Slab.X), distribution=Slab.X, options=options)
        assert_close(b, factor * part(x, Slab.X), factor * x)
        return [id(plan) for _, plan in context._plans]

    assert scaled(2 * RANKS, 2) == scaled(2 * RANKS, 3)
    # Only rank 0 has another shape than before.
    assert len(scaled(2 * RANKS + 1, 4)) == 2
    assert [len(scaled(rows, 5)) for rows in range(30, 38)][-1] == 8
    fft.clear_plan_cache()
    assert not context._plans


@using("numpy-cpu")
def test_a_filter_that_fails_on_one_rank_fails_on_all(arrays):
    a = arrays.operand(part(sample((8, 6), "complex128"), Slab.X), Slab.X)
    for kind, pattern, wrong in [
        (ValueError, "does not broadcast", np.ones((7, 1))),
        (TypeError, "returned None", None),
    ]:
        options = {"filter": lambda box, wrong=wrong: wrong if RANK == 0 else np.ones(1)}
        assert_all_raise(kind, pattern, fft.fft, a, distribution=Slab.X, options=options)

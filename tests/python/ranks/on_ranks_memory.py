import gc

import numpy as np
import pytest
from spread import (
    IS_LAST,
    RANK,
    RANKS,
    WORLD,
    assert_all_raise,
    everywhere,
    on_gpu,
    part,
    random_box,
    sample,
    several_ranks,
    using,
)

from tilefft import distributed
from tilefft.distributed import (
    allocate_operand,
    allocate_symmetric_memory,
    fft,
    free_symmetric_memory,
)
from tilefft.distributed.distribution import Box, Slab, redistribute


@pytest.mark.skipif(RANKS != 4, reason="the figures are for 4 ranks")
@pytest.mark.parametrize(
    ("shape", "dtype", "kind", "slab", "elements"),
    [
        ((8, 8, 8), "complex64", "C2C", Slab.X, 128),
        ((7, 10, 6), "complex128", "C2C", Slab.X, 126),
        ((10, 7, 6), "float32", "R2C", Slab.X, 168),
        ((10, 7, 5), "float64", "R2C", Slab.X, 126),
        ((10, 7, 4), "complex64", "C2R", Slab.Y, 84),
    ],
)
def test_buffers_have_the_sizes_of_nvmath(shape, dtype, kind, slab, elements):
    a = allocate_operand(
        slab.shape(RANK, shape), np, input_dtype=dtype, distribution=slab, fft_type=kind
    )
    assert a.base.nbytes == elements * a.itemsize
    assert a.ctypes.data == a.base.ctypes.data


def test_the_default_is_a_real_slab_with_padded_rows():
    a = allocate_operand(Slab.X.shape(RANK, (10, 7, 6)), np, distribution=Slab.X)
    assert (a.dtype, a.strides) == (np.float64, (8 * 56, 8 * 8, 8))


@using("torch-cpu")
def test_torch_has_its_own_default_and_needs_a_memory_space(arrays):
    shape, torch = Slab.X.shape(RANK, (10, 6)), arrays.package
    assert (
        allocate_operand(shape, torch, distribution=Slab.X, memory_space="cpu").dtype
        == torch.float32
    )
    assert_all_raise(
        ValueError, "memory_space", allocate_operand, shape, torch, distribution=Slab.X
    )


def test_real_boxes_are_packed():
    boxes = Slab.X.box(RANK, (14, 3, 4)), Slab.X.box(RANK, (14, 3, 3))
    assert allocate_operand(boxes[0].shape(), np, distribution=boxes).flags.c_contiguous


@pytest.mark.parametrize(
    ("pattern", "change"),
    [
        ("2-D or 3-D", {"shape": (2,)}),
        ("2-D or 3-D", {"shape": (2, 2, 2, 2)}),
        ("shape", {"shape": (2, -1)}),
        ("package", {"package": pytest}),
        ("dtype", {"input_dtype": "int32"}),
        ("dtype", {"input_dtype": "float16"}),
        ("input_dtype", {"input_dtype": "no such type"}),
        ("C2C", {"fft_type": "C2C"}),
        ("dtype", {"fft_type": "R2C", "input_dtype": "complex64"}),
        ("fft_type", {"fft_type": "c2c"}),
        ("memory_space", {"memory_space": "cuda"}),
        ("memory_space", {"memory_space": "disk"}),
        ("distribution", {"distribution": "X"}),
        ("distribution", {"distribution": Slab.Z}),
        ("distribution", {"distribution": (Box((0, 0), (2, 4)),) * 2}),
    ],
)
def test_one_ranks_bad_argument_raises_on_all(pattern, change):
    arguments = {"shape": (2, 4, 4), "package": np, "distribution": Slab.X}
    assert_all_raise(
        ValueError, pattern, allocate_operand, **arguments | (change if IS_LAST else {})
    )


@several_ranks
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("shape", {"shape": (2, 4)}),
        ("shape", {"shape": (2, 5, 4)}),
        ("input_dtype", {"input_dtype": "f4"}),
        ("distribution", {"distribution": Slab.Y}),
    ],
)
def test_arguments_that_differ_are_named(name, change):
    arguments = {"shape": (2, 4, 4), "package": np, "distribution": Slab.X}
    pattern = f"{name}: rank 0 has .*, but rank {RANKS - 1} has"
    assert_all_raise(
        ValueError, pattern, allocate_operand, **arguments | (change if IS_LAST else {})
    )


@using("numpy-cpu", "torch-cpu", "cupy-cuda")
def test_a_size_that_no_machine_has_raises_on_all(arrays):
    shape = (1, 2**22, 2**22)
    assert_all_raise(
        MemoryError,
        "allocate",
        allocate_operand,
        shape,
        arrays.package,
        distribution=Slab.X,
        memory_space=arrays.space,
    )


def test_only_gpu_memory_is_symmetric():
    assert_all_raise(ValueError, "package", allocate_symmetric_memory, 4, np)
    assert_all_raise(TypeError, "not in symmetric memory", free_symmetric_memory, np.zeros(3))


@on_gpu
def test_symmetric_memory_has_one_size_and_any_order(arrays):
    a = allocate_symmetric_memory(
        (2, 3, 4), arrays.package, dtype=arrays.package.int32, axis_order=(1, 2, 0)
    )
    assert (a.stride() if hasattr(a, "stride") else tuple(s // 4 for s in a.strides)) == (12, 1, 3)
    b = allocate_symmetric_memory(RANK, arrays.package, make_symmetric=True)
    if RANKS > 1:
        assert_all_raise(
            ValueError, "size: rank 0", allocate_symmetric_memory, 1 + RANK, arrays.package
        )
        assert_all_raise(
            ValueError, "tensors", free_symmetric_memory, *((b, a) if IS_LAST else (a, b))
        )
    free_symmetric_memory(a, b)
    assert_all_raise(RuntimeError, "freed already", free_symmetric_memory, a)


@on_gpu
def test_an_ordinary_gpu_array_is_refused_on_all(arrays):
    own = arrays.operand(np.ones((2, 8), "complex64"), Slab.X)
    given = own + 0 if IS_LAST else own
    assert_all_raise(TypeError, "not in symmetric memory", fft.fft, given, distribution=Slab.X)
    assert_all_raise(TypeError, "not in symmetric memory", free_symmetric_memory, given)
    arrays.free(own)


@on_gpu
def test_collecting_an_array_only_logs(arrays, context, caplog):
    allocate_symmetric_memory(5, arrays.package)
    gc.collect()
    assert "free_symmetric_memory" in caplog.text
    assert len(context._allocations) == 1


def test_initialize_takes_every_form_of_nvmaths(context):
    assert_all_raise(RuntimeError, "already", distributed.initialize, None, WORLD)
    distributed.finalize()
    distributed.finalize()
    assert distributed.get_context() is None
    assert_all_raise(RuntimeError, "initialize", allocate_operand, (2, 2), np, distribution=Slab.X)
    assert_all_raise(TypeError, "device_id", distributed.initialize, 0.5 if IS_LAST else 0, WORLD)
    assert_all_raise(ValueError, "backends", distributed.initialize, 0, WORLD, [])
    assert_all_raise(ValueError, "process_group", distributed.initialize, 0, None, ["nccl"])
    assert_all_raise(TypeError, "process_group", distributed.initialize, 0, "world", ["nccl"])
    for keywords in (
        {"communicator": WORLD},
        {"process_group": distributed.MPIProcessGroup(WORLD)},
    ):
        distributed.initialize(0, backends=["nvshmem"], **keywords)
        found = distributed.get_context()
        assert (found.device_id, found.process_group.rank, found.communicator) == (0, RANK, WORLD)
        distributed.finalize()


@everywhere
def test_redistribute_moves_between_slabs_and_boxes(arrays):
    whole = sample((9, 8, 5), "complex64")
    box = random_box(np.random.default_rng(4), whole.shape)
    slab = arrays.operand(part(whole, Slab.Y), Slab.Y)
    boxed = redistribute(slab, Slab.Y, box, options={"result_layout": "C"})
    np.testing.assert_array_equal(arrays.read(boxed), whole[box.slices])
    back = redistribute(boxed, input_distribution=box, output_distribution=Slab.Z)
    np.testing.assert_array_equal(arrays.read(back), part(whole, Slab.Z))
    options = {"result_layout": "F"}
    assert_all_raise(
        NotImplementedError, "result_layout", redistribute, slab, Slab.Y, box, options=options
    )
    arrays.free(slab, boxed, back)

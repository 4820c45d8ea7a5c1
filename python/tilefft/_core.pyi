import enum
from collections.abc import Sequence
from typing import overload

import numpy
from numpy.typing import NDArray

__version__: str

class GpuInfo:
    @property
    def name(self) -> str: ...
    @property
    def architecture(self) -> int:
        """90 for sm_90."""

    @property
    def memory_bytes(self) -> int: ...

class SystemInfo:
    @property
    def version(self) -> str: ...
    @property
    def instruction_set(self) -> str:
        """The widest that the CPU uses."""

    @property
    def gpus(self) -> list[GpuInfo]: ...
    @property
    def no_gpu_reason(self) -> str: ...
    @property
    def compiler(self) -> str:
        """NVRTC's version, or why there is none."""

    @property
    def cache_directory(self) -> str: ...

def system_info() -> SystemInfo:
    """What this build and this machine offer."""

def clear_plan_cache() -> None: ...
def gpu_count() -> int:
    """The GPUs that can be used: 0 without a driver."""

class View:
    def __init__(
        self,
        dtype: str,
        shape: Sequence[int],
        strides: Sequence[int] = (),
        device: int = -1,
        address: int = 0,
    ) -> None: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def device(self) -> int: ...
    @property
    def address(self) -> int: ...
    def at(self, address: int) -> View:
        """The same layout elsewhere. It keeps no memory alive."""

    def __eq__(self, arg: object, /) -> bool: ...
    def __hash__(self) -> int: ...

def import_view(source: object) -> View | None: ...
def allocate(shape: Sequence[int], dtype: str, device: int) -> tuple[object, int]: ...
def synchronize(device: int, stream: int = 0) -> None: ...

class Finding:
    @property
    def name(self) -> str: ...
    @property
    def message(self) -> str: ...

class Explanation:
    def text(self) -> str: ...
    def svg(self) -> str: ...
    @property
    def passes(self) -> int: ...
    @property
    def bytes_moved(self) -> int: ...
    @property
    def scratch_bytes(self) -> int: ...
    @property
    def mistakes(self) -> list[Finding]: ...

class PlanManySide:
    def __init__(
        self,
        embed: Sequence[int] | None,
        stride: int | None,
        distance: int | None,
        length: int | None,
    ) -> None: ...

def explain_plan_many(
    arg0: Sequence[int],
    arg1: int,
    arg2: PlanManySide,
    arg3: PlanManySide,
    arg4: Kind,
    arg5: bool,
    arg6: bool,
    /,
) -> Explanation: ...

class Kind(enum.Enum):
    c2c = 0

    r2c = 1

    c2r = 2

    dct = 3

    dst = 4

class Direction(enum.Enum):
    forward = 0

    inverse = 1

class Norm(enum.Enum):
    backward = 0

    ortho = 1

    forward = 2

class Reduction(enum.Enum):
    sum = 0

    mean = 1

class Effort(enum.Enum):
    automatic = 0

    quick = 1

    compile = 2

    measure = 3

class Detrend(enum.Enum):
    none = 0

    constant = 1

    linear = 2

class Step:
    @staticmethod
    def scale(factor: complex) -> Step: ...
    @staticmethod
    def conjugate() -> Step: ...
    @staticmethod
    def multiply(array: View) -> Step: ...
    @staticmethod
    def magnitude() -> Step: ...
    @staticmethod
    def squared_magnitude() -> Step: ...
    @staticmethod
    def real_part() -> Step: ...
    @staticmethod
    def angle() -> Step: ...
    @staticmethod
    def detrend(trend: Detrend) -> Step: ...
    @staticmethod
    def add_to_output() -> Step: ...
    @staticmethod
    def fftshift() -> Step: ...
    @staticmethod
    def ifftshift() -> Step: ...
    @staticmethod
    def callback(source: str, addresses_itself: bool) -> Step: ...

class Crop:
    def __init__(self, start: int, stop: int) -> None: ...

class Options:
    workers: int

    def __init__(self) -> None: ...
    @property
    def axes(self) -> tuple[int, ...]: ...
    @axes.setter
    def axes(self, arg: Sequence[int], /) -> None: ...
    @property
    def size(self) -> tuple[int, ...]: ...
    @size.setter
    def size(self, arg: Sequence[int], /) -> None: ...
    @property
    def offset(self) -> tuple[int, ...]: ...
    @offset.setter
    def offset(self, arg: Sequence[int], /) -> None: ...
    @property
    def crop(self) -> list[Crop]: ...
    @crop.setter
    def crop(self, arg: Sequence[Crop], /) -> None: ...
    @property
    def fft_order(self) -> bool: ...
    @fft_order.setter
    def fft_order(self, arg: bool, /) -> None: ...
    @property
    def norm(self) -> Norm: ...
    @norm.setter
    def norm(self, arg: Norm, /) -> None: ...
    @property
    def load(self) -> list[Step]: ...
    @load.setter
    def load(self, arg: Sequence[Step], /) -> None: ...
    @property
    def store(self) -> list[Step]: ...
    @store.setter
    def store(self, arg: Sequence[Step], /) -> None: ...
    def set_filter(self, array: View) -> None: ...
    @property
    def direction(self) -> Direction | None: ...
    @direction.setter
    def direction(self, arg: Direction | None, /) -> None: ...
    @property
    def kind(self) -> Kind | None: ...
    @kind.setter
    def kind(self, arg: Kind | None, /) -> None: ...
    @property
    def scratch_limit(self) -> int: ...
    @scratch_limit.setter
    def scratch_limit(self, arg: int, /) -> None: ...
    @property
    def reduce(self) -> tuple[int, ...]: ...
    @reduce.setter
    def reduce(self, arg: Sequence[int], /) -> None: ...
    @property
    def reduction(self) -> Reduction: ...
    @reduction.setter
    def reduction(self, arg: Reduction, /) -> None: ...
    @property
    def effort(self) -> Effort: ...
    @effort.setter
    def effort(self, arg: Effort, /) -> None: ...
    @property
    def type(self) -> int: ...
    @type.setter
    def type(self, arg: int, /) -> None: ...
    in_place: bool
    @property
    def orthogonalize(self) -> bool | None: ...
    @orthogonalize.setter
    def orthogonalize(self, arg: bool | None, /) -> None: ...

class Plan:
    def __init__(self, arg0: View, arg1: View, arg2: Options, /) -> None: ...
    @property
    def scratch_bytes(self) -> int: ...
    @property
    def table_bytes(self) -> int: ...
    def explanation(self) -> Explanation: ...
    def run(self, arg0: int, arg1: int, arg2: int, arg3: int, arg4: Sequence[int], /) -> None: ...
    def run_plain(self, arg0: int, arg1: int, arg2: int, /) -> None: ...

def output_type(arg0: View, arg1: Options, /) -> str: ...
def output_shape(input_shape: Sequence[int], options: Options) -> tuple[int, ...]: ...
def explain(arg0: View, arg1: View, arg2: Options, arg3: int, /) -> Explanation: ...
def precompile(arg0: View, arg1: View, arg2: Options, arg3: int, /) -> None: ...

class Of(enum.Enum):
    power = 0

    magnitude = 1

    complex = 2

class Scaling(enum.Enum):
    density = 0

    spectrum = 1

class Average(enum.Enum):
    mean = 0

    median = 1

class SpectrogramMode(enum.Enum):
    psd = 0

    complex = 1

    magnitude = 2

    angle = 3

    phase = 4

class WindowFunction:
    def __init__(self, name: str, parameters: Sequence[float], values: Sequence[float]) -> None: ...

class MeanSpectrumOptions:
    def __init__(
        self,
        segment: int,
        hop: int | None,
        window: WindowFunction,
        of: Of,
        axis: int,
        detrend: Detrend,
        nfft: int | None,
        workers: int,
    ) -> None: ...

class WelchOptions:
    def __init__(
        self,
        fs: float,
        window: WindowFunction,
        nperseg: int | None,
        noverlap: int | None,
        nfft: int | None,
        detrend: Detrend,
        return_onesided: bool,
        scaling: Scaling,
        axis: int,
        average: Average,
        workers: int,
    ) -> None: ...

class SpectrogramOptions:
    def __init__(
        self,
        fs: float,
        window: WindowFunction,
        nperseg: int | None,
        noverlap: int | None,
        nfft: int | None,
        detrend: Detrend,
        return_onesided: bool,
        scaling: Scaling,
        axis: int,
        mode: SpectrogramMode,
        workers: int,
    ) -> None: ...

class SpectrumInfo:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    @property
    def segment(self) -> int: ...
    @property
    def hop(self) -> int: ...
    @property
    def segments(self) -> int: ...
    @property
    def warning(self) -> str: ...
    def frequencies(self) -> NDArray[numpy.float64]: ...
    def times(self) -> NDArray[numpy.float64]: ...

class SpectrumPlan:
    @overload
    def __init__(self, x: View, options: MeanSpectrumOptions) -> None: ...
    @overload
    def __init__(self, x: View, options: WelchOptions) -> None: ...
    @overload
    def __init__(self, x: View, options: SpectrogramOptions) -> None: ...
    @overload
    def __init__(self, x: View, y: View, options: WelchOptions) -> None: ...
    def info(self) -> SpectrumInfo: ...
    @property
    def scratch_bytes(self) -> int: ...
    @property
    def table_bytes(self) -> int: ...
    def run(self, x: int, y: int, output: int, stream: int, scratch: int) -> None: ...

@overload
def spectrum_info(x: View, options: MeanSpectrumOptions) -> SpectrumInfo: ...
@overload
def spectrum_info(x: View, options: WelchOptions) -> SpectrumInfo: ...
@overload
def spectrum_info(x: View, options: SpectrogramOptions) -> SpectrumInfo: ...
@overload
def spectrum_info(x: View, y: View, options: WelchOptions) -> SpectrumInfo: ...

class SpectrumAccumulator:
    def save(self) -> list[float]: ...
    def restore(self, arg: Sequence[float], /) -> None: ...
    @overload
    def __init__(self, layout: View, options: MeanSpectrumOptions) -> None: ...
    @overload
    def __init__(self, layout: View, options: WelchOptions) -> None: ...
    def add(self, piece: View) -> None: ...
    @property
    def samples(self) -> int: ...
    def info(self) -> SpectrumInfo: ...
    def result(self, output: View) -> None: ...

class Mode(enum.Enum):
    full = 0

    same = 1

    valid = 2

class Method(enum.Enum):
    auto = 0
    direct = 1
    fft = 2

class ConvolutionOptions:
    def __init__(
        self, axes: Sequence[int], mode: Mode, correlate: bool, method: Method, workers: int, /
    ) -> None: ...

def convolution_shape(
    signal: Sequence[int], kernel: Sequence[int], options: ConvolutionOptions, /
) -> tuple[int, ...]: ...
def convolves_directly(
    signal: Sequence[int], kernel: Sequence[int], options: ConvolutionOptions, /
) -> bool: ...
def convolution_job(
    signal: View, kernel_shape: Sequence[int], real: bool, options: ConvolutionOptions, /
) -> tuple[tuple[int, ...], tuple[int, ...], list[tuple[int, int]]]: ...
def convolve(
    signal: View, kernel: View, output: View, options: ConvolutionOptions, stream: int, /
) -> None: ...

_Corners = tuple[Sequence[int], Sequence[int]]
_Distribution = int | tuple[_Corners, _Corners]
#: An address, and the bytes from there on.
_Storage = tuple[int, int]

class BindDistributionError(ValueError): ...

class Parity(enum.Enum):
    even = 0
    odd = 1

class DistributedOptions:
    axes: tuple[int, ...]
    size: tuple[int, ...]
    offset: tuple[int, ...]
    crop: list[Crop]
    fft_order: bool
    norm: Norm | None
    direction: Direction | None
    kind: Kind | None
    reshape: bool
    last_axis_parity: Parity | None
    round_bytes: int
    effort: Effort
    workers: int

class Local:
    @property
    def view(self) -> View: ...
    @property
    def box(self) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    @property
    def global_shape(self) -> tuple[int, ...]: ...

class Placement:
    @property
    def input(self) -> Local: ...
    @property
    def output(self) -> Local: ...
    @property
    def buffer_bytes(self) -> int: ...
    def check_strides(self, strides: Sequence[int], /) -> None: ...
    def check_room(self, bytes: int, /) -> None: ...

def slab_box(axis: int, rank: int, ranks: int, global_shape: Sequence[int], /) -> _Corners: ...
def agree(
    transport: object, error: tuple[int, str] | None, facts: Sequence[tuple[str, str]]
) -> tuple[int, str] | None: ...

class Group:
    def __init__(self, transport: object, direct: bool, partition: int, /) -> None: ...
    def release_unused(self) -> None: ...

class SymmetricMemory:
    def __init__(self, group: Group, bytes: int, device: int, make_symmetric: bool, /) -> None: ...
    @property
    def address(self) -> int: ...
    @property
    def bytes(self) -> int: ...
    def free(self) -> None: ...

def placement_of(
    group: Group, input: View, distribution: _Distribution, options: DistributedOptions, /
) -> Placement: ...

class DistributedPlan:
    def __init__(
        self, group: Group, input: View, distribution: _Distribution, options: DistributedOptions, /
    ) -> None: ...
    @property
    def bytes_sent(self) -> int: ...
    def explain(self) -> str: ...
    def run(self, operand: _Storage, stream: int, /) -> None: ...

class Redistribution:
    def __init__(self, group: Group, input: View, boxes: tuple[_Corners, _Corners], /) -> None: ...
    @property
    def bytes_sent(self) -> int: ...
    def run(self, input: _Storage, output: _Storage, stream: int, /) -> None: ...

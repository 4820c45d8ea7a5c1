"""A transform that is planned once, and the questions that can be asked of one beforehand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tilefft import _core
from tilefft._engine.arguments import Integers, bounded, device_name, integers
from tilefft._engine.cache import with_room
from tilefft._engine.execute import execute, layouts, runner_for, take_input, take_output
from tilefft._engine.explanation import Explanation, explanation_of
from tilefft._engine.fusion import Fusion, PlacedFusion, arrays_of, place
from tilefft._engine.job import FAMILIES, Request, make_job, make_request
from tilefft._engine.library import library_of
from tilefft._engine.workers import count_workers

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Description:
    """A job's arguments, checked against an example of its input."""

    def __init__(
        self,
        x: Any,
        axes: Integers,
        s: Integers,
        out: Any,
        kind: str,
        norm: str | None,
        type_: int,
        orthogonalize: bool | None,
        fusion: Fusion,
        workers: int | None = None,
    ) -> None:
        if not isinstance(kind, str) or kind not in FAMILIES:
            raise ValueError(f"kind: there is no {kind!r}. Use one of {', '.join(FAMILIES)}.")
        self.request = make_request(
            kind,
            integers(s, "s"),
            integers(axes, "axes"),
            norm,
            False,
            type_,
            orthogonalize,
            count_workers(workers),
        )
        if isinstance(x, tuple):
            raise TypeError(
                f"x: {x!r} is a tuple. Pass an array of the shape and type to plan for."
            )
        library = library_of(x)
        x, source = take_input(self.request, library, x)
        placed, self.held = place(fusion, library, x, source)
        self.key: tuple[Request, _core.View, _core.View | None, PlacedFusion] = (
            (self.request, source.at(0), None, placed)
            if out is None
            else (self.request, *layouts(source, take_output(library, out)), placed)
        )


class Plan:
    """A transform, checked and compiled once for arrays like `x`.

    `kind` names the function: "fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct",
    "dst" or "idst". The other arguments are those of `fftn` and `dctn`. No data is read. A plan
    owns no scratch, so threads and streams can share it.
    """

    def __init__(
        self,
        x: Any,
        axes: Integers = None,
        s: Integers = None,
        *,
        out: Any = None,
        kind: str = "fft",
        norm: str | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
        workers: int | None = None,
        **fusion: Unpack[Fusion],
    ) -> None:
        self._described = _Description(
            x, axes, s, out, kind, norm, type, orthogonalize, fusion, workers
        )
        self._fusion = fusion
        self._runner = with_room(runner_for)(self._described.key)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the result."""
        return self._runner.shape

    @property
    def dtype(self) -> str:
        """The name of the result's type."""
        return self._runner.dtype

    @property
    def scratch_bytes(self) -> int:
        """What a run takes besides its input and its result."""
        return self._runner.scratch_bytes

    def explain(self) -> Explanation:
        """Which memory belongs to which transform, the passes, and the job in other libraries."""
        return explanation_of(self._runner.plan.explanation())

    def __call__(self, x: Any, out: Any = None) -> Any:
        """`x` has the planned type, shape and device. Other strides are planned when they come."""
        request, planned, sink, placed = self._described.key
        library = library_of(x)
        if library.is_traced():
            return library.xp.compiler.disable(self.__call__)(x, out)
        taken, source = take_input(request, library, x)
        arrays = [x, *arrays_of(self._fusion)]
        if (
            out is None
            and sink is None
            and source.at(0) == planned
            and not any(library_of(array).is_tracked(array) for array in arrays)
        ):
            # Their owner may have moved the arrays since.
            now, _held = place(self._fusion, library, taken, source)
            if now == placed:
                return with_room(self._runner.run)(library, taken, source.address)
        if (source.dtype, source.shape, source.device) != (
            planned.dtype,
            planned.shape,
            planned.device,
        ):
            raise ValueError(
                f"x: it is {_describe(source)}, but the plan is for {_describe(planned)}. "
                "Make another plan."
            )
        return execute(request, taken, out, self._fusion)


def _describe(view: _core.View) -> str:
    return f"{view.dtype} {view.shape} on {device_name(view.device)}"


def _architecture(given: int) -> int:
    return bounded(given, "architecture", 0, 9999)


def explain(
    x: Any,
    axes: Integers = None,
    s: Integers = None,
    *,
    out: Any = None,
    kind: str = "fft",
    norm: str | None = None,
    type: int = 2,
    orthogonalize: bool | None = None,
    architecture: int = 0,
    **fusion: Unpack[Fusion],
) -> Explanation:
    """What ``Plan(x, ...).explain()`` gives, without making the plan. A notebook draws it.

    With an `architecture` (90 for sm_90) the passes are that GPU's, and no GPU is needed.
    """
    described = _Description(x, axes, s, out, kind, norm, type, orthogonalize, fusion)
    job = make_job(*described.key)
    return explanation_of(
        _core.explain(job.source, job.sink, job.options, _architecture(architecture))
    )


def precompile(
    x: Any,
    axes: Integers = None,
    s: Integers = None,
    *,
    architecture: int,
    out: Any = None,
    kind: str = "fft",
    norm: str | None = None,
    type: int = 2,
    orthogonalize: bool | None = None,
    **fusion: Unpack[Fusion],
) -> None:
    """Compiles that plan's kernels into the cache on disk, for GPUs of `architecture`.

    It needs NVRTC but no GPU, and `x` may lie on the CPU.
    """
    described = _Description(x, axes, s, out, kind, norm, type, orthogonalize, fusion)
    job = make_job(*described.key)
    _core.precompile(job.source, job.sink, job.options, _architecture(architecture))

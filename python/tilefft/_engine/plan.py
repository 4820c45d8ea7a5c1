"""A transform that is planned once, and the questions that can be asked of one beforehand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from tilefft import _core
from tilefft._engine import hints
from tilefft._engine.arguments import Integers, bounded, device_name, integers
from tilefft._engine.cache import with_room
from tilefft._engine.execute import (
    Key,
    execute,
    key_of,
    operating_library,
    runner_for,
    take_input,
    take_output,
)
from tilefft._engine.explanation import Explanation, explanation_of
from tilefft._engine.fusion import Fusion, as_steps, fused_keywords, place
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.job import FAMILIES, Request, make_job, make_request
from tilefft._engine.library import library_named, library_of
from tilefft._engine.stored import (
    REQUEST_FIELDS,
    VERSION,
    check_version,
    fusion_from,
    plain_fusion,
    plain_layout,
)
from tilefft._engine.tracing import is_dynamo_tracing, traceable
from tilefft._engine.types import complex_type, is_complex
from tilefft._engine.workers import count_workers
from tilefft.steps import Step

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _key(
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
) -> Key:
    """Checks a job's arguments against an example of its input."""
    if not isinstance(kind, str) or kind not in FAMILIES:
        raise ValueError(f"kind: there is no {kind!r}. Use one of {', '.join(FAMILIES)}.")
    size, listed, count = integers(s, "s"), integers(axes, "axes"), count_workers(workers, x)
    request = make_request(kind, size, listed, norm, False, type_, orthogonalize, count)
    request = request._replace(is_planned=True)
    if isinstance(x, tuple):
        raise TypeError(f"x: {x!r} is a tuple. Pass an array of the shape and type to plan for.")
    library = library_of(x)
    x, source = take_input(request, library, x)
    placed = place(fusion, library, x, source)[0]
    return key_of(request, source, placed, None if out is None else take_output(library, out))


class Plan:
    """A transform, checked and compiled once for arrays like `x`.

    `kind` names the function: "fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct",
    "dst" or "idst". The other arguments are those of `fftn` and `dctn`. No data is read. A plan
    owns no scratch, so threads and streams can share it. A pickle or a deep copy holds the job and
    its arrays, and is planned again.
    """

    __module__ = "tilefft"

    def __init__(
        self,
        x: Any,
        axes: Integers = None,
        s: Integers = None,
        *,
        out: Any = None,
        kind: hints.Kind = "fft",
        norm: hints.Norm | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
        workers: int | None = None,
        **fusion: Unpack[Fusion],
    ) -> None:
        self._fusion, self._library = fusion, library_of(x).name
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        self._prepare(_key(x, axes, s, out, kind, norm, type, orthogonalize, fusion, workers))

    def _prepare(self, key: Key) -> None:
        self._key, self._runner = key, with_room(runner_for)(key)
        # As plain values, which a compiler's graph can hold.
        self._request, self._input = tuple(key[0]), _outline(key[1])

    def __getstate__(self) -> dict[str, Any]:
        request, source, _, sink, in_place = self._key
        return {
            "version": VERSION,
            "library": self._library,
            "request": {name: getattr(request, name) for name in REQUEST_FIELDS},
            "input": plain_layout(source),
            "output": None if sink is None else plain_layout(sink),
            "in_place": in_place,
            "keywords": plain_fusion(self._fusion),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        self._fusion, self._library = fusion_from(state["keywords"]), state["library"]
        library, source = library_named(self._library), _core.View(*state["input"])
        like = library.blank((1,), source.device)
        placed = place(self._fusion, library, like, source)[0]
        sink = None if state["output"] is None else _core.View(*state["output"])
        request = Request(**state["request"], is_planned=True)
        self._prepare((request, source, placed, sink, state["in_place"]))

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

    def __call__(
        self,
        x: ArrayLike[Array],
        out: Any = None,
        *,
        load: Any = None,
        store: Any = None,
        filter: Any = None,
    ) -> Array:
        """`x` has the planned type, shape and device. Other strides are planned when they come.

        `load`, `store` and `filter` are other arrays for this run, of the planned shapes. A side
        takes one for each that it multiplies by, or all of its steps again.
        """
        others = load, store, filter
        if is_dynamo_tracing():
            return cast(
                Array, _run_as_a_call(x, out, self._request, self._input, self._fusion, others)
            )
        request, planned, placed, sink, _ = self._key
        library, fusion = library_of(x), _with_arrays(self._fusion, *others)
        if out is None and sink is None and not operating_library(x, fusion):
            taken, source = take_input(request, library, x)
            if source.at(0) == planned:
                now, addresses, _held = (
                    place(fusion, library, taken, source) if fusion else (placed, [], None)
                )
                if now == placed:
                    return cast(
                        Array, with_room(self._runner.run)(library, source.address, addresses)
                    )
        return cast(Array, _run_as_a_call(x, out, self._request, self._input, self._fusion, others))


def _outline(view: _core.View) -> tuple[str, tuple[int, ...], int]:
    return view.dtype, view.shape, view.device


@traceable
def _run_as_a_call(
    x: Any, out: Any, fields: Any, planned: Any, fusion: Fusion, others: tuple[Any, Any, Any]
) -> Any:
    request, library = Request(*fields), library_of(x)
    x, source = library.describe(x)
    dtype, shape, device = _outline(source)
    if request.family in ("irfft", "hfft") and not is_complex(dtype):
        dtype = complex_type(dtype)
    if library.is_tracked(x):
        device = planned[2]  # A tracer may have none yet.
    if (dtype, shape, device) != planned:
        raise ValueError(
            f"x: it is {_describe(dtype, shape, device)}, but the plan is for "
            f"{_describe(*planned)}. Make another plan."
        )
    return execute(request, x, out, _with_arrays(fusion, *others))


def _with_arrays(planned: Fusion, load: Any, store: Any, spectrum: Any) -> Fusion:
    if load is None and store is None and spectrum is None:
        return planned
    fusion = planned.copy()
    if spectrum is not None:
        _check_alike("filter", [_form(spectrum)], [_form(planned.get("filter"))])
        fusion["filter"] = spectrum
    sides: list[tuple[Literal["load", "store"], Any]] = [("load", load), ("store", store)]
    for side, given in sides:
        if given is None:
            continue
        old, new = as_steps(planned.get(side), side), as_steps(given, side)
        if [step.name for step in new] == [step.name for step in old if step.name == "multiply"]:
            arrays = iter(new)
            new = [next(arrays) if step.name == "multiply" else step for step in old]
        _check_alike(side, *([_step_form(step) for step in steps] for steps in (new, old)))
        fusion[side] = new
    return fusion


def _form(array: Any) -> str:
    return (
        "none"
        if array is None
        else f"shape {tuple(getattr(array, 'shape', None) or np.shape(array))}"
    )


def _step_form(step: Step) -> str:
    return f"multiply by {_form(step.array)}" if step.name == "multiply" else step.name


def _check_alike(name: str, given: list[str], planned: list[str]) -> None:
    if given != planned:
        raise ValueError(
            f"{name}: it has {', '.join(given) or 'none'}, but the plan has "
            f"{', '.join(planned) or 'none'}. Pass the same, or make another plan."
        )


def _describe(dtype: str, shape: tuple[int, ...], device: int) -> str:
    return f"{dtype} {shape} on {device_name(device)}"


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
    if TYPE_CHECKING:
        fused_keywords(**fusion)
    job = make_job(*_key(x, axes, s, out, kind, norm, type, orthogonalize, fusion))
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
    kind: hints.Kind = "fft",
    norm: hints.Norm | None = None,
    type: int = 2,
    orthogonalize: bool | None = None,
    **fusion: Unpack[Fusion],
) -> None:
    """Compiles that plan's kernels into the cache on disk, for GPUs of `architecture`.

    It needs NVRTC but no GPU, and `x` may lie on the CPU.
    """
    if TYPE_CHECKING:
        fused_keywords(**fusion)
    job = make_job(*_key(x, axes, s, out, kind, norm, type, orthogonalize, fusion))
    _core.precompile(job.source, job.sink, job.options, _architecture(architecture))

"""The keywords that every transform takes beyond SciPy's, and their hashable form."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from tilefft import steps
from tilefft._core import Effort, Reduction, View
from tilefft._engine import hints
from tilefft._engine.arguments import bounded, choice, integers, is_symbolic
from tilefft._engine.library import Library, library_of
from tilefft._engine.types import complex_type, is_complex, precision_of, result_type_name
from tilefft.steps import Step

#: A step, its name, CUDA source, a factor or an array to multiply by.
StepLike = Step | str | complex | hints.Shaped


class Fusion(TypedDict, total=False):
    """What a transform can do inside its own passes."""

    crop: slice | Sequence[slice | None] | None
    offset: int | Sequence[int] | None
    fft_order: bool
    load: StepLike | Sequence[StepLike] | None
    store: StepLike | Sequence[StepLike] | None
    filter: Any
    reduce: int | Sequence[int] | None
    reduction: Literal["sum", "mean"]
    scratch_limit: int | None
    effort: hints.Effort
    dtype: Any


def fused_keywords(
    *,
    crop: Any = None,
    offset: Any = None,
    fft_order: bool = False,
    load: Any = None,
    store: Any = None,
    filter: Any = None,
    reduce: Any = None,
    reduction: str = "sum",
    scratch_limit: int | None = None,
    effort: str = "automatic",
    dtype: Any = None,
) -> None:
    """`Fusion` as a signature, for `help` and for editors that use Jedi.

    Jedi reads no TypedDict, but it does follow ``**fusion`` into a call, even one that never runs.
    """


class PlacedStep(NamedTuple):
    name: str
    arguments: tuple[Any, ...] = ()
    array: View | None = None


class Framing(NamedTuple):
    """The arguments of the engine's `Frames`."""

    length: int
    hop: int
    before: int
    after: int
    mode: str
    overlaps: bool
    weights: View | None
    log_floor: float | None


class PlacedFusion(NamedTuple):
    """Of each array it has only the layout."""

    crop: tuple[tuple[int | None, int | None], ...] = ()
    offset: tuple[int, ...] = ()
    fft_order: bool = False
    load: tuple[PlacedStep, ...] = ()
    store: tuple[PlacedStep, ...] = ()
    filter: View | None = None
    reduce: tuple[int, ...] = ()
    reduction: str = "sum"
    scratch_limit: int | None = None
    effort: str = "automatic"
    dtype: str | None = None
    #: An input like the first, for a cross spectrum.
    second: View | None = None
    frames: Framing | None = None


PLAIN = PlacedFusion()

_NAMED_STEPS = sorted(set(steps.__all__) - {"Step", "callback", "multiply", "scale"})


def as_steps(given: Any, side: str) -> list[Step]:
    """Spells out the short forms."""
    if given is None:
        return []
    listed = given if isinstance(given, list | tuple) else [given]
    if len(listed) > 1 and all(isinstance(one, numbers.Complex) for one in listed):
        raise TypeError(
            f"{side}: a list of {len(listed)} numbers would be as many scalings, one after "
            "another. For a window, pass an array."
        )
    return [_as_step(one, side) for one in listed]


def _as_step(given: Any, side: str) -> Step:
    if isinstance(given, Step):
        is_unknown = given.name == "scale" and is_symbolic(given.arguments[0])
        return steps.multiply(given.arguments[0]) if is_unknown else given
    if isinstance(given, numbers.Complex) and not isinstance(given, bool):
        return steps.scale(complex(given))
    if (hasattr(given, "shape") and not callable(given)) or is_symbolic(given):
        return steps.multiply(given)
    if isinstance(given, str) and "(" in given:
        return steps.callback(given)
    if isinstance(given, str) and given in _NAMED_STEPS:
        step: Step = getattr(steps, given)()
        return step
    raise (ValueError if isinstance(given, str) else TypeError)(
        f"{side}: {given!r} is not a step. Pass one from tilefft.steps, a number, an array, CUDA "
        f"source, or one of {', '.join(_NAMED_STEPS)}."
    )


def arrays_of(fusion: Fusion) -> list[Any]:
    both = as_steps(fusion.get("load"), "load") + as_steps(fusion.get("store"), "store")
    return [a for a in (fusion.get("filter"), *(step.array for step in both)) if a is not None]


def crop_bounds(given: Any) -> tuple[tuple[int | None, int | None], ...]:
    if given is None:
        return ()
    windows = []
    for one in given if isinstance(given, Sequence) else [given]:
        window = slice(None) if one is None else one
        if not isinstance(window, slice):
            raise TypeError(
                f"crop: {one!r} is not a slice. Pass slice(start, stop) for each transformed axis."
            )
        if window.step not in (None, 1):
            raise ValueError(f"crop: {window} has a step. Crop without one, and slice the result.")
        start, stop = (
            None if i is None else bounded(i, "crop") for i in (window.start, window.stop)
        )
        windows.append((start, stop))
    return tuple(windows)


def parse(fusion: Fusion, source: View, operand: Callable[[Any, str, str], View]) -> PlacedFusion:
    """``operand(array, keyword, least)`` takes each array, in the order of a run's addresses.

    `least` is the type that it must have, unless it is complex.
    """
    if unknown := fusion.keys() - Fusion.__annotations__:
        raise TypeError(
            f"unexpected keyword argument {min(unknown)!r}. Besides SciPy's there are out, "
            f"{', '.join(Fusion.__annotations__)}."
        )
    dtype = None if fusion.get("dtype") is None else result_type_name(fusion["dtype"])
    precision = precision_of(source.dtype, dtype)

    def placed(step: Step, side: str) -> PlacedStep:
        if step.name == "multiply":
            return PlacedStep(step.name, (), operand(step.array, side, precision))
        if step.name == "callback" and source.device < 0:
            raise ValueError(
                f"{side}: CUDA source needs an array on a GPU. On the CPU, use tilefft.steps."
            )
        return PlacedStep(step.name, step.arguments)

    def side(name: Literal["load", "store"]) -> tuple[PlacedStep, ...]:
        return tuple(placed(step, name) for step in as_steps(fusion.get(name), name))

    spectrum, limit = fusion.get("filter"), fusion.get("scratch_limit")
    return PlacedFusion(
        crop_bounds(fusion.get("crop")),
        integers(fusion.get("offset"), "offset") or (),
        bool(fusion.get("fft_order")),
        side("load"),
        side("store"),
        None if spectrum is None else operand(spectrum, "filter", precision),
        integers(fusion.get("reduce"), "reduce") or (),
        choice(Reduction, fusion.get("reduction", "sum"), "reduction").name,
        None if limit is None else bounded(limit, "scratch_limit", 0, sys.maxsize),
        choice(Effort, fusion.get("effort", "automatic"), "effort").name,
        dtype,
    )


def operand_type(dtype: str, least: str) -> str:
    return complex_type(least) if is_complex(dtype) else least


def operand_layout(dtype: str, shape: Sequence[int], strides: Sequence[int], device: int) -> View:
    # The engine has no arrays of rank 0.
    return View(dtype, shape or (1,), strides, device)


def callbacks_of(fusion: Fusion) -> list[Step]:
    both = as_steps(fusion.get("load"), "load") + as_steps(fusion.get("store"), "store")
    return [step for step in both if step.name == "callback"]


def place(
    fusion: Fusion, library: Library, x: Any, source: View
) -> tuple[PlacedFusion, list[int], list[Any]]:
    """Also gives the addresses that a run takes, and their arrays, which must outlive it."""
    addresses: list[int] = []
    held: list[Any] = []

    def operand(value: Any, name: str, least: str) -> View:
        own = library_of(value)
        array, view = own.take(value)
        if view.device >= 0 and (own is not library or view.device != source.device):
            raise ValueError(
                f"{name}: its array is {own.name}'s on cuda:{view.device}, and x is not. "
                "Put both in one library, on one device."
            )
        wanted = operand_type(view.dtype, least)
        if view.dtype != wanted or view.device != source.device:
            array, view = library.take(library.convert(array, wanted, x))
        addresses.append(view.address)
        held.append(array)
        return operand_layout(view.dtype, view.shape, view.strides, view.device)

    placed = parse(fusion, source, operand)
    for step in callbacks_of(fusion):
        user, own = step.array, library_of(step.array)
        if user is not None and not own.lends_to_callbacks(user):
            raise TypeError(
                f"user: it is a {type(user).__name__}. Pass a CuPy or PyTorch GPU array."
            )
        addresses.append(0 if user is None else own.address(user))
    return placed, addresses, held

"""ducc0's transforms with the signatures of `scipy.fft`'s, as far as the drawn jobs use them."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

fft = import_module("ducc0").fft


def fitted(x: Any, s: list[int], axes: list[int]) -> Any:
    """Cut or padded with zeros."""
    shape = list(x.shape)
    for axis, length in zip(axes, s, strict=True):
        shape[axis] = length
    if tuple(shape) == x.shape:
        return x
    shared = tuple(slice(min(pair)) for pair in zip(shape, x.shape, strict=True))
    padded = np.zeros(shape, x.dtype)
    padded[shared] = x[shared]
    return padded


def norm(is_forward: bool) -> int:
    return 0 if is_forward else 2


def of_whole(function: Any, is_forward: bool, x: Any, s: list[int], axes: list[int]) -> Any:
    return function(fitted(x, s, axes), axes, is_forward, norm(is_forward))


def of_half(is_forward: bool, x: Any, s: list[int], axes: list[int]) -> Any:
    half = fitted(x, [*s[:-1], s[-1] // 2 + 1], axes)
    return fft.c2r(half, axes, s[-1], is_forward, norm(is_forward))


def trig(function: Any, is_forward: bool, x: Any, s: list[int], axes: list[int], type: int) -> Any:
    own = type if is_forward or type in (1, 4) else 5 - type
    return function(fitted(x, s, axes), own, axes, norm(is_forward))


fftn, ifftn = partial(of_whole, fft.c2c, True), partial(of_whole, fft.c2c, False)
rfftn, ihfftn = partial(of_whole, fft.r2c, True), partial(of_whole, fft.r2c, False)
hfftn, irfftn = partial(of_half, True), partial(of_half, False)
dctn, idctn = partial(trig, fft.dct, True), partial(trig, fft.dct, False)
dstn, idstn = partial(trig, fft.dst, True), partial(trig, fft.dst, False)

"""PyTorch's rows of the training suite, and the ways to run each."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
from fourier_operator import FourierLayer, FourierOperator
from hyena import HyenaBlock, long_convolution
from python_timing import Entry, times_in_turns

import tilefft


class Row(NamedTuple):
    name: str
    #: Makes our function and PyTorch's, and the arrays that both take and differentiate for.
    make: Callable[[], tuple[Any, Any, list[torch.Tensor]]]
    #: Whether all the ways are replayed from CUDA graphs.
    in_graph: bool = False


def their_convolution(u: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    n = u.shape[-1]
    product = torch.fft.rfft(u.float(), 2 * n) * torch.fft.rfft(filters.float(), 2 * n)
    y: torch.Tensor = torch.fft.irfft(product, 2 * n)[..., :n].to(u.dtype)
    return y


class TheirFourierLayer(FourierLayer):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        half, columns = -self.lowest, self.columns
        spectrum = torch.fft.rfft2(x)[..., :columns]
        low = torch.cat([spectrum[..., -half:, :], spectrum[..., :half, :]], -2)
        mixed = torch.einsum("bixy,ioxy->boxy", low, self.weights)
        gap = mixed.new_zeros((*mixed.shape[:2], x.shape[-2] - 2 * half, columns))
        rows = torch.cat([mixed[..., half:, :], gap, mixed[..., :half, :]], -2)
        y: torch.Tensor = torch.fft.irfft2(rows, x.shape[-2:])
        return y


def their_welch(x: torch.Tensor, segment: int) -> torch.Tensor:
    frames, window = (
        x.unfold(-1, segment, segment // 2),
        torch.hann_window(segment, device=x.device),
    )
    spectra = torch.fft.rfft((frames - frames.mean(-1, keepdim=True)) * window)
    bins = torch.arange(segment // 2 + 1, device=x.device)
    weights = (2 - (bins % (segment // 2) == 0).float()) / window.square().sum()
    power: torch.Tensor = torch.view_as_real(spectra).square().sum(-1).mean(-2) * weights
    return power


def leaves(device: str, *shapes: Any, dtype: Any = torch.float32) -> list[torch.Tensor]:
    return [torch.randn(shape, dtype=dtype, device=device, requires_grad=True) for shape in shapes]


def rows(device: str) -> Iterator[Row]:
    on_gpu = device == "cuda"
    narrow = torch.bfloat16 if on_gpu else torch.float32

    def convolution(shape: Any) -> Any:
        return long_convolution, their_convolution, leaves(device, shape, shape[1:], dtype=narrow)

    def modules(ours: Any, theirs: Any, shape: Any, dtype: Any = torch.float32) -> Any:
        ours.to(device)
        if dtype != torch.float32:
            ours.to(dtype)
        for weights in filter(torch.is_complex, ours.parameters()):
            # Column 0 of a real field's spectrum is symmetric, and cuFFT is undefined if it is not.
            weights.data[..., 0] = 0
        theirs.load_state_dict(ours.state_dict(keep_vars=True), assign=True)
        functions = (lambda x, *_: ours(x)), (lambda x, *_: theirs(x))
        return *functions, [*leaves(device, shape, dtype=dtype), *ours.parameters()]

    def layer(shape: Any, modes: Any) -> Any:
        return modules(FourierLayer(shape[1], *modes), TheirFourierLayer(shape[1], *modes), shape)

    def operator(shape: Any, modes: Any) -> Any:
        pair = (
            FourierOperator(32, modes[0], modes[1], k) for k in (FourierLayer, TheirFourierLayer)
        )
        return modules(next(pair), next(pair), shape)

    def hyena(shape: Any) -> Any:
        pair = (
            HyenaBlock(shape[1], shape[2], way) for way in (long_convolution, their_convolution)
        )
        return modules(next(pair), next(pair), shape, narrow)

    def magnitudes(shape: Any) -> Any:
        window = torch.hann_window(shape[-1], device=device)
        ours = partial(tilefft.rfft, load=window, store="magnitude")
        return ours, lambda x: torch.fft.rfft(x * window).abs(), leaves(device, shape)

    def welch(shape: Any) -> Any:
        theirs = partial(their_welch, segment=1024)
        return lambda x: tilefft.welch(x, nperseg=1024)[1], theirs, leaves(device, shape)

    def small(shape: Any) -> Any:
        return tilefft.rfft, torch.fft.rfft, leaves(device, shape)

    def row(name: str, make: Any, shape: Any, *modes: Any, in_graph: bool = False) -> Row:
        words = [name, "x".join(map(str, shape)), *(f"{a}x{b} modes" for a, b in modes)]
        return Row(
            ", ".join(words + ["in a graph"] * in_graph), partial(make, shape, *modes), in_graph
        )

    long = [(64, 768, 1024), (8, 384, 16384), (4, 256, 65536), (16, 512, 3000)]
    for shape in long if on_gpu else [(8, 64, 1024), (2, 32, 16384)]:
        yield row("causal convolution", convolution, shape)
    yield row("Hyena block", hyena, (16, 512, 8192) if on_gpu else (4, 64, 4096))
    yield row("Fourier layer", layer, (32 if on_gpu else 2, 32, 256, 256), (32, 16))
    for in_graph in {False, on_gpu}:
        yield row("Fourier layer", layer, (20, 32, 85, 85), (24, 12), in_graph=in_graph)
    yield row("Fourier layer", layer, (16 if on_gpu else 2, 48, 120, 200), (40, 20))
    yield row("Fourier operator", operator, (32 if on_gpu else 4, 1, 128, 128), (32, 16))
    yield row("windowed magnitudes", magnitudes, (65536 if on_gpu else 2048, 1024))
    yield row("welch", welch, (64 if on_gpu else 2, 1 << 19))
    yield row("small rfft", small, (4, 256))


def measure(row: Row, compiles: bool) -> Entry:
    torch.manual_seed(0)
    torch.compiler.reset()
    ours, theirs, arrays = row.make()
    ways = {"tilefft": ours, "eager": theirs}
    if compiles:
        ways |= {"tilefft, compiled": torch.compile(ours), "compiled": torch.compile(theirs)}
    with torch.no_grad():
        cotangent = torch.randn_like(theirs(*arrays), memory_format=torch.contiguous_format)

    def train(function: Any) -> tuple[torch.Tensor, ...]:
        result = function(*arrays)
        return result.detach(), *torch.autograd.grad(result, arrays, cotangent)

    calls = {name: partial(train, function) for name, function in ways.items()}
    expected = calls["eager"]()
    for name, call in calls.items():
        for found, wanted in zip(call(), expected, strict=True):
            limit = 3e-2 if wanted.dtype == torch.bfloat16 else 2e-3
            if not (found - wanted).norm() <= limit * wanted.norm():
                raise ValueError(f"{row.name}: the results of {name} are not eager PyTorch's")
    del expected, found, wanted
    if not cotangent.is_cuda:
        return {"ms": times_in_turns(calls)}
    peaks = {name: peak_mib(call) for name, call in calls.items()}
    timed: dict[str, Any] = (
        {n: captured(call) for n, call in calls.items()} if row.in_graph else calls
    )
    return {"ms": times_in_turns(timed, torch.cuda.synchronize, 15), "mib": peaks}


def peak_mib(call: Callable[[], Any]) -> float:
    """Beyond the inputs and the cotangent."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    call()
    return (torch.cuda.max_memory_allocated() - before) / 2**20


def captured(call: Callable[[], Any]) -> Callable[[], None]:
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        call()
    with torch.cuda.graph(graph, stream=stream):
        call()
    return graph.replay

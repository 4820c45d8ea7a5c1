"""Trains a Hyena block, whose filters are as long as the sequence, to echo its input.

Each long convolution is one call. It keeps only its inputs for the backward pass, and stays in
bfloat16 from end to end: no padded copy and no spectrum of the sequence is ever stored.
"""

import sys
from collections.abc import Callable

import torch

import tilefft

Convolve = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def long_convolution(u: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """`u` is (batch, channels, time), and `filters` has one line for each channel."""
    y: torch.Tensor = tilefft.fftconvolve(u, filters[None], "causal", axes=-1, dtype=u.dtype)
    return y


class HyenaBlock(torch.nn.Module):
    """Gates, convolves and gates again. A small network draws the filters from their positions."""

    def __init__(self, channels: int, length: int, convolve: Convolve = long_convolution) -> None:
        super().__init__()
        self.convolve = convolve
        self.project = torch.nn.Conv1d(channels, 3 * channels, 1)
        self.mix = torch.nn.Conv1d(channels, channels, 1)
        self.draw = torch.nn.Sequential(
            torch.nn.Linear(32, 64), torch.nn.GELU(), torch.nn.Linear(64, channels)
        )
        angles = torch.pi / length * torch.arange(length)[:, None] * torch.arange(32)
        self.positions = torch.nn.Buffer(angles.cos())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        first, second, values = self.project(x).chunk(3, 1)
        filters = self.draw(self.positions).T.contiguous() / x.shape[-1] ** 0.5
        y: torch.Tensor = self.mix(
            second.sigmoid() * self.convolve(first.sigmoid() * values, filters)
        )
        return y


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() and tilefft.gpu_count() else "cpu"
    channels, length, delay = 4, 32, 11
    model = HyenaBlock(channels, length).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    error = 1.0
    for step in range(401):
        x = torch.randn(32, channels, length, device=device)
        target = torch.nn.functional.pad(x, (delay, -delay))
        with torch.autocast(device, torch.bfloat16):
            loss = (model(x) - target).square().sum() / target.square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 100 == 0:
            error = loss.item() ** 0.5
            print(f"step {step:3} on {device}: relative error {error:.3f}")
    if not error < 0.1:
        sys.exit("The block did not learn.")


if __name__ == "__main__":
    main()

"""Trains a Fourier neural operator to predict how heat spreads on a torus.

Its layers keep only low modes, and the transforms compute just those, forwards and backwards: no
full spectrum is ever stored.
"""

import math
import sys

import torch

from tilefft import gpu_count
from tilefft.torch import fft

GRID = 32


class FourierLayer(torch.nn.Module):
    """Mixes channels with one learned matrix for each of the `rows` x `columns` lowest modes."""

    def __init__(self, channels: int, rows: int, columns: int) -> None:
        super().__init__()
        self.lowest, self.columns = -(rows // 2), columns
        shape = (channels, channels, rows, columns)
        self.weights = torch.nn.Parameter(torch.randn(shape, dtype=torch.complex64) / channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        low = fft.rfft2(x, crop=(slice(self.lowest, -self.lowest), slice(self.columns)))
        mixed = torch.einsum("bixy,ioxy->boxy", low, self.weights)
        return fft.irfft2(mixed, x.shape[-2:], offset=(self.lowest, 0))


class FourierOperator(torch.nn.Module):
    """Lifts a field to `width` channels, and adds a Fourier layer to a pointwise one, twice."""

    def __init__(self, width: int, rows: int, columns: int, layer: type = FourierLayer) -> None:
        super().__init__()
        self.lift, self.project = torch.nn.Conv2d(1, width, 1), torch.nn.Conv2d(width, 1, 1)
        self.spectral = torch.nn.ModuleList(layer(width, rows, columns) for _ in range(2))
        self.pointwise = torch.nn.ModuleList(torch.nn.Conv2d(width, width, 1) for _ in range(2))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.lift(x)
        x = torch.nn.functional.gelu(self.spectral[0](x) + self.pointwise[0](x))
        result: torch.Tensor = self.project(self.spectral[1](x) + self.pointwise[1](x))
        return result


def diffuse(heat: torch.Tensor, time: float = 0.008) -> torch.Tensor:
    """The exact solution of the heat equation, by way of the whole spectrum."""
    waves = 2 * math.pi * torch.fft.fftfreq(GRID, 1 / GRID, device=heat.device)
    decay = torch.exp(-time * (waves[:, None] ** 2 + waves**2))
    later: torch.Tensor = torch.fft.ifft2(torch.fft.fft2(heat) * decay).real
    return later


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() and gpu_count() else "cpu"
    model = FourierOperator(6, 12, 6).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    error = math.inf
    for step in range(201):
        heat = 8 * diffuse(torch.randn(16, 1, GRID, GRID, device=device))
        target = diffuse(heat)
        loss = (model(heat) - target).square().sum() / target.square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            error = math.sqrt(loss.item())
            print(f"step {step:3} on {device}: relative error {error:.4f}")
    if not error < 0.05:
        sys.exit("The operator did not learn.")


if __name__ == "__main__":
    main()

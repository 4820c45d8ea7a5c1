"""Trains a Fourier layer that keeps only low modes, to predict how heat spreads on a torus.

The transforms compute just those modes, forwards and backwards: no full spectrum is ever stored.
"""

import math
import sys

import torch

import tilefft

GRID = 32
MODES = 6


class FourierLayer(torch.nn.Module):
    """Mixes channels with one learned matrix for each frequency under `modes`."""

    def __init__(self, inputs: int, outputs: int, modes: int) -> None:
        super().__init__()
        self.modes = modes
        shape = (inputs, outputs, 2 * modes - 1, modes)
        self.weights = torch.nn.Parameter(torch.randn(shape, dtype=torch.complex64) / inputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        lowest = 1 - self.modes
        low = tilefft.rfft2(x, crop=(slice(lowest, self.modes), slice(0, self.modes)))
        mixed = torch.einsum("bixy,ioxy->boxy", low, self.weights)
        result: torch.Tensor = tilefft.irfft2(mixed, s=x.shape[-2:], offset=(lowest, 0))
        return result


def diffuse(heat: torch.Tensor, time: float = 0.008) -> torch.Tensor:
    """The exact solution of the heat equation, by way of the whole spectrum."""
    waves = 2 * math.pi * torch.fft.fftfreq(GRID, 1 / GRID, device=heat.device)
    decay = torch.exp(-time * (waves[:, None] ** 2 + waves**2))
    later: torch.Tensor = torch.fft.ifft2(torch.fft.fft2(heat) * decay).real
    return later


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() and tilefft.gpu_count() else "cpu"
    model = torch.nn.Sequential(FourierLayer(1, 4, MODES), FourierLayer(4, 1, MODES)).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.03)

    error = math.inf
    for step in range(201):
        heat = torch.randn(16, 1, GRID, GRID, device=device)
        target = diffuse(heat)
        loss = (model(heat) - target).square().sum() / target.square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            error = math.sqrt(loss.item())
            print(f"step {step:3} on {device}: relative error {error:.4f}")
    if not error < 0.01:
        sys.exit("The layer did not learn.")


if __name__ == "__main__":
    main()

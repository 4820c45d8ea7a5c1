"""For PyTorch: ``from tilefft.torch import fft`` stands in for `torch.fft`.

Importing this also registers tilefft's operator, which a saved graph needs before it is loaded.
"""

import torch  # noqa: F401

from tilefft._engine.library import library_named
from tilefft.torch import fft

__all__ = ["fft"]

library_named("PyTorch")

"""What differs for CuPy, PyTorch and JAX. Each is used only once one of its arrays turns up."""

from tilefft._engine.library import FRAMEWORKS
from tilefft._frameworks.for_cupy import CuPy
from tilefft._frameworks.for_jax import Jax
from tilefft._frameworks.for_torch import PyTorch

FRAMEWORKS.extend([PyTorch, CuPy, Jax])

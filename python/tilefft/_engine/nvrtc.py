"""Tells the library where NVIDIA's wheels keep NVRTC, which is not on the loader's path.

Only folders are passed on. The library chooses among them when it first compiles a kernel, since
the choice depends on the driver, and asking the driver would start CUDA. They travel in the
environment so that they also reach the `tilefft` command.
"""

import os
from importlib.util import find_spec

_VARIABLE = "TILEFFT_NVRTC_PATH"
_LAYOUTS = ("cu13/lib", "cuda_nvrtc/lib")


def _wheel_folders() -> list[str]:
    # A namespace package: each entry of sys.path may hold a part of it.
    package = find_spec("nvidia")
    parts = (package and package.submodule_search_locations) or []
    folders = (os.path.join(part, layout) for part in parts for layout in _LAYOUTS)
    return [os.path.abspath(folder) for folder in folders if os.path.isdir(folder)]


def announce() -> None:
    """Adds the wheels' folders to TILEFFT_NVRTC_PATH, after those that it already holds."""
    if found := _wheel_folders():
        given = filter(None, os.environ.get(_VARIABLE, "").split(os.pathsep))
        os.environ[_VARIABLE] = os.pathsep.join(dict.fromkeys([*given, *found]))

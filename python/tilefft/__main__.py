"""The `tilefft` command: replaces this process with the program that the wheel carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from tilefft import _core


def main() -> NoReturn:
    # Beside the extension module, which an editable install keeps apart from this file.
    program = Path(_core.__file__).parent / "bin" / "tilefft"
    if not program.is_file():
        sys.exit(f"tilefft: {program} is missing. Install the package with TILEFFT_CLI=ON.")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["tilefft", *sys.argv[1:]])


if __name__ == "__main__":
    main()

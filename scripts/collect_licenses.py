"""Copies the licence notices of the libraries in a wheel from the packages that they came from.

Usage: collect_licenses.py FOLDER LIBRARY...

A LIBRARY is the path of a shared library, or a name appended to any folder of its package.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path


def plain_name(name: str) -> str:
    """The same for a library and its package: libFLAC.so.12, libflac12 and flac give flac."""
    name = name.lower().split(".so")[0].replace("_", "-")
    return re.sub(r"^lib|[-0-9.]*(a|t64)?(-dev|-devel|-libs)?$", "", name)


def notices_under(prefix: Path, library: Path) -> Iterator[Path]:
    """As Debian, then Fedora and Arch, then pip, then conda keep them."""
    name = plain_name(library.name)
    for pattern in ("share/doc/*/copyright", "share/licenses/*/*"):
        yield from (file for file in prefix.glob(pattern) if plain_name(file.parent.name) == name)
    yield from prefix.glob(f"{name}-*.dist-info/**/LICENSE*")
    for file in prefix.glob("conda-meta/*.json"):
        record = json.loads(file.read_text())
        if plain_name(record["name"]) == name or f"lib/{library.name}" in record["files"]:
            yield from Path(record.get("extracted_package_dir", file)).glob("info/licenses/**/*")


def notices_of(library: Path) -> list[Path]:
    for prefix in library.parent.resolve().parents:
        if found := sorted(filter(Path.is_file, notices_under(prefix, library))):
            return found
    return []


def main(folder: Path, libraries: list[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for library in libraries:
        notices = dict.fromkeys(file.read_text("utf-8", "replace") for file in notices_of(library))
        if not notices:
            print(f"{library}: no licence notice found. Add it before you share this wheel.")
            continue
        text = "\n".join(notices)
        name = library.name.split(".so")[0].removeprefix("lib")
        (folder / f"{name}.txt").write_text(text, "utf-8")
        # Debian's notices only refer to the longer licences.
        for cited in map(Path, re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text)):
            if cited.is_file():
                shutil.copyfile(cited, folder / cited.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])

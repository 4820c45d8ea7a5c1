"""The manual's Python runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])

ARRAYS = """
import numpy as np, scipy.fft, scipy.signal, tilefft
x = np.ones((1, 2, 84, 84))
frames, window = np.ones((3, 8)), np.ones(8)
a = b = np.ones(5)
"""


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=name_of)
def test_its_python_runs(page, run_python):
    if "mpi4py" in "".join(blocks_of(page)):
        pytest.importorskip("mpi4py")
    for block in blocks_of(page):
        assert not run_python(ARRAYS + block).stderr


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"

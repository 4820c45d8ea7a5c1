"""Writes docs/layouts.md and its pictures from what `tilefft explain` says.

python3 scripts/draw_layouts.py build/bin/tilefft
"""

import argparse
import json
import subprocess
import textwrap
from pathlib import Path
from typing import Any, NamedTuple


class Layout(NamedTuple):
    title: str
    flags: str
    lesson: str

    @property
    def slug(self) -> str:
        return self.title.lower().replace(" ", "-")


LAYOUTS = [
    Layout(
        "Contiguous",
        "--shape 3,8 --axes 1",
        "Three signals of 8 points, one after another. The stride is 1 and the distance is `n`.",
    ),
    Layout(
        "Interleaved",
        "--shape 5,3 --axes 0",
        "Three channels, sample by sample, as in an audio file or the columns of a matrix. The "
        "stride is the number of channels, and the distance is 1.",
    ),
    Layout(
        "Padded rows",
        "--shape 3,6 --strides 8,1 --axes 1",
        "Rows of 6 at a pitch of 8. The pitch is the distance. It counts elements, so divide one "
        "from `cudaMallocPitch` by the size of an element.",
    ),
    Layout(
        "Sub-array",
        "--shape 2,3,4 --strides 24,6,1 --axes 1,2",
        "The 3 x 4 corner of each of two 4 x 6 images. This is what an embed is for: `inembed[1]` "
        "is the row pitch. For a block elsewhere in the image, move the pointer.",
    ),
    Layout(
        "Middle axis",
        "--shape 2,3,4 --axes 1",
        "The transforms start at 0, 1, 2, 3 and then at 12, 13, 14, 15. No single distance gives "
        "those, so this is no plan-many layout.",
    ),
    Layout(
        "In-place real",
        "--shape 3,6 --axes 1 --real --in-place",
        "6 reals have a spectrum of 6/2 + 1 = 4 complex values, which take the room of 8 reals. So "
        "each real row is padded to 8. Each side counts in its own elements, and `n` stays 6.",
    ),
    Layout(
        "Overlapping segments",
        "--shape 4,6 --strides 3,1 --axes 1 --real",
        "A signal of 15 samples in segments of 6, at a hop of 3. The hop is the input's distance, "
        "and nothing is copied. L samples hold `(L - n)/hop + 1` segments, rounded down. Outputs "
        "must not overlap, so this cannot run in place.",
    ),
    Layout(
        "Pad and crop",
        "--shape 2,5 --axes 1 --size 8 --crop -2:2",
        "5 samples are padded to 8, and the 4 lowest frequencies are kept. Neither the zeros nor "
        "the other results are stored. An embed smaller than `n` does not do this.",
    ),
]

INTRODUCTION = """\
# Layouts

<!-- Written by scripts/draw_layouts.py. Edit that, and run it. -->

Find the picture that looks like your data, and take the call below it.
[`tilefft explain`](explain.md) draws any other layout, and checks plan-many arguments.

tilefft takes a shape and a stride for each axis. `cufftPlanMany` and `fftw_plan_many_dft` put
element (x, y) of transform b at `b * idist + (x * inembed[1] + y) * istride`.

| argument | meaning |
| --- | --- |
| `n` | The lengths of one transform, slowest axis first. For a real transform, those of the reals |
| `istride` | The step from one element to the next, along the last axis of `n` |
| `idist` | The step from the start of one transform to the start of the next |
| `inembed` | The shape of the array that a transform lies in. No address uses `inembed[0]` |

The output has its own `ostride`, `odist` and `onembed`. Always pass both embeds: with NULL, cuFFT
ignores the strides and the distances.

| layout | `n` | `inembed` | `istride` | `idist` | batch | cuFFT calls |
| --- | --- | --- | --- | --- | --- | --- |
"""


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def table_row(layout: Layout, cufft: dict[str, Any]) -> str:
    many = cufft["arguments"]
    cells = [f"[{layout.title}](#{layout.slug})"]
    cells += [", ".join(map(str, many[key])) for key in ("n", "inembed")]
    cells += [str(many[key]) for key in ("istride", "idist", "howmany")]
    cells.append(f"{cufft['calls']}{', on copies' if 'staged' in cufft['code'] else ''}")
    return f"| {' | '.join(cells)} |\n"


def section(layout: Layout, job: dict[str, Any]) -> str:
    calls = []
    for name in "tilefft", "cuFFT", "FFTW":
        call = job[name.lower()]
        remarks = " ".join(filter(None, [call.get("reason"), *call.get("notes", [])]))
        comment = textwrap.indent(
            textwrap.fill(f"{name}. {remarks}" if remarks else name, 90), "// "
        )
        calls.append(f"{comment}\n{call['code']}")
    code = "\n".join(calls)
    return (
        f"\n## {layout.title}\n\n{paragraph(layout.lesson)}\n\n"
        f"```sh\ntilefft explain {layout.flags}\n```\n\n"
        f"![{layout.title}: the transform that each cell belongs to](layouts/{layout.slug}.svg)\n\n"
        f"```cpp\n{code}```\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilefft", help="the command")
    parser.add_argument("docs", nargs="?", type=Path, default=Path(__file__).parents[1] / "docs")
    arguments = parser.parse_args()
    (arguments.docs / "layouts").mkdir(exist_ok=True)

    table = sections = ""
    for layout in LAYOUTS:
        picture = arguments.docs / "layouts" / f"{layout.slug}.svg"
        command = [arguments.tilefft, "explain", *layout.flags.split(), "--device", "cpu"]
        command += ["--json", "--diagram-only", "--svg", picture]
        job = json.loads(subprocess.check_output(command))
        table += table_row(layout, job["cufft"])
        sections += section(layout, job)
    (arguments.docs / "layouts.md").write_text(INTRODUCTION + table + sections)


if __name__ == "__main__":
    main()

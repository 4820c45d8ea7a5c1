"""Fuzzes each parser under a memory cap, from a few valid files: fuzz.py BUILD SECONDS [NAME...]"""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import scipy.io.wavfile

MEMORY_MEBIBYTES = 1024


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def npy(array):
    return saved(lambda file: np.save(file, array))


def wav(dtype):
    return saved(lambda file: scipy.io.wavfile.write(file, 8000, np.ones((9, 2), dtype)))


SIGMF = {
    "global": {
        "core:datatype": "ci16_le",
        "core:sample_rate": 1e6,
        "core:num_channels": 2,
        "core:trailing_bytes": 4,
        "core:dataset": "input.sigmf-data",
    },
    "captures": [{"core:sample_start": 0, "core:frequency": 1e8, "core:header_bytes": 8}],
    "annotations": [{"core:label": "burst"}],
}
TABLE = 'Title\n\ntime (ms);"a ""b""";µV\r\n0;1,5;2\r\n1;-3e2;4\r\n2;;6\r\n'
WISDOM = b"""(fftw-3.3.10 fftw_wisdom #x1 #x2 #x3 #x4
  (fftw_codelet_n1_3 0 #x10bdd #x10bdd #x0 #xa #xb #xc #xd)
  (TIMEOUT 0 #x0 #x0 #x0 #x74696c65 #x66667431 #x12 #x34)
)
"""

#: The program, the extension of its input, and the seeds.
PARSERS = {
    "text": (
        "signal",
        ".csv",
        [
            TABLE.encode(),
            TABLE.encode("utf-16"),
            b"# volts\n1.0 2+3j\n4 (5-6j)\n",
            b"sep=,\ndate,x\n2024-01-01T00:00:00Z,1\n2024-01-01 00:00:01.5,2\n",
            b"X,CH1,Start,Increment,\nSequence,Volt,0,1e-3,\n0,1,\n1,2,\n2,3,\n",
            b"Record Length,3,,0,1,\nSample Interval,1,s,1,2,\n,,,2,3,\n",
        ],
    ),
    "npy": (
        "signal",
        ".npy",
        [npy(np.ones(5, ">i2")), npy(np.ones((2, 4), "c8").T), npy(np.ones((3, 1, 2), "f2"))],
    ),
    "sigmf": ("signal", ".sigmf-meta", [json.dumps(SIGMF).encode()]),
    "wisdom": ("wisdom", "", [WISDOM]),
    "cache": ("cache", "", [b"\x20text"]),
    "audio": ("signal", ".wav", [wav("u1"), wav("i2"), wav("f4") + b"LIST\4\0\0\0INFO"]),
}


def fuzz(build, seconds, name):
    program, extension, seeds = PARSERS[name]
    corpus = build / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        Path(folder, "input.sigmf-data").write_bytes(bytes(range(200)))
        result = subprocess.run(
            [
                build / f"fuzz_{program}",
                corpus,
                f"-max_total_time={seconds}",
                f"-rss_limit_mb={MEMORY_MEBIBYTES}",
                "-timeout=10",
                f"-artifact_prefix={build}/{name}-",
            ],
            env=os.environ
            | {
                "TILEFFT_FUZZ_FILE": f"{folder}/input{extension}",
                "TILEFFT_CACHE_DIR": f"{folder}/cache",
                "ASAN_OPTIONS": "quarantine_size_mb=64",
            },
            capture_output=True,
            errors="replace",
            check=False,
        )
    outcome = re.findall(r"Done \d+ runs.*|SUMMARY: .*|Test unit written to .*", result.stderr)
    print(f"{name}: {'. '.join(outcome) or result.stderr}", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    build, seconds, *names = sys.argv[1:]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: fuzz(Path(build), seconds, name), names or PARSERS))
    sys.exit(not all(passed))

"""All that tilefft is excused in the installed suites, and why."""

from typing import NamedTuple


class Exclusion(NamedTuple):
    #: A pattern of test names. These tests still run, and only a mismatch of values is excused.
    tests: str | None
    reason: str


EXCLUSIONS = {
    "long double": Exclusion(
        None, "tilefft has no such type, so any test stops at its first such input."
    ),
    "axis order": Exclusion(
        r"test_fft_with_order\[(numpy-)?fft[2n]-F-.*",
        "C and Fortran order must agree to under an ulp of the largest bin. tilefft transforms "
        "the fastest axis first, so the two round differently.",
    ),
    "FFTW's rounding": Exclusion(
        r"test_definition\[13-3-float32\]",
        "A DST-3 must be within 1.4 ulp of what FFTW gave in single precision. In one of its 1024 "
        "values FFTW is 1 ulp under the exact result, and tilefft 1 ulp over.",
    ),
    "NumPy's message": Exclusion(
        "test_0_rank_input",
        "czt of a scalar must raise IndexError with the text of a bare tuple's. tilefft raises "
        "IndexError, and names the axis.",
    ),
    "equal bits": Exclusion(
        r"test_hilbert_axis_3d\[numpy\]|test_window_external",
        "Two layouts of one signal, or a window by name and by SciPy's values, must give the same "
        "bits. tilefft's differ by rounding, which in a bin of 0 is all that there is.",
    ),
    "single precision": Exclusion(
        "test_real_(onesided_even|twosided)_32",
        "A periodogram in float32 must be within 1e-7, under one ulp. tilefft's is within 2.",
    ),
}

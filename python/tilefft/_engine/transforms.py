"""The transforms of scipy.fft."""

from tilefft._engine.calls import Family, public

fft = public("fft", Family("fft").on_line, "The discrete Fourier transform, along one axis.")
fft2 = public(
    "fft2",
    Family("fft").on_plane,
    "The discrete Fourier transform, by default over the last two axes.",
)
fftn = public("fftn", Family("fft").on_axes, "The discrete Fourier transform over any axes.")
ifft = public("ifft", Family("ifft").on_line, "The inverse of `fft`.")
ifft2 = public("ifft2", Family("ifft").on_plane, "The inverse of `fft2`.")
ifftn = public("ifftn", Family("ifft").on_axes, "The inverse of `fftn`.")

rfft = public("rfft", Family("rfft").on_line, "The transform of real input, halved on `axis`.")
rfft2 = public(
    "rfft2", Family("rfft").on_plane, "The transform of real input, halved on the last of `axes`."
)
rfftn = public(
    "rfftn", Family("rfft").on_axes, "The transform of real input, halved on the last of `axes`."
)
irfft = public("irfft", Family("irfft").on_line, "The inverse of `rfft`, with a real result.")
irfft2 = public("irfft2", Family("irfft").on_plane, "The inverse of `rfft2`, with a real result.")
irfftn = public("irfftn", Family("irfft").on_axes, "The inverse of `rfftn`, with a real result.")

hfft = public(
    "hfft", Family("hfft").on_line, "The real spectrum of half a Hermitian signal, along one axis."
)
hfft2 = public(
    "hfft2",
    Family("hfft").on_plane,
    "The real spectrum of half a Hermitian signal, by default in 2-D.",
)
hfftn = public(
    "hfftn", Family("hfft").on_axes, "The real spectrum of half a Hermitian signal, over any axes."
)
ihfft = public("ihfft", Family("ihfft").on_line, "The inverse of `hfft`, of real input.")
ihfft2 = public("ihfft2", Family("ihfft").on_plane, "The inverse of `hfft2`, of real input.")
ihfftn = public("ihfftn", Family("ihfft").on_axes, "The inverse of `hfftn`, of real input.")

dct = public(
    "dct",
    Family("dct").trig_on_line,
    "The discrete cosine transform of `type` 1 to 4, along one axis.",
)
dctn = public(
    "dctn",
    Family("dct").trig_on_axes,
    "The discrete cosine transform of `type` 1 to 4, over any axes.",
)
idct = public("idct", Family("idct").trig_on_line, "The inverse of `dct` of that `type`.")
idctn = public("idctn", Family("idct").trig_on_axes, "The inverse of `dctn` of that `type`.")

dst = public(
    "dst",
    Family("dst").trig_on_line,
    "The discrete sine transform of `type` 1 to 4, along one axis.",
)
dstn = public(
    "dstn",
    Family("dst").trig_on_axes,
    "The discrete sine transform of `type` 1 to 4, over any axes.",
)
idst = public("idst", Family("idst").trig_on_line, "The inverse of `dst` of that `type`.")
idstn = public("idstn", Family("idst").trig_on_axes, "The inverse of `dstn` of that `type`.")

fftn.__doc__ = """The discrete Fourier transform over any axes, as `scipy.fft.fftn`.

An array of NumPy, CuPy, PyTorch or JAX is read where it lies, whatever its strides, and the
result is of the same kind on the same device. On a GPU the work is queued on the library's
current stream. PyTorch and JAX can differentiate it and compile it.

Parameters
----------
x : array
    Half and single precision are transformed in single, and all else in double.
s : ints, optional
    The length on each of `axes`. The input is cut, or padded with zeros without a copy.
axes : ints, optional
    By default all, or the last ``len(s)``.
norm : {"backward", "ortho", "forward"}, optional
    Where 1/N goes: on the inverse, as its root on both, or on the forward transform.
overwrite_x : bool
    Has no effect. Pass ``out=x`` to work in place.
workers : int, optional
    The most CPU threads to use; -1 is every CPU. By default it is that of `set_workers`, or else
    1, or for PyTorch and JAX as many as they use themselves.
plan : None
    SciPy reserves it. Call a `Plan` instead.
out : array, optional
    Receives the result, whose shape it must have, and its type or the half-precision one.
dtype : type, optional
    Of the result, converted as it is stored: bfloat16, say.
crop : slices, optional
    The results to keep, on each of `axes`. ``slice(-32, 32)`` is the 64 lowest frequencies.
offset : ints, optional
    The index at which the input starts, on each of `axes`. -32 puts that crop back.
fft_order : bool
    Stores a window that wraps with index 0 first, rather than ascending.
load, store : steps, optional
    Element-wise work on the input and on the result. See `tilefft.steps`.
filter : array, optional
    Multiplies the spectrum, and the inverse follows: a circular convolution.
reduce : ints, optional
    Batch axes to sum over, or with ``reduction="mean"`` to average. They keep a length of 1.
scratch_limit : int, optional
    The batch runs in chunks that keep scratch under this many bytes.
effort : {"automatic", "quick", "compile", "measure", "shared"}
    How hard a GPU plan works to find its kernels.
"""

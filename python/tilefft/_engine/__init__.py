"""The transforms: from SciPy's arguments to the engine's jobs, for any library's arrays."""

"""Jobs as operators of PyTorch and JAX, with derivatives that are jobs too.

A `Task` is plain data. A framework records it, differentiates it by `derivatives`, and at last has
it evaluated on a `Machine`, as one or two runs of the engine.
"""

"""The part of scipy.signal that tilefft has."""

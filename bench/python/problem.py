"""The inputs that a Python peer receives, and the calls that it returns."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# More blocks skip more of the zero triangle in a KL, at more overhead per call.
KL_BLOCK_COUNTS = (1, 2, 4, 12)


class Problem:
    """The sizes of a case, with the harness's input arrays as attributes."""

    def __init__(self, directory, structure, n, m):
        self.structure, self.n, self.m = structure, n, m
        for name, shape in json.loads((directory / "shapes.json").read_text()).items():
            setattr(self, name, np.fromfile(directory / name).reshape(shape))

    def get_observed_first_order(self):
        """The coordinate order with the observed ones first, their count, and their values."""
        observed = 2 * np.arange(max(1, self.n // 2))
        unobserved = np.setdiff1d(np.arange(self.n), observed)
        return np.concatenate([observed, unobserved]), len(observed), self.point[observed]


@dataclass(frozen=True)
class Variant:
    """One way to compute a case. Only call is timed; activate runs when the variant is selected."""

    call: Callable
    read_result: Callable = lambda result: result
    activate: Callable = lambda: None


def split_range(length, block_count):
    """The (start, end) indices of at most block_count non-empty blocks of nearly equal width."""
    return list(pairwise(sorted({length * i // block_count for i in range(block_count + 1)})))

"""Scores are compared at nine significant digits, so that the order of a sum decides no tie."""

from typing import TypeVar

import numpy as np

from ..support.arrays import Array

Value = TypeVar("Value", float, Array)
# Scores further apart than this, relatively, cannot round to the same nine digits.
MARGIN = 2e-8


def rounded(value: Value) -> Value:
    """Nine significant digits of a number or an array. The compiled loop uses it too.

    The half is moved a little, because fractions such as 1/8192 lie exactly on it, where the
    last bit of a sum would decide.
    """
    digits = 8.0 - np.floor(np.log10(np.abs(value) + 1e-290))
    result: Value = np.floor(value * 10.0**digits + 0.5001) / 10.0**digits
    return result

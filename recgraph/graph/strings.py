"""A list of texts kept in two arrays, so that it can be memory-mapped."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..support.arrays import Array


@dataclass(frozen=True, eq=False)
class Strings:
    """Text `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        """From Python strings."""
        encoded = [text.encode() for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)])
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def of_arrow(cls, texts: Any) -> Self:
        """From an Arrow array of strings. Null becomes the empty text."""
        _, offsets, data = texts.buffers()
        bounds = np.frombuffer(offsets or bytes(4), np.int32)[texts.offset :][: len(texts) + 1]
        return cls(np.frombuffer(data or b"", np.uint8), bounds)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return self.data[self.offsets[number] : self.offsets[number + 1]].tobytes().decode()

    @cached_property
    def all(self) -> Array:
        """Every text, in an object array."""
        data = self.data.tobytes()
        return np.array([data[a:b].decode() for a, b in pairwise(self.offsets.tolist())], object)

    def take(self, numbers: Array) -> Array:
        """The texts at these positions. A few are decoded alone, and many through `all`."""
        if len(numbers) <= 1000 and "all" not in vars(self):
            return np.array([self[number] for number in numbers.tolist()], object)
        return self.all[numbers]

    def find(self, text: str) -> int | None:
        """The position of a text, where the texts are sorted."""
        position = bisect_left(self, text)
        return position if position < len(self) and self[position] == text else None

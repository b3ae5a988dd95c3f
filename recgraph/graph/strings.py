"""A list of texts kept in two arrays, so that it can be memory-mapped."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from ..support.arrays import Array
from ..support.locks import cached_property
from .splicing import Splice

if TYPE_CHECKING:
    import pyarrow as pa

_TEXTS_A_USE = 20  # One search, or one short list, takes as long as decoding so many texts.
_MOST_DECODED = 2**18  # More texts than this are not worth their memory as Python strings.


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
    def of_arrow(cls, texts: "pa.Array[pa.StringScalar]") -> Self:
        """From an Arrow array of strings. Null becomes the empty text."""
        _, offsets, data = (memoryview(each or b"") for each in texts.buffers())
        bounds = np.frombuffer(offsets or bytes(4), np.int32)[texts.offset :][: len(texts) + 1]
        return cls(np.frombuffer(data, np.uint8), bounds)

    def __reduce__(self) -> tuple[type[Self], tuple[Array, Array]]:
        return type(self), (self.data, self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        if "all" in self.__dict__:
            text: str = self.all[number]
            return text
        return self.data[self.offsets[number] : self.offsets[number + 1]].tobytes().decode()

    @cached_property
    def all(self) -> Array:
        """Every text, in an object array."""
        data = self.data.tobytes()
        return np.array([data[a:b].decode() for a, b in pairwise(self.offsets.tolist())], object)

    def take(self, numbers: Array) -> Array:
        """The texts at these positions. A few are decoded alone, and many through `all`."""
        if "all" not in self.__dict__ and len(numbers) <= 1000 and not self._is_in_demand():
            data, offsets = self.data.data, self.offsets
            spans = zip(offsets[numbers].tolist(), offsets[numbers + 1].tolist(), strict=True)
            return np.array([str(data[start:stop], "utf-8") for start, stop in spans], object)
        texts: Array = self.all.take(numbers)
        return texts

    def find(self, text: str) -> int | None:
        """The position of a text, where the texts are sorted."""
        if "_places" in self.__dict__ or self._is_in_demand():
            return self._places.get(text)
        place, known = self._search(text)
        return place if known else None

    def locate(self, texts: Collection[str]) -> tuple[Array, Array]:
        """Where each text is or would be among these sorted ones, and whether it is there."""
        found = np.array([self._search(text) for text in texts], int).reshape(-1, 2)
        return found[:, 0], found[:, 1].astype(bool)

    def keeping(self, which: Array) -> "Strings":
        """Only the texts of a mask."""
        if which.all():
            return self
        sizes = np.diff(self.offsets)
        data = self.data[self.offsets[0] : self.offsets[-1]][np.repeat(which, sizes)]
        return Strings(data, np.r_[0, np.cumsum(sizes[which])])

    def spliced(self, starts: Array, stops: Array, new: "Strings") -> "Strings":
        """With one of the `new` texts in the place of each range of these."""
        by_text = Splice(starts, stops, np.arange(len(new) + 1))
        by_byte = Splice(self.offsets[starts], self.offsets[stops], new.offsets)
        sizes = by_text(np.diff(self.offsets), np.diff(new.offsets))
        return Strings(by_byte(self.data, new.data), np.r_[0, np.cumsum(sizes)] + self.offsets[0])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.all)}

    def _is_in_demand(self) -> bool:
        """Count one more use, and say whether the uses have cost as much as decoding all would."""
        uses: int = self.__dict__.get("_uses", 0) + 1
        self.__dict__["_uses"] = uses
        return len(self) < min(uses * _TEXTS_A_USE, _MOST_DECODED)

    def _search(self, text: str) -> tuple[int, bool]:
        # UTF-8 sorts as the text does, and a memoryview is indexed far sooner than an array.
        data, offsets = self.data.data, self.offsets.data
        wanted = text.encode(errors="surrogatepass")

        def encoded(number: int) -> bytes:
            return data[offsets[number] : offsets[number + 1]].tobytes()

        place = bisect_left(range(len(self)), wanted, key=encoded)
        return place, place < len(self) and encoded(place) == wanted

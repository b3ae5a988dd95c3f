"""Recommending by what items are, which needs no events."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from ..errors import RecgraphError
from ..graph.attributes import incidence, written
from ..graph.bipartite import Graph
from ..graph.filters import attribute_name
from ..graph.strings import Strings
from ..kernels.product import Product
from ..ranking.query import Queries, Scores
from ..support.arrays import Array, Sparse, dense_row, inverse, row, row_sums, scaled, take_rows
from .shared.base import Contributions, LinearModel, Method, Model, Reason
from .shared.parameters import Span, parameter

SHARES_WORDS = Reason("because you liked {source}, and both have: {detail}", "item")
NEAR = Reason(
    "because you liked {source}, whose vector is near its own",
    "item",
    against="because you liked {source}, whose vector is far from its own",
)
# Scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]{{2,}})")
_NOT_WORDS = re.compile(r"https?://\S+|\(\d{4}\)")


@dataclass(frozen=True, kw_only=True)
class Content(Method):
    """Items whose words are like those of the user's.

    An item is a TF-IDF vector, (1 + ln count) · ln(1 + items with any / with this word), over
    its title, its other text attributes, and its events' tags and comments. A list's values and the
    decade of `year` are words too, and a word that only one item has is left out. The score is
    the cosine with the sum of the history's unit vectors (Pazzani and Billsus, 2007).

    The fit reads all text once. A query costs the items that share a word with the history.

    >>> from recgraph import Recommender
    >>> dishes = Recommender()
    >>> tastes = {"celery": "crisp, fresh", "cucumber": "fresh, crisp", "stew": "rich"}
    >>> _ = dishes.load([{"item": k, "taste": v} for k, v in tastes.items()], as_="items")
    >>> [row.item for row in dishes.similar("celery", method=Content())]
    ['cucumber']
    """

    name = "content"

    vectors: str | None = parameter(None, "an attribute whose lists of numbers stand in for words")
    title_weight: float = parameter(
        0.05, "what a word of the title counts, where there are no vectors", search=Span(0, 1.5)
    )

    def unused(self) -> list[str]:
        return ["title_weight"] if self.vectors else []

    def fit(self, graph: Graph) -> Model:
        if self.vectors:
            return VectorModel(_unit_vectors(graph, attribute_name(graph.items, self.vectors)))
        counts, terms = incidence(_terms(graph), len(graph.items))
        holders = np.bincount(counts.indices, minlength=len(terms))
        in_title = np.array([term.startswith("\t") for term in terms], bool)
        worth = np.log1p(np.count_nonzero(np.diff(counts.indptr)) / holders) * np.where(
            in_title, self.title_weight, 1
        )
        kept = np.flatnonzero((holders > 1) & (worth > 0))
        counts.data = 1 + np.log(counts.data)
        vectors = scaled(counts[:, kept], columns=worth[kept])
        vectors = scaled(vectors, inverse(row_sums(vectors, 2), 0.5))
        return WordModel(
            vectors, vectors.T.tocsr(), Strings.of(term.strip() for term in terms[kept])
        )

    def for_users(self) -> Method:
        return self.without("vectors")


def words(text: str) -> Iterator[str]:
    """The words of a text. Unspaced scripts give each character and each pair of neighbours.

    >>> list(words("Mapo 豆腐 (2020)"))
    ['mapo', '豆', '腐', '豆腐']
    """
    plain = unicodedata.normalize("NFKC", _NOT_WORDS.sub(" ", text)).casefold()
    for run, word in _WORD.findall(plain):
        yield from chain(run, map("".join, pairwise(run))) if run else [word]


def _terms(graph: Graph) -> Iterator[tuple[int, str]]:
    """A title's words are marked with a tab: "Drama" in a title is not the genre."""
    for number, record in enumerate(graph.items.records):
        for name, value in record.items():
            mark = "\t" if name == "title" else ""
            yield from ((number, mark + term) for term in _terms_of(name, value))
    for number, text in written(graph.log, graph.items):
        yield from ((number, word) for word in words(text))


def _terms_of(name: str, value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from words(value) if len(value) > 1 or not value.isascii() else [f"{name} {value}"]
    elif isinstance(value, list):
        yield from (each.casefold().strip() for each in value if isinstance(each, str))
    elif name in ("year", "age") and isinstance(value, int | float):
        yield f"{value // 10 * 10:g}s"


def _unit_vectors(graph: Graph, name: str) -> Array:
    given = {n: record[name] for n, record in enumerate(graph.items.records) if name in record}
    try:
        known = np.array(list(given.values()), np.float32)
        vectors = np.zeros((len(graph.items), known.shape[1]), np.float32)
    except (ValueError, IndexError):
        raise RecgraphError(
            f"Each {name!r} must be a list of numbers, all of one length."
        ) from None
    vectors[list(given)] = known * inverse(np.linalg.norm(known, axis=1))[:, None]
    return vectors


@dataclass(frozen=True, eq=False)
class WordModel(LinearModel):
    vectors: Sparse
    by_term: Sparse
    terms: Strings

    def score(self, queries: Queries) -> Scores:
        profiles = queries.history @ self.vectors
        return Product(scaled(profiles, inverse(row_sums(profiles, 2), 0.5)), self.by_term)

    def strength(self, queries: Queries) -> Sparse:
        return scaled(queries.history, inverse(row_sums(queries.history @ self.vectors, 2), 0.5))

    def item_weights(self, item: int) -> Array:
        return self.vectors @ dense_row(self.vectors, item)

    def contributions(self, history: Array, values: Array, item: int) -> Contributions:
        both = scaled(take_rows(self.vectors, history), columns=dense_row(self.vectors, item))

        def shared(number: int) -> str:
            terms, worth = row(both, number)
            main = terms[np.argsort(-worth, kind="stable")[: min(3, np.count_nonzero(worth))]]
            return ", ".join(self.terms.take(main))

        return Contributions(SHARES_WORDS, history, values, list(map(shared, range(len(history)))))


@dataclass(frozen=True, eq=False)
class VectorModel(LinearModel):
    vectors: Array

    @property
    def block_size(self) -> int:
        return 64

    def score(self, queries: Queries) -> Scores:
        return (self.strength(queries).astype(np.float32) @ self.vectors) @ self.vectors.T

    def strength(self, queries: Queries) -> Sparse:
        profiles = queries.history.astype(np.float32) @ self.vectors
        return scaled(queries.history, inverse(np.linalg.norm(profiles, axis=1)))

    def item_weights(self, item: int) -> Array:
        cosines: Array = self.vectors @ self.vectors[item]
        return cosines

    def contributions(self, history: Array, values: Array, item: int) -> Contributions:
        return Contributions(NEAR, history, values)

"""The one public entry point. Its methods are the command line's commands, whose work is in `api/`.

Each imports what it needs when it is called: a cached query must not wait for DuckDB, nor a load
for scipy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self

from . import api
from .evaluation.request import TrialRequest
from .options import rereadable
from .request import Request, Where
from .rows import Rows
from .state import State
from .stores.opening import open_store
from .support.clock import Duration, Instant
from .support.ids import Id, Ids

if TYPE_CHECKING:
    import networkx as nx
    from neo4j import Driver

    from .api.listing.asker import Cart
    from .data.matrix import Matrix
    from .evaluation.compare import PeerLists, Specs
    from .graph.bipartite import Graph
    from .methods.shared.base import Method, Predictor
    from .snapshots.snapshot import Snapshot


class Recommender:
    """Recommendations from one store. It may be shared between threads, and across a fork.

    `db` is the path of a DuckDB or GraphML file, a Neo4j URI or driver, a networkx graph (which is
    copied), or nothing, for an empty graph in memory. `schema` describes a Neo4j graph that
    someone else built.

    >>> with Recommender() as rec:
    ...     _ = rec.load([("u1", "a"), ("u2", "a"), ("u2", "b")])
    ...     rec.recommend("u1")[0].item
    'b'
    """

    def __init__(
        self,
        db: str | Path | Driver | nx.Graph[Id] | None = None,
        schema: str | Path | None = None,
    ) -> None:
        self._store = open_store(db, schema)
        self._state = State(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of connections and mapped files."""
        self._state.close()

    def load(
        self,
        *sources: object,
        loader: str | Path | None = None,
        columns: Mapping[str, str | int] | None = None,
        as_: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        describe: bool = False,
        skip_bad_rows: bool = False,
        scale: tuple[float, float] | str | None = None,
        kind: str | None = None,
        user: Id | None = None,
        missing: str | float | Iterable[str | float] | None = None,
        counts: str | None = None,
        nodes: str | Iterable[str] | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        time_format: str | None = None,
        sheet: str | None = None,
        sentiment: bool = False,
        schema: str | Path | None = None,
    ) -> Rows:
        """Add data to the store. The result is one row, a report.

        sources: Dataset names, folders, zips, files, other stores, frames, matrices or rows.
        loader: A description, by name or as a TOML file; or "baskets", "matrix" or "adjacency".
        columns: For a role, its column's name or position (from 1): {"user": "buyer"}.
        as_: What the tables hold: events, items, users, friends or links.
        replace: Drop what the store holds.
        dry_run: Show how the sources are read, and write nothing.
        describe: Write nothing, and give the reading as a `description` to edit.
        skip_bad_rows: Load the rest, and count the bad rows.
        scale: The rating scale, as (1, 5) or "1:5".
        kind: The kind of the events that name none.
        user: Whose events a table with no users holds.
        missing: Values that mean none, each for every column or for one role: "rating=-1".
        counts: Whether an untimed count is to "add" to a stored one, or "replace" it.
        nodes: Attributes whose values Neo4j keeps as nodes, as it does genres.
        separator: Such as ";", "::", "tab" or "space".
        encoding: Such as "utf-8" or "cp1250".
        header: Whether the first row names the columns.
        decimal: The decimal mark, "." or ",".
        time_format: day-first, month-first, seconds, milliseconds, excel, or like "%d.%m.%Y".
        sheet: The sheet of a workbook.
        sentiment: Read unrated comments as likes or dislikes.
        schema: The names in a source that is someone else's Neo4j graph.
        """
        from .api.load import load

        return load(
            self._state,
            sources,
            loader=loader,
            columns=columns,
            as_=as_,
            replace=replace,
            dry_run=dry_run,
            skip_bad_rows=skip_bad_rows,
            scale=scale,
            kind=kind,
            separator=separator,
            encoding=encoding,
            header=header,
            decimal=decimal,
            time_format=time_format,
            sheet=sheet,
            sentiment=sentiment,
            schema=schema,
            counts=counts,
            nodes=nodes,
            missing=missing,
            user=user,
            describe=describe,
        )

    def add(
        self,
        user: Id | None,
        item: Id,
        rating: float | None = None,
        kind: str | None = None,
        time: Instant | None = None,
        count: float = 1,
        text: str | None = None,
        *,
        basket: Id | None = None,
        position: float | None = None,
    ) -> Rows:
        """Record one event between `user` and `item`. New ids become new nodes.

        rating: On the store's scale.
        kind: Such as "view" or "purchase"; by default "rated", or "interacted".
        time: ISO 8601, a datetime or an epoch number; by default now.
        count: How many, or how long.
        text: A tag or a comment.
        basket: The order or session that it belongs to. With no user, it is a guest's.
        position: Its place among the user's events of the same time.
        """
        from .api.add import add

        return add(self._state, user, item, rating, kind, time, count, text, basket, position)

    def remove(self, user: Ids = None, item: Ids = None) -> Rows:
        """Erase each `user` or each `item` or, given both, the events between them."""
        from .api.remove import remove

        return remove(self._state, user, item)

    def merge(self, source: Id, into: Id) -> Rows:
        """Make two users one: `into` gets the events, friends and attributes of `source`."""
        from .api.merge import merge

        return merge(self._state, source, into)

    def config(
        self,
        *,
        method: str | Method | None = None,
        similar: str | Method | None = None,
        predictor: str | Predictor | None = None,
        min_rating: float | None = None,
        kind_weight: Mapping[str, float] | None = None,
        min_count: Mapping[str, float] | None = None,
        weight_by: str | None = None,
        half_life: Duration | None = None,
        where: Where = None,
        exclude: Ids = None,
        unset: str | Iterable[str] | None = None,
    ) -> Rows:
        """Save the store's defaults that are given, and show them all.

        method, similar, predictor: The method of lists, of `similar`, and of `predict`.
        min_rating, kind_weight, min_count, weight_by, half_life: The weighting.
        where, exclude: Filters that every list of items passes, besides its own.
        unset: The keys to clear.
        """
        from .api.config import config

        settings = {"method": method, "similar": similar, "predictor": predictor}
        weighting = {"min_rating": min_rating, "kind_weight": kind_weight, "min_count": min_count}
        edges = {"weight_by": weight_by, "half_life": half_life}
        filters = {"where": where, "exclude": exclude}
        return config(self._state, {**settings, **weighting, **edges, **filters}, unset)

    def export(self, dest: str | Path, to: str | None = None) -> Rows:
        """Write everything to `dest`: `FILE.csv`, `FILE.parquet`, `FILE.graphml` or a folder.

        For a folder, `to` is `csv`, `parquet`, or `neo4j` for `neo4j-admin database import`.
        """
        from .api.export import export

        return export(self._store, dest, to)

    @Request.keywords_of("recommend")
    def recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        method: str | Method | None = None,
        *,
        items: Cart = None,
        new_user: bool = False,
        profile: Where = None,
        interests: Ids = None,
        friends: Ids = None,
        html: str | Path | None = None,
        **options: object,
    ) -> Rows:
        """The best items for a `user`, for a cart, or for both together.

        items: The cart, as ids or titles, or as a dict that gives each a weight.
        new_user: Give an unknown user the cold-start answer, and not an error.
        profile: A new user's attributes: {"age": 25}.
        interests: A new user's genres or tags.
        friends: A new user's friends.
        html: Also write a page with pictures to this file."""
        if html:
            options["explain"] = True
        request = Request.of("recommend", {"n": n, "method": method, **options})
        return api.recommend.recommend(
            self._state, request, user, items, new_user, profile, interests, friends, html
        )

    @Request.keywords_of("recommend_all")
    def recommend_all(
        self, n: int = 10, method: str | Method | None = None, **options: object
    ) -> Rows:
        """Every user's list, as columns."""
        return Rows.join(self.recommend_blocks(n, method, **options))

    @Request.keywords_of("recommend_all")
    def recommend_blocks(
        self, n: int = 10, method: str | Method | None = None, **options: object
    ) -> Iterator[Rows]:
        """Every user's list, a block of rows at a time, in bounded memory."""
        from .api.recommend import recommend_all

        request = Request.of("recommend_all", {"n": n, "method": method, **options})
        return recommend_all(self._state, request)

    @Request.keywords_of("recommend")
    def show_recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        method: str | Method | None = None,
        *,
        items: Cart = None,
        everyone: bool = False,
        **options: object,
    ) -> str:
        """The Cypher of the list for a `user`, some `items` or `everyone`, for Neo4j Browser."""
        from .api.show import show_recommend

        request = Request.of("recommend", {"n": n, "method": method, **options})
        return show_recommend(self._state, request, user, rereadable(items), everyone)

    @Request.keywords_of("similar")
    def similar(
        self,
        item: Id | None = None,
        user: Id | None = None,
        n: int = 10,
        method: str | Method | None = None,
        **options: object,
    ) -> Rows:
        """The items most like an `item`, or the users most like a `user`. It is never filled."""
        request = Request.of("similar", {"n": n, "method": method, **_never_filled(options)})
        return api.similar.similar(self._state, request, item, user)

    @Request.keywords_of("similar_all")
    def similar_blocks(
        self, n: int = 10, method: str | Method | None = None, **options: object
    ) -> Iterator[Rows]:
        """The items most like each item, which is the rows' `source`, a block at a time."""
        from .api.similar import similar_all

        request = Request.of("similar_all", {"n": n, "method": method, **_never_filled(options)})
        return similar_all(self._state, request)

    @Request.keywords_of("audience")
    def audience(
        self, item: Id, n: int = 10, method: str | Method | None = None, **options: object
    ) -> Rows:
        """The users who would most want an `item`. One that nobody likes goes by its content."""
        from .api.audience import audience

        request = Request.of("audience", {"n": n, "method": method, **options})
        return audience(self._state, request, item)

    @Request.keywords_of("factors")
    def factors(self, n: int = 5, method: str | Method | None = None, **options: object) -> Rows:
        """The top `n` items of each latent factor of the method `factors`."""
        from .api.factors import factors

        return factors(self._state, Request.of("factors", {"method": method, **options}), n)

    @Request.keywords_of("predict")
    def predict(
        self, user: Id, items: Ids, method: str | Predictor | None = None, **options: object
    ) -> Rows:
        """The rating that a `user` would give each of the `items`, and how many support it."""
        from .api.predict import predict

        request = Request.of("predict", {"method": method, **options})
        return predict(self._state, request, user, items)

    @Request.keywords_of("explain")
    def explain(
        self,
        user: Id,
        item: Id,
        method: str | Method | Predictor | None = None,
        *,
        n: int | None = None,
        html: str | Path | None = None,
        **options: object,
    ) -> Rows:
        """The parts of an `item`'s score for a `user`, largest first.

        The notice gives the item's rank, or says why it is not on the list.

        n: Past this many parts, the rest share one row.
        html: Also write a page with pictures to this file."""
        from .api.explain import explain

        request = Request.of("explain", {"method": method, **options})
        return explain(self._state, request, user, item, n, html)

    @Request.keywords_of("paths")
    def paths(self, user: Id, item: Id, n: int = 5, **options: object) -> Rows:
        """The distance from `user` to `item`, the paths of each length, and the `n` strongest."""
        from .api.paths import paths

        return paths(self._graph(Request.of("paths", options)), user, item, n)

    @Request.keywords_of("cypher")
    def cypher(
        self,
        query: str | None = None,
        parameters: Mapping[str, object] | None = None,
        *,
        write: bool = False,
        **options: object,
    ) -> Rows:
        """Run Cypher on the graph in Neo4j.

        query: A statement, a named exploration or a method's SPEC. With none, the names are listed.
        parameters: The values of its parameters.
        write: Allow it to change the database."""
        from .api.cypher import cypher

        return cypher(self._state, Request.of("cypher", options), query, parameters, write)

    @Request.keywords_of("cypher")
    def show_cypher(
        self, query: str, parameters: Mapping[str, object] | None = None, **options: object
    ) -> str:
        """What `cypher` would run for a `query` and its `parameters`, ready for Neo4j Browser."""
        from .api.cypher import show_cypher

        return show_cypher(self._state, Request.of("cypher", options), query, parameters)

    def draft_schema(self, user: str | None = None, item: str | None = None) -> str:
        """A schema for the graph in Neo4j, as TOML. The labels of `user` and `item` are guessed."""
        from .api.schema import draft_schema

        return draft_schema(self._state, user, item)

    def check_schema(self, schema: str | Path | None = None) -> Rows:
        """What a `schema`, by default this store's, matches in the graph and what it leaves out."""
        from .api.schema import check_schema

        return check_schema(self._state, schema)

    @TrialRequest.keywords_of("evaluate")
    def evaluate(
        self,
        methods: Specs = None,
        n: int = 10,
        *,
        lists: PeerLists = None,
        html: str | Path | None = None,
        **options: object,
    ) -> Rows:
        """Measure some `methods` on held-out events, beside `popular`, best first.

        With `diversity` or `novelty`, each method gets a second row, re-ranked.

        lists: Other systems' lists: files, or names for frames or for {user: [items]}.
        html: Also write a page with pictures to this file."""
        from .api.evaluate import evaluate

        request = TrialRequest.of("evaluate", {"n": n, **options})
        return evaluate(self._state, request, methods, lists, html)

    @TrialRequest.keywords_of("tune")
    def tune(
        self,
        methods: Specs = None,
        n: int = 10,
        *,
        budget: float | None = None,
        trials: int | None = None,
        weights: bool = False,
        save: bool = False,
        **options: object,
    ) -> Rows:
        """Search the parameters of some `methods`, and test the winner, whose row is first.

        budget: The seconds that the methods share, by default 60.
        trials: The number of trials for each method, in the place of a time.
        weights: Search the weighting too.
        save: Make the winner the store's default."""
        from .api.tune import tune

        request = TrialRequest.of("tune", {"n": n, **options})
        return tune(self._state, request, methods, budget, trials, weights, save)

    @Request.keywords_of("stats")
    def stats(self, html: str | Path | None = None, **options: object) -> Rows:
        """One row that describes the data. `html` names a file for a page with pictures."""
        from .api.stats import stats

        return stats(self._state, Request.of("stats", options), html)

    @staticmethod
    def methods(name: str | None = None) -> Rows:
        """Every method, or the parameters of the one with this `name`."""
        from .api.methods import methods

        return methods(name)

    @Request.keywords_of("to_networkx")
    def to_networkx(
        self, extra: Mapping[str, float] | None = None, **options: object
    ) -> nx.Graph[tuple[str, str]]:
        """The liked edges as a networkx graph, with nodes `("user", id)` and `("item", id)`.

        extra: Relations to add, such as {"genre": 1}, with PersonalRank's weights for them."""
        from .api.to_networkx import to_networkx

        return to_networkx(self._graph(Request.of("to_networkx", options)), extra or {})

    @Request.keywords_of("to_networkx")
    def to_matrix(self, values: str = "likes", **options: object) -> Matrix:
        """Users by items as `(matrix, users, items)`, for implicit or scikit-learn.

        values: "likes" for the weights that the methods see, or "ratings"."""
        from .api.to_matrix import to_matrix

        return to_matrix(self._graph(Request.of("to_networkx", options)), values)

    def _snapshot(self) -> Snapshot:
        return self._state.snapshot()

    def _graph(self, request: Request) -> Graph:
        snapshot = self._snapshot()
        return snapshot.graph(snapshot.weighting(request.weighting))


def _never_filled(options: Mapping[str, object]) -> dict[str, object]:
    """The options of `similar`, less a `fallback=False` that asks for what it does anyway."""
    return {name: value for name, value in options.items() if name != "fallback" or value}

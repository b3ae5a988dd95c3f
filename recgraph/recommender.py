"""The one public entry point. Its methods are the command line's verbs.

Each verb imports what it needs when it is called: a cached query must not wait for DuckDB,
nor a load for scipy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from .errors import RecgraphError, UsageError, unknown
from .rows import Rows
from .state import State
from .stores import open_store
from .support.ids import Id, Ids, as_list

if TYPE_CHECKING:
    from .evaluation.setup import TrialOptions
    from .graph.filters import Where
    from .graph.weighting import WeightingOptions
    from .methods.base import Method, Predictor
    from .neo4j.outline import Outline
    from .request import ListOptions, Request
    from .snapshot import Snapshot
    from .support.clock import Instant


class Recommender:
    """Recommendations from one store.

    `db` is the path of a DuckDB or GraphML file, a Neo4j URI or driver, a networkx graph (which is
    copied), or nothing, for an empty graph in memory. `schema` describes a Neo4j graph that
    someone else built.

    >>> with Recommender() as rec:
    ...     _ = rec.load([("u1", "a"), ("u2", "a"), ("u2", "b")])
    ...     rec.recommend("u1")[0].item
    'b'
    """

    def __init__(self, db: Any = None, schema: str | Path | None = None) -> None:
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
        *sources: Any,
        loader: str | Path | None = None,
        columns: Mapping[str, str | int] | None = None,
        as_: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        skip_bad_rows: bool = False,
        scale: tuple[float, float] | str | None = None,
        kind: str | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        time_format: str | None = None,
        sheet: str | None = None,
        sentiment: bool = False,
        schema: str | Path | None = None,
        counts: str | None = None,
        nodes: str | Iterable[str] | None = None,
    ) -> Rows:
        """Add dataset names, folders, zips, files, other stores, data frames or lists of rows.

        `columns` maps a role to a column's name or position (from 1), and `as_` says what the
        tables hold. `schema` describes a source in Neo4j. The result is one row, a report.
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
        )

    def add(
        self,
        user: Id,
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
        """Record one event, at the present time unless it has one. New ids become new nodes."""
        from .api.add import add

        return add(self._state, user, item, rating, kind, time, count, text, basket, position)

    def export(self, dest: str | Path, to: str | None = None) -> Rows:
        """Write everything to `FILE.csv`, `FILE.parquet`, `FILE.graphml` or a folder.

        For a folder, `to` is `csv`, `parquet`, or `neo4j` for `neo4j-admin database import`.
        """
        from .output.export import export
        from .support.progress import progress

        with progress("Exporting"):
            return export(self._store.read()[0], Path(dest).expanduser(), to)

    def remove(self, user: Id | None = None, item: Id | None = None) -> Rows:
        """Erase a user or an item or, given both, the events between them."""
        from .api.remove import remove

        return remove(self._state, user, item)

    def recommend(
        self,
        user: Id | None = None,
        n: int = 10,
        method: str | Method | None = None,
        *,
        items: Ids = None,
        new_user: bool = False,
        profile: Where = None,
        interests: Ids = None,
        friends: Ids = None,
        html: str | Path | None = None,
        **options: Unpack[ListOptions],
    ) -> Rows:
        """The best `n` items for a user, for a basket of `items`, or for both together.

        An unknown user is an error, unless `new_user` asks for the cold-start answer, which
        goes by their `profile` (`{"age": 25}`), `interests` or `friends`, or else is `popular`.
        """
        from .api.cold_start import stated_by, suited
        from .api.lists import one_list
        from .graph.lookup import find, find_id
        from .ranking.query import UserProfile

        request = self._request(n, method, options | {"explain": True} if html else options)
        log = request.snapshot.log
        basket = [find(log.items, item) for item in as_list(items)]
        stated = stated_by(log, profile, interests, friends)
        if user is None and not basket and not new_user and stated == UserProfile():
            raise UsageError("Say who this is for: a user, --item, --all or --new-user.")
        if request.save and (user is None or basket or new_user):
            raise UsageError("--save needs a known user and no basket, or --all.")
        number = None if user is None else (find_id if new_user else find)(log.users, user)
        request = suited(request, number, basket, stated, new_user)
        return one_list(request, number, basket, stated, html)

    def recommend_all(
        self, n: int = 10, method: str | Method | None = None, **options: Unpack[ListOptions]
    ) -> Rows:
        """Every user's list, as columns."""
        return Rows.join(self.recommend_blocks(n, method, **options))

    def recommend_blocks(
        self, n: int = 10, method: str | Method | None = None, **options: Unpack[ListOptions]
    ) -> Iterator[Rows]:
        """Every user's list, a block of rows at a time, in bounded memory."""
        from .api.lists import all_lists

        return all_lists(self._request(n, method, options))

    def similar(
        self,
        item: Id | None = None,
        user: Id | None = None,
        n: int = 10,
        method: str | Method | None = None,
        **options: Unpack[ListOptions],
    ) -> Rows:
        """The items most like an item, or the users most like a user. It is never filled."""
        from .api.cold_start import suited
        from .api.lists import one_list
        from .graph.lookup import find
        from .ranking.query import UserProfile

        one = item if user is None else user
        if one is None or (item is not None and user is not None):
            raise UsageError("Give either an item or a user.")
        request = self._request(n, method, options | {"fallback": False}, of_users=item is None)
        basket = [find(request.listed, one)]
        return one_list(suited(request, None, basket, UserProfile()), None, basket, UserProfile())

    def similar_blocks(
        self, n: int = 10, method: str | Method | None = None, **options: Unpack[ListOptions]
    ) -> Iterator[Rows]:
        """The items most like each item, which is the rows' `source`, a block at a time."""
        from .api.lists import all_lists

        return all_lists(self._request(n, method, options | {"fallback": False}), similar=True)

    def audience(
        self,
        item: Id,
        n: int = 10,
        method: str | Method | None = None,
        *,
        where: Where = None,
        **weighting: Unpack[WeightingOptions],
    ) -> Rows:
        """The users who would most want an item. One that nobody likes yet goes by its content."""
        from .api.audience import audience

        return audience(self._snapshot(), item, n, method, {"where": where, **weighting})

    def factors(
        self, n: int = 5, method: str | Method | None = None, **weighting: Unpack[WeightingOptions]
    ) -> Rows:
        """The top `n` items of each latent factor of the method `factors`."""
        from .api.factors import factors

        return factors(self._request(n, method or "factors", weighting))

    def predict(
        self,
        user: Id,
        items: Ids,
        method: str | Predictor | None = None,
        *,
        engine: str = "arrays",
        timeout: float | None = None,
        **weighting: Unpack[WeightingOptions],
    ) -> Rows:
        """The rating that a user would give each item, and how many ratings support it."""
        from .api.predict import predict

        return predict(self._source(engine), user, items, method, engine, timeout, weighting)

    def explain(
        self,
        user: Id,
        item: Id,
        method: str | Method | Predictor | None = None,
        *,
        n: int | None = None,
        html: str | Path | None = None,
        **options: Unpack[ListOptions],
    ) -> Rows:
        """The parts of an item's score, largest first. Past the first `n`, they share one row.

        The notice gives the item's rank, or says why it is not on the list.
        """
        from .api.explain import explain

        return explain(self._snapshot(), user, item, method, n, options, html)

    def paths(self, user: Id, item: Id, n: int = 5, **weighting: Unpack[WeightingOptions]) -> Rows:
        """The distance over likes, the paths of each length, and the `n` strongest of them."""
        from .api.paths import connections

        snapshot = self._snapshot()
        return connections(snapshot.graph(snapshot.weighting(weighting)), user, item, n)

    def cypher(
        self,
        query: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        timeout: float | None = None,
        **weighting: Unpack[WeightingOptions],
    ) -> Rows:
        """Run a statement, a named exploration or a method's SPEC. With none, list the names.

        It is read-only unless `write` is set, and is stopped after `timeout` seconds.
        """
        from .neo4j.explorations import catalogue, prepare, run
        from .support.checks import time_limit

        if query is None:
            return catalogue()
        database = self._store.as_neo4j("Cypher").database
        prepared = prepare(query, parameters or {}, weighting, database.layout, self._outline)
        return run(database, prepared, time_limit(timeout), write)

    def show_cypher(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        **weighting: Unpack[WeightingOptions],
    ) -> str:
        """What `cypher` would run, ready for Neo4j Browser. A local store gets the plain form."""
        from .neo4j.explorations import plain_layout, prepare

        layout: Any
        try:
            layout, outline = self._store.as_neo4j("Cypher").database.layout, self._outline
        except RecgraphError:
            layout, outline = plain_layout, None
        return prepare(query, parameters or {}, weighting, layout, outline).for_browser()

    def evaluate(
        self,
        methods: Any = None,
        n: int = 10,
        *,
        lists: Mapping[str, Any] | Iterable[str | Path] | None = None,
        diversity: float = 0.0,
        novelty: float = 0.0,
        html: str | Path | None = None,
        **options: Unpack[TrialOptions],
    ) -> Rows:
        """Measure one method or several on held-out events, beside `popular`, best first.

        `lists` holds other systems' lists: files, or names for frames or `{user: [items]}`.
        With `diversity` or `novelty`, each method gets a second row, re-ranked.
        """
        from .evaluation.compare import evaluate
        from .evaluation.setup import Setup

        if html:  # a missing extra is reported before the work, not after it
            from .output.html.charts import evaluation_page
        setup = Setup(lambda: self._snapshot().log, n, options)
        rows = evaluate(setup, methods, lists, {"diversity": diversity, "novelty": novelty})
        if html:
            evaluation_page(html, n, rows)
        return rows

    def tune(
        self,
        methods: Any = None,
        n: int = 10,
        *,
        budget: float = 60,
        trials: int | None = None,
        weights: bool = False,
        save: bool = False,
        **options: Unpack[TrialOptions],
    ) -> Rows:
        """Search parameters for `budget` seconds, or `trials` trials a method. The winner is first.

        `weights` searches the weighting too, and `save` makes the winner the store's default.
        """
        from .data.change import Change
        from .data.metadata import Metadata
        from .data.schema import Dataset
        from .evaluation.setup import Setup
        from .evaluation.tuning import tune

        if save:
            self._store.check_writable()
        setup = Setup(lambda: self._snapshot().log, n, options)
        rows, defaults = tune(setup, methods, budget, trials, weights)
        if save:
            self._state.apply(
                Change(Dataset(metadata=Metadata(defaults=defaults, insists=("defaults",))))
            )
            rows.notices.append("Saved as this store's default.")
        return rows

    def stats(self, html: str | Path | None = None, **weighting: Unpack[WeightingOptions]) -> Rows:
        """One row that describes the data."""
        from .api.stats import describe

        snapshot = self._snapshot()
        rule = snapshot.weighting(weighting)
        rows = Rows.of([describe(snapshot.graph(rule), rule)])
        if html:
            from .output.html.charts import stats_page

            stats_page(html, snapshot.graph(rule), rule.min_rating, rows)
        return rows

    @staticmethod
    def methods(name: str | None = None) -> Rows:
        """Every method, or one method's parameters."""
        from .methods.specs import describe_methods, describe_parameters

        return describe_parameters(name) if name else describe_methods()

    def to_networkx(
        self, extra: Mapping[str, float] | None = None, **weighting: Unpack[WeightingOptions]
    ) -> Any:
        """The liked edges as a networkx graph, with nodes `("user", id)` and `("item", id)`.

        `extra` adds `genre`, `tag`, `friend` or `link` edges, with PersonalRank's weights for them.
        """
        from .api.to_networkx import to_networkx

        snapshot = self._snapshot()
        return to_networkx(snapshot.graph(snapshot.weighting(weighting)), extra or {})

    def _snapshot(self) -> Snapshot:
        return self._state.snapshot()

    def _outline(self) -> Outline:
        return self._state.outline()

    def _source(self, engine: str) -> Snapshot:
        if engine not in ("arrays", "cypher"):
            raise UsageError(unknown("engine", engine, ("arrays", "cypher")))
        return self._outline() if engine == "cypher" else self._snapshot()

    def _request(
        self,
        n: int,
        method: str | Method | None,
        options: Mapping[str, Any],
        of_users: bool = False,
    ) -> Request:
        from .request import Request

        return Request.of(
            self._source(options.get("engine", "arrays")), n, method, options, of_users
        )

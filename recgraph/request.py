"""The options of every command that reads the graph. Each is declared here, and nowhere else.

The click options and the Python keywords are made from these fields.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .errors import UsageError, option
from .options import Options, declare
from .support.checks import list_length, time_limit
from .support.clock import Duration, Instant, parse_duration
from .support.ids import Ids

if TYPE_CHECKING:
    from distributed import Client

    from .methods.shared.base import Method, Predictor

#: Conditions such as "genre=Comedy", or a mapping from an attribute to its allowed values.
Where: TypeAlias = Mapping[str, object] | Iterable[str] | str | None
WEIGHT_BY = ("binary", "count", "log-count", "rating")
WEIGHTING = ("min_rating", "kind_weight", "min_count", "weight_by", "half_life", "as_of")

FOR_USERS = ("recommend", "recommend_all")
LISTS = (*FOR_USERS, "similar", "similar_all")
TRIALS = ("evaluate", "tune")
_RANKED = (*LISTS, "explain", "audience")
_CHOOSING_USERS = ("recommend_all", "similar", "audience")
# A predictor reads ratings, and not edges, so only the options that leave events out reach it.
_ON_EDGES = (*_RANKED, *TRIALS, "factors", "paths", "stats", "cypher", "to_networkx")
_ON_EVENTS = (*_ON_EDGES, "predict")
_READING_ELSEWHERE = ("exclude_file", "only_file", "users_file", "where_cypher", "engine")
_ARRAYS_ONLY = (
    *("explain", "diversity", "novelty", "max_per", "hide_kind"),
    *("max_age", "reuse_model", "cluster"),
)


@dataclass(frozen=True, eq=False)
class Request(Options):
    """What a caller asks for, before it meets any data."""

    method: "str | Method | Predictor | None" = declare(
        None,
        "The method, as name:parameter=value,… (see `recgraph methods`).",
        (*_RANKED, "factors", "predict"),
        metavar="SPEC",
    )
    n: int = declare(10, "The length of a list.", (*LISTS, "audience", *TRIALS), int, "N")
    where: Where = declare(
        None,
        "Keep what has this attribute: genre=Comedy, year>=1990, genre!=Horror.",
        _RANKED,
        metavar="K=V",
        repeats=True,
    )
    where_cypher: str | None = declare(
        None,
        "Keep the items for which this Cypher holds. It may speak of `item` and `user`.",
        LISTS,
        metavar="PREDICATE",
    )
    exclude: Ids = declare(None, "Leave this out.", _RANKED, metavar="ID", repeats=True)
    only: Ids = declare(None, "Choose among these alone.", _RANKED, metavar="ID", repeats=True)
    where_all: Where = declare(
        None,
        "Like where, but each must hold: both genre=Comedy and genre=Romance.",
        _RANKED,
        metavar="K=V",
        repeats=True,
    )
    exclude_file: object = declare(
        None,
        "Leave out what this table lists. With a user column, that is for each user apart.",
        _RANKED,
        Path,
        "FILE",
        repeats=True,
    )
    only_file: object = declare(
        None,
        "Choose among what this table lists. With a user column, that is for each user apart.",
        _RANKED,
        Path,
        "FILE",
    )
    users_file: object = declare(
        None, "Take only the users that this table lists.", _CHOOSING_USERS, Path, "FILE"
    )
    segment: Where = declare(
        None,
        "Take only the users with this attribute: country=France, age<30.",
        _CHOOSING_USERS,
        metavar="K=V",
        repeats=True,
    )
    max_per: Mapping[str, int] | None = declare(
        None, "List at most N of one genre or brand.", _RANKED, int, "ATTRIBUTE=N", pairs=True
    )
    hide_kind: str | Iterable[str] | None = declare(
        None,
        "Hide what had an event of this kind, such as purchase, and allow other seen items.",
        (*FOR_USERS, "explain", "audience"),
        metavar="KIND",
        repeats=True,
    )
    offset: int = declare(
        0, "Pass over this many places, for a later page.", (*LISTS, "audience"), int, "N"
    )
    with_: str | Iterable[str] | None = declare(
        None,
        "Show this attribute as a column.",
        (*LISTS, "audience"),
        metavar="ATTRIBUTE",
        repeats=True,
    )
    include_seen: bool = declare(
        False, "Allow seen items, though never disliked ones.", (*FOR_USERS, "explain")
    )
    fallback: bool = declare(
        True, "Fill a short list from popular.", (*FOR_USERS, "explain", *TRIALS)
    )
    diversity: float = declare(
        0.0, "From 0 to 1: prefer unlike items.", (*LISTS, "explain", "evaluate"), float, "X"
    )
    novelty: float = declare(
        0.0, "From 0 to 1: prefer little-known items.", (*LISTS, "explain", "evaluate"), float, "X"
    )
    explain: bool = declare(False, "Give each row its main reason.", LISTS)
    max_age: Duration | None = declare(
        None,
        "Accept a graph and a model this old, such as 10m. The asker's own events are current.",
        _RANKED,
        metavar="SPAN",
    )
    reuse_model: bool = declare(False, "Accept a graph and a model of any age.", _RANKED)
    cluster: "str | Client | None" = declare(
        None,
        "Rank on this Dask scheduler's workers.",
        ("recommend_all", "similar_all", *TRIALS),
        metavar="ADDRESS",
    )
    engine: str = declare(
        "arrays",
        "Score from cached arrays, or inside Neo4j.",
        (*LISTS, "predict"),
        ("arrays", "cypher"),
    )
    timeout: float | None = declare(
        None,
        "The limit for a Cypher query, by default 120.",
        (*LISTS, "predict", "cypher"),
        float,
        "SECONDS",
    )
    save: bool = declare(False, "Write the lists to Neo4j as relationships.", LISTS)
    save_as: str | None = declare(
        None, "Save them under this name, in the place of the method's.", LISTS, metavar="NAME"
    )

    min_rating: float | None = declare(
        None, "A lower rating is a dislike; by default 3 of 5, or 5 of 10.", _ON_EDGES, float, "R"
    )
    kind_weight: Mapping[str, float] | None = declare(
        None, "Below 0 dislikes; 0 is only seen.", _ON_EVENTS, float, "KIND=W", pairs=True
    )
    min_count: Mapping[str, float] | None = declare(
        None, "A smaller count is only seen.", _ON_EVENTS, float, "KIND=N", pairs=True
    )
    weight_by: str | None = declare(
        None, "What an edge weighs; by default binary.", _ON_EDGES, WEIGHT_BY
    )
    half_life: Duration | None = declare(
        None, "Halve weights with age: 12h, 30d, 1y, or none.", _ON_EDGES, metavar="SPAN"
    )
    as_of: Instant | None = declare(
        None, "Count age from then, and ignore later events.", _ON_EVENTS, metavar="TIME"
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", list_length(self.n))
        time_limit(self.timeout)
        if self.save_as is not None:
            if not isinstance(self.save_as, str) or not self.save_as.strip():
                raise UsageError(f"{option('save_as')} needs a name, not {self.save_as!r}.")
            object.__setattr__(self, "save", True)
        for name in ("diversity", "novelty"):
            amount = getattr(self, name)
            if not isinstance(amount, Real) or not 0 <= float(amount) <= 1:
                raise UsageError(f"{option(name)} must be a number from 0 to 1, not {amount!r}.")
        if self.in_database:
            self.refuse(_ARRAYS_ONLY, f"does not go with {option('engine', 'cypher')}.")
        if not isinstance(self.offset, Integral) or self.offset < 0:
            raise UsageError(
                f"{option('offset')} must be a whole number of at least 0, not {self.offset!r}."
            )
        if self.offset:
            # A re-ranked list is chosen as a whole, and a saved one takes the place of the last.
            self.refuse(("diversity", "novelty", "save"), f"does not go with {option('offset')}.")
        if self.hide_kind is not None:
            self.refuse(["include_seen"], f"does not go with {option('hide_kind')}.")
        if self.max_age is not None:
            parse_duration(self.max_age)
            self.refuse(["reuse_model"], f"does not go with {option('max_age')}.")

    @property
    def in_database(self) -> bool:
        """Whether Neo4j does the scoring."""
        return self.engine == "cypher"

    @property
    def is_self_contained(self) -> bool:
        """Whether its answers need nothing but the graph: no file, and no query in Neo4j."""
        return not any(map(self.is_given, _READING_ELSEWHERE))

    @property
    def allowed_age(self) -> float | None:
        """How many seconds old the graph and the model may be. None asks for the present."""
        if self.reuse_model:
            return math.inf
        return None if self.max_age is None else parse_duration(self.max_age)

    @property
    def weighting(self) -> dict[str, object]:
        """The weighting options that are given."""
        values = {name: getattr(self, name) for name in WEIGHTING}
        return {name: value for name, value in values.items() if value is not None}

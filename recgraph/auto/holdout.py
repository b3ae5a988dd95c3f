"""Setting some events aside, to see which method finds them again."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..evaluation.moments import is_mostly_timed, moment_numbers, of_each_user
from ..graph.bipartite import Graph
from ..graph.log import Events
from ..graph.splicing import in_ranges
from ..graph.timeline import run_numbers
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse
from ..support.clock import NO_TIME

_MOST_EVENTS = 2_000_000  # A larger graph is judged by an even sample of its users.
_SCORES_AN_EVENT = 120  # what a task may ask of each method, so that the cost follows the data
# A query in order, or over a large catalogue, costs several times as much as another.
_ITEMS_FOR_MANY_QUERIES = 50_000
_FEWEST_QUERIES, _FEWEST_DEAR_QUERIES, _MOST_QUERIES = 2000, 600, 3000
_LATEST_SHARE = 0.1
_USERS_AFTER_A_CUT = 300
_RANDOM_SHARE = 0.15


class Task(NamedTuple):
    """Queries, as events whose `user` is the query's number, and the events that they should find.

    Tasks that share their `asked` are scored once.
    """

    users: Array
    asked: Events
    wanted: Events
    #: Whether each query is made right after its last event, and not at the graph's present.
    is_in_session: bool = False


@dataclass(frozen=True, eq=False)
class Holdout:
    """A graph without the events that its tasks look for.

    `follows_the_clock` says that it ends at one time for everyone, so that a trend can be judged.
    """

    graph: Graph
    tasks: list[Task]
    follows_the_clock: bool

    def queries(self, task: Task, rows: slice, include_seen: bool) -> Queries:
        """Some of a task's queries."""
        start, stop = task.asked.user.searchsorted([rows.start, rows.stop])
        events = task.asked[start:stop]
        events = replace(events, user=events.user - np.int32(rows.start))
        return Queries.of_events(self.graph, events, task.users[rows], include_seen)

    def relevant(self, task: Task) -> Sparse:
        """The likes among what each query should find."""
        return Queries.of_events(self.graph, task.wanted, task.users).history


def hold_out(graph: Graph) -> Holdout:
    """The latest events, where enough known users have some. Otherwise some events of each user."""
    events, chance = graph.log.events, np.random.default_rng(0)
    if len(events) > _MOST_EVENTS:
        step = -(-len(events) // _MOST_EVENTS)
        events = events[in_ranges(*events.ranges(np.arange(0, len(graph.users), step)))]
    affordable = min(_SCORES_AN_EVENT * len(events) // len(graph.items), len(graph.users) // 2)
    is_dear = graph.traits.has_order or len(graph.items) > _ITEMS_FOR_MANY_QUERIES
    count = int(
        np.clip(affordable, _FEWEST_DEAR_QUERIES if is_dear else _FEWEST_QUERIES, _MOST_QUERIES)
    )
    found = _after_a_cut(graph, events, count, chance) if is_mostly_timed(events) else None
    held, tasks = found or _within_users(graph, events, count, chance)
    trained = Graph.of(replace(graph.log, events=events[~held]), graph.weighting)
    return Holdout(trained, tasks, found is not None)


def _after_a_cut(
    graph: Graph, events: Events, count: int, chance: np.random.Generator
) -> tuple[Array, list[Task]] | None:
    """Two tasks: all that a user does after the cut, and what they do next at one later moment."""
    cut = np.quantile(events.time[events.time != NO_TIME], 1 - _LATEST_SHARE, method="higher")
    held = events.time >= cut
    active = np.unique(events.user[held])
    known = np.intersect1d(active, events.user[~held])
    if len(known) < _USERS_AFTER_A_CUT or not is_mostly_timed(events[~held]):
        return None
    users, own, _ = _sample(events, known, count, chance)
    later = Task(users, own[own.time < cut], own[own.time >= cut])
    users, own, _ = _sample(events, active, count, chance)
    moment = moment_numbers(own)
    lots = np.where(own.time >= cut, chance.random(len(own)), -1)
    drawn = of_each_user(np.maximum, own, moment * (lots == of_each_user(np.maximum, own, lots)))
    return held, [later, Task(users, own[moment < drawn], own[moment == drawn])]


def _within_users(
    graph: Graph, events: Events, count: int, chance: np.random.Generator
) -> tuple[Array, list[Task]]:
    """Each user's last moment where there is an order, and random pairs.

    Positions are given for the sake of their order, so with those alone there are no random pairs.
    """
    traits = graph.traits
    sizes = np.bincount(events.user)
    users, own, places = _sample(events, np.flatnonzero(sizes > 1), count, chance)
    if not len(users):
        return np.zeros(len(events), bool), []
    wanted = {}
    if traits.has_order:
        moment = moment_numbers(own)
        first, last = (of_each_user(end, own, moment) for end in (np.minimum, np.maximum))
        wanted["last"] = (moment == last) & (first < last)
    if traits.has_times or not traits.has_order:
        pair = run_numbers(own.user, own.item)
        wanted["random"] = chance.random(len(own))[pair] < _RANDOM_SHARE
    aside = np.logical_or.reduce(list(wanted.values()))
    held = np.zeros(len(events), bool)
    held[places[aside]] = True
    asked = own[~aside]
    return held, [Task(users, asked, own[each], name == "last") for name, each in wanted.items()]


def _sample(
    events: Events, users: Array, count: int, chance: np.random.Generator
) -> tuple[Array, Events, Array]:
    """Some of the users, their events with the users numbered from 0, and those events' places."""
    users = np.sort(chance.permutation(users)[:count])
    starts, stops = events.ranges(users)
    places, rows = in_ranges(starts, stops), np.arange(len(users), dtype=np.int32)
    return users, replace(events[places], user=rows.repeat(stops - starts)), places

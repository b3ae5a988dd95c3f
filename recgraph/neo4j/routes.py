"""The ways through a surveyed graph that could be events, and which of them most likely are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .own_names import SAVED_TYPES
from .survey import Link, Survey
from .vocabulary import EVENTS, ITEMS, USERS, credit_of, likely_key, suggests

_MOST_STEPS = 3
# A few nodes with two owners do not stop an order from belonging to its customer.
_NEARLY_ONE = 1.05


class Step(NamedTuple):
    """A link, followed with its arrow or against it."""

    link: Link
    forward: bool

    @property
    def source(self) -> str:
        """The label that it leaves."""
        return self.link.start if self.forward else self.link.end

    @property
    def target(self) -> str:
        """The label that it reaches."""
        return self.link.end if self.forward else self.link.start

    @property
    def fans_out(self) -> bool:
        """Whether a source may have several targets."""
        sources = self.link.starts if self.forward else self.link.ends
        return self.link.count > _NEARLY_ONE * sources

    @property
    def owns(self) -> bool:
        """Whether each target has one source, as an order has one customer."""
        return not Step(self.link, not self.forward).fans_out


@dataclass(frozen=True)
class Route:
    """From a user, through nodes that belong to them such as orders or reviews, to an item."""

    steps: tuple[Step, ...]

    @property
    def user(self) -> str:
        """The label that it starts at."""
        return self.steps[0].source

    @property
    def item(self) -> str:
        """The label that it ends at."""
        return self.steps[-1].target

    @property
    def shape(self) -> tuple[tuple[str, bool], ...]:
        """Its types and directions, which routes to several item labels have in common."""
        return tuple((step.link.type, step.forward) for step in self.steps)

    @property
    def parts(self) -> list[Link | str]:
        """Its links, and the labels between them, in order."""
        return [part for step in self.steps for part in (step.link, step.target)][:-1]

    @property
    def is_credit(self) -> bool:
        """Whether it says who made or sells an item, and not who wanted it."""
        return credit_of(self.steps[-1].link.type) is not None


def steps_from(survey: Survey, label: str) -> list[Step]:
    """Every way out of a label."""
    links = [link for link in survey.links if link.type not in SAVED_TYPES]
    forward = [Step(link, True) for link in links if link.start == label]
    return forward + [Step(link, False) for link in links if link.end == label != link.start]


def routes_in(survey: Survey) -> list[Route]:
    """Every route, the likeliest to be an event first."""

    def extended(steps: tuple[Step, ...]) -> Iterator[Route]:
        yield Route(steps)
        last, passed = steps[-1], {step.source for step in steps}
        is_end = suggests(last.target, USERS) or last.target.lower() in ITEMS.split()
        if len(steps) < _MOST_STEPS and last.owns and not is_end and last.target not in passed:
            for step in steps_from(survey, last.target):
                if step.link != last.link and step.target != last.target:
                    yield from extended((*steps, step))

    firsts = [step for label in survey.labels for step in steps_from(survey, label)]
    routes = [route for step in firsts for route in extended((step,))]
    return sorted(routes, key=lambda route: -_likelihood(survey, route))


def _likelihood(survey: Survey, route: Route) -> float:
    """Evidence from size, shape and names. Each point is worth ten times as many relationships."""
    steps, last = route.steps, route.steps[-1]
    names = [part if isinstance(part, str) else part.type for part in route.parts]
    properties = [survey.properties(part) for part in route.parts]
    is_many_to_many = any(step.fans_out for step in steps) and not last.owns
    evidence = [
        (3, suggests(route.user, USERS)),
        (2, suggests(route.item, ITEMS)),
        (-2, suggests(route.item, USERS) and route.item != route.user),
        (2, any(suggests(name, EVENTS) for name in names)),
        (2, any(likely_key("rating", each) for each in properties)),
        (1, any(likely_key("time", each) for each in properties)),
        (0.5, steps[0].forward),
        (0.5, len(steps) > 1),
        (-4, not is_many_to_many),
        # Two users who meet at a node are no event of each other's. That node is the item.
        (-3, len(steps) > 1 and route.item == route.user and last.fans_out),
        (-5, route.is_credit),
    ]
    size = math.log10(last.link.count) + 0.1 * math.log10(1 + survey.labels[route.user])
    return size + sum(points for points, holds in evidence if holds)

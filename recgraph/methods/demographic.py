"""What people like the user like."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from ..errors import UsageError
from ..graph.attributes import incidence
from ..graph.bipartite import Graph
from ..graph.filters import attribute_name, matching
from ..graph.strings import Strings
from ..kernels.product import Product
from ..ranking.query import Queries, Scores
from ..support.arrays import (
    Array,
    Sparse,
    column,
    inverse,
    one_each,
    one_row,
    row,
    scaled,
)
from .content import Content
from .shared.base import Contributions, Method, Model, Reason
from .shared.parameters import Span, parameter

GROUP_LIKED = Reason("because {detail}")


@dataclass(frozen=True, kw_only=True)
class Demographic(Method):
    """What users of the same age, occupation or other attributes liked.

    Each value of a user attribute makes a group, and a number is cut into `bins` of equal size.
    The score sums, over the user's groups, the group's likes of the item over (its members with
    likes + shrink), as in Krulwich, "Lifestyle Finder", 1997.

    The fit costs a pass over the edges for each attribute. No users are compared.

    >>> demo.recommend(new_user=True, profile={"age": 50}, n=1)[0].title
    'The Godfather (1972)'
    """

    name = "demographic"

    bins: int = parameter(9, "how many groups a number is cut into", low=1, search=Span(2, 12))
    shrink: float = parameter(1.2, "trusts a small group less", search=Span(1, 300, log=True))

    def fit(self, graph: Graph) -> Model:
        members, labels = incidence(self._memberships(graph), len(graph.users))
        sizes = (graph.user_degree > 0) @ members
        likes = (members.T.tocsr() @ graph.likes).tocsr()
        rates = scaled(likes, inverse(sizes + self.shrink) * (sizes > 1))
        return DemographicModel(graph, members, Strings.of(labels), sizes, rates)

    def for_users(self) -> Method:
        return Content()

    def _memberships(self, graph: Graph) -> Iterator[tuple[int, str]]:
        """(user, "attribute, a tab, and the value or the range")."""
        for name in graph.users.attribute_names:
            facet = graph.users.facet(name)
            labels = {value: str(value) for value in facet}
            numbers = sorted(filter(_is_number, facet))
            if len(numbers) > self.bins:
                sizes = np.array([len(facet[number]) for number in numbers])
                bins = (sizes.cumsum() - sizes / 2) * self.bins // sizes.sum()
                for each in np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(bins)) + 1):
                    span = f"{numbers[each[0]]:g} to {numbers[each[-1]]:g}"
                    labels |= {numbers[place]: span for place in each}
            for value, users in facet.items():
                yield from ((user, f"{name}\t{labels[value]}") for user in users.tolist())


@dataclass(frozen=True, eq=False)
class DemographicModel(Model):
    graph: Graph
    members: Sparse
    labels: Strings
    sizes: Array
    rates: Sparse

    def score(self, queries: Queries) -> Scores:
        return Product(self._groups(queries), self.rates)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        groups, weights = row(self._groups(query), 0)
        fans = self.members[row(self.graph.liked_by, item)[0]][:, groups].sum(axis=0)
        words = [
            f"{count:.0f} of {size:.0f} people with {' '.join(label.split())} liked it"
            for count, size, label in zip(
                fans, self.sizes[groups], self.labels.take(groups), strict=True
            )
        ]
        return [
            Contributions(GROUP_LIKED, groups, weights * column(self.rates, groups, item), words)
        ]

    def _groups(self, queries: Queries) -> Sparse:
        if not queries.profile.attributes:
            return one_each(queries.users, len(self.graph.users)) @ self.members
        groups = [self._group(*pair) for pair in queries.profile.attributes]
        return one_row(dict.fromkeys(groups, 1.0), len(self.labels))

    def _group(self, name: str, value: str) -> int:
        """The group of a user who has this value or, of a number, the nearest one."""
        users = self.graph.users
        name = attribute_name(users, name)
        if numbers := sorted(filter(_is_number, users.facet(name))):
            try:
                value = str(min(numbers, key=lambda each: abs(each - float(value))))
            except ValueError:
                raise UsageError(f"{name} is a number, and {value!r} is not.") from None
        own = row(self.members, int(matching(users, name, "=", value).argmax()))[0]
        labels: dict[int, str] = {group: self.labels[group].casefold() for group in own.tolist()}
        named = [group for group in labels if labels[group].startswith(f"{name}\t".casefold())]
        return max(named, key=lambda group: labels[group].endswith(f"\t{value}".casefold()))


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)

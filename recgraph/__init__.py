"""A recommender that traverses a user-item graph, in Neo4j or in a local file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError, RecgraphError, StoreBusyError, UnknownIdError, UsageError
    from .methods.content import Content
    from .methods.demographic import Demographic
    from .methods.ease import Ease
    from .methods.factors import Factors
    from .methods.filtered_walk import FilteredWalk
    from .methods.hybrid import Hybrid
    from .methods.interests import Interests
    from .methods.item_cf import ItemCF
    from .methods.paths import LowDegree, PathCount, Paths, ShortPath
    from .methods.personal_rank import PersonalRank
    from .methods.popular import Popular
    from .methods.random import Random
    from .methods.ratings.baseline import Baseline
    from .methods.ratings.biased_factors import BiasedFactors
    from .methods.ratings.knn import ItemKNN, UserKNN
    from .methods.social import Friends, Links
    from .methods.user_cf import UserCF
    from .recommender import Recommender
    from .rows import Rows

__all__ = [
    "Baseline",
    "BiasedFactors",
    "Content",
    "Demographic",
    "Ease",
    "Factors",
    "FilteredWalk",
    "Friends",
    "Hybrid",
    "InputError",
    "Interests",
    "ItemCF",
    "ItemKNN",
    "Links",
    "LowDegree",
    "PathCount",
    "Paths",
    "PersonalRank",
    "Popular",
    "Random",
    "RecgraphError",
    "Recommender",
    "Rows",
    "ShortPath",
    "StoreBusyError",
    "UnknownIdError",
    "UsageError",
    "UserCF",
    "UserKNN",
]

_HOMES = {
    "RecgraphError": "errors",
    "UsageError": "errors",
    "InputError": "errors",
    "StoreBusyError": "errors",
    "UnknownIdError": "errors",
    "Recommender": "recommender",
    "Rows": "rows",
}


def __getattr__(name: str) -> Any:
    # Names are imported on first use, so that `recgraph --help` does not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'recgraph' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'methods')}", __name__), name)

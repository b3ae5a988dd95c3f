"""The registry of methods."""

from .content import Content
from .demographic import Demographic
from .ease import Ease
from .factors import Factors
from .filtered_walk import FilteredWalk
from .hybrid import Hybrid
from .interests import Interests
from .item_cf import ItemCF
from .parameters import Parameterized
from .paths import LowDegree, PathCount, Paths, ShortPath
from .personal_rank import PersonalRank
from .popular import Popular
from .random import Random
from .ratings.baseline import Baseline
from .ratings.biased_factors import BiasedFactors
from .ratings.knn import ItemKNN, UserKNN
from .social import Friends, Links
from .specs import REGISTRY, parse_spec, ranking_method, rating_method, saved_spec
from .user_cf import UserCF

__all__ = ["REGISTRY", "parse_spec", "ranking_method", "rating_method", "saved_spec"]

_ALL: tuple[type[Parameterized], ...] = (
    *(PersonalRank, Paths, PathCount, ShortPath, LowDegree, FilteredWalk, UserCF, ItemCF),
    *(Ease, Factors, Hybrid, Content, Interests, Demographic, Friends, Links, Popular, Random),
    *(Baseline, UserKNN, ItemKNN, BiasedFactors),
)
REGISTRY.update({kind.name: kind for kind in _ALL})
DEFAULT_METHOD = "personal-rank:alpha=0.5,beta=0.5"
DEFAULT_PREDICTOR = "item-knn"

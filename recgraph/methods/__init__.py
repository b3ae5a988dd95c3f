"""The registry of methods. A line here gives a method its SPEC and its place in `recgraph`."""

# isort: off
# `recgraph methods` lists them in this order.
from .personal_rank import PersonalRank as PersonalRank
from .paths import Paths as Paths
from .path_count import PathCount as PathCount
from .short_path import ShortPath as ShortPath
from .low_degree import LowDegree as LowDegree
from .filtered_walk import FilteredWalk as FilteredWalk
from .user_cf import UserCF as UserCF
from .item_cf import ItemCF as ItemCF
from .together import Together as Together
from .ease import Ease as Ease
from .factors import Factors as Factors
from .hybrid import Hybrid as Hybrid
from .content import Content as Content
from .interests import Interests as Interests
from .demographic import Demographic as Demographic
from .friends import Friends as Friends
from .links import Links as Links
from .popular import Popular as Popular
from .random import Random as Random
from .ratings.baseline import Baseline as Baseline
from .ratings.user_knn import UserKNN as UserKNN
from .ratings.item_knn import ItemKNN as ItemKNN
from .ratings.biased_factors import BiasedFactors as BiasedFactors

# isort: on
from .specs import REGISTRY as REGISTRY
from .specs import parse_spec as parse_spec
from .specs import ranking_method as ranking_method
from .specs import rating_method as rating_method
from .specs import register

register(globals().values())
DEFAULT_METHOD = "personal-rank:alpha=0.5,beta=0.5"
DEFAULT_PREDICTOR = "item-knn"

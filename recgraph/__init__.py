"""A recommender that traverses a user-item graph, in Neo4j or in a local file."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import InputError as InputError
from .errors import RecgraphError as RecgraphError
from .errors import StoreBusyError as StoreBusyError
from .errors import UnknownIdError as UnknownIdError
from .errors import UsageError as UsageError

if TYPE_CHECKING:
    from .data.matrix import Matrix as Matrix
    from .graph.bipartite import Graph as Graph
    from .methods import *  # noqa: F403
    from .methods.shared.base import Contributions as Contributions
    from .methods.shared.base import Method as Method
    from .methods.shared.base import Model as Model
    from .methods.shared.base import Predictor as Predictor
    from .methods.shared.base import RatingModel as RatingModel
    from .methods.shared.base import Reason as Reason
    from .methods.shared.parameters import Span as Span
    from .methods.shared.parameters import parameter as parameter
    from .methods.with_trend import WithTrend as WithTrend
    from .ranking.query import Queries as Queries
    from .recommender import Recommender as Recommender
    from .rows import Rows as Rows
else:
    # These are imported on first use, so that `recgraph --help` does not wait for numpy.
    _MODULES = {
        "Contributions": "methods.shared.base",
        "Graph": "graph.bipartite",
        "Matrix": "data.matrix",
        "Method": "methods.shared.base",
        "Model": "methods.shared.base",
        "Predictor": "methods.shared.base",
        "Queries": "ranking.query",
        "RatingModel": "methods.shared.base",
        "Reason": "methods.shared.base",
        "Recommender": "recommender",
        "Rows": "rows",
        "Span": "methods.shared.parameters",
        "WithTrend": "methods.with_trend",
        "parameter": "methods.shared.parameters",
    }

    def _methods() -> dict[str, type]:
        registry = import_module(".methods", __name__).REGISTRY
        return {kind.__name__: kind for kind in registry.values()}

    def __dir__() -> list[str]:
        errors = [name for name in globals() if name.endswith("Error")]
        return sorted([*errors, *_MODULES, *_methods()])

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return getattr(import_module(f".{_MODULES[name]}", __name__), name)
        if name == "__all__":
            return __dir__()
        if name[:1].isupper() and name in _methods():
            return _methods()[name]
        raise AttributeError(f"module 'recgraph' has no attribute {name!r}")

"""`recgraph serve`: a `Recommender` behind HTTP. It needs the `serve` extra."""

from ..errors import require

for _module in ("starlette", "uvicorn", "orjson", "prometheus_client"):
    require(_module, "serve")

from .running import Server  # noqa: E402

__all__ = ["Server"]

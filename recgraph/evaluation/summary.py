"""The short table that the command line shows first."""

from ..rows import Row, Rows

_NAMES = {"ndcg": "NDCG@{n}", "recall": "recall", "rmse": "RMSE", "mae": "MAE"}


def summary(rows: Rows, n: int) -> Rows:
    """The main figures of each method, each with half the width of its 95% interval."""
    records = []
    for row in rows:
        record = {"method": f"{row.method} (default)" if row.default else row.method}
        record |= {name.format(n=n): _with_interval(row, key) for key, name in _NAMES.items()}
        coverage = getattr(row, "coverage", None)
        records.append(record | {"coverage": None if coverage is None else f"{coverage:6.1%}"})
    return Rows.of(records, rows.notices)


def _with_interval(row: Row, key: str) -> str | None:
    value, high = getattr(row, key, None), getattr(row, f"{key}_high", None)
    if value is None:
        return None
    return f"{value:.4f}" if high is None else f"{value:.4f} ± {high - value:.4f}"

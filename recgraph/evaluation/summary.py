"""The short tables that the command line shows first."""

from ..rows import Row, Rows

_NAMES = {"ndcg": "NDCG@{n}", "recall": "recall", "rmse": "RMSE", "mae": "MAE"}
_SPEC = 40  # characters


def summary(rows: Rows, n: int) -> Rows:
    """The main figures of each method, each with half the width of its 95% interval."""
    records = []
    for row in rows:
        record = {"method": _marked(row, row.method), **_figures(row, n)}
        coverage = getattr(row, "coverage", None)
        records.append(record | {"coverage": None if coverage is None else f"{coverage:6.1%}"})
    return Rows.of(records, rows.notices)


def tuning_summary(rows: Rows, n: int) -> Rows:
    """The same for `tune`, whose SPECs are long. Its notices have the winner's in full."""
    records = []
    for row in rows:
        spec = row.method if len(row.method) <= _SPEC else f"{row.method[: _SPEC - 1]}…"
        searched = {name: row[name] for name in ("weighting", "validation", "trials")}
        figures = {name: text for name, text in _figures(row, n).items() if name != "recall"}
        records.append({"method": _marked(row, spec), **searched, **figures})
    return Rows.of(records, rows.notices)


def _marked(row: Row, label: str) -> str:
    return f"{label} (default)" if row.default else label


def _figures(row: Row, n: int) -> dict[str, str | None]:
    return {name.format(n=n): _with_interval(row, key) for key, name in _NAMES.items()}


def _with_interval(row: Row, key: str) -> str | None:
    value, high = getattr(row, key, None), getattr(row, f"{key}_high", None)
    if value is None:
        return None
    return f"{value:.4f}" if high is None else f"{value:.4f} ± {high - value:.4f}"

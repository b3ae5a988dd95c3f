"""What the server says of a statement besides its rows: warnings, changes and the plan."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..rows import Rows

if TYPE_CHECKING:
    from neo4j import ResultSummary


def warnings_in(summary: "ResultSummary") -> list[str]:
    """Such as of a label, a type or a property that the graph does not have."""
    statuses = (each for each in summary.gql_status_objects if each.is_notification)
    said = (each.status_description.removeprefix("warn: ") for each in statuses)
    return [f"Neo4j warns: {words}" for words in dict.fromkeys(said)]


def changes_in(summary: "ResultSummary") -> list[str]:
    """A notice of what a statement changed, if it changed anything."""
    changed = (
        f"{count:,} {name.replace('_', ' ')}"
        for name, count in vars(summary.counters).items()
        if count and not name.startswith("_")
    )
    return [", ".join(changed) + "."] if summary.counters.contains_updates else []


def plan_in(summary: "ResultSummary") -> Rows | None:
    """The plan of an EXPLAIN or a PROFILE, a row an operator, in the order in which they run."""
    plan = summary.profile or summary.plan
    return Rows.of(_operators(plan)) if plan else None


def _operators(plan: Mapping[str, Any]) -> Iterator[dict[str, object]]:
    for child in plan.get("children", ()):
        yield from _operators(child)
    about = plan["args"]
    row = {
        "step": about.get("Id"),
        "operator": plan["operatorType"].partition("@")[0],
        "details": about.get("Details"),
        "inputs": ", ".join(str(child["args"].get("Id")) for child in plan.get("children", ())),
        "estimated_rows": round(about.get("EstimatedRows", 0)),
    }
    yield row | ({"rows": plan["rows"], "db_hits": plan["dbHits"]} if "dbHits" in plan else {})

"""Applying a description and the options to a table, and settling the roles of its columns."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import UsageError, option, unknown
from . import reshape
from .advice import lacking_roles
from .headerless import roles_by_values
from .names import is_usual, suggests
from .roles import ROLES, guess_holds, role_named, roles_by_name
from .table import Table


def share_out(columns: Mapping[str, str | int], tables: list[Table]) -> None:
    """Give each table the columns of the options that are for it.

    `FILE:ROLE` is for that file. Among several tables, a name is for those that have it, and a
    number for those that do not describe users or items.
    """
    sides = [t for t in tables if columns and len(tables) > 1 and _describes_nodes(t)]
    for key, column in columns.items():
        file, _, role = key.rpartition(":")
        if file:
            chosen = [t for t in tables if any(file in (p.name, p.label) for p in t.parts)]
            if not chosen:
                raise UsageError(unknown("file", file, (t.parts[0].name for t in tables)))
        elif str(column).isdigit() or column in ("none", "basket"):
            chosen = [table for table in tables if table not in sides]
        else:
            chosen = [table for table in tables if table.has(column)]
        for table in chosen or tables:
            table.spec = replace(table.spec, columns=table.spec.columns | {role: column})


def _describes_nodes(table: Table) -> bool:
    holds = table.spec.holds or (guess_holds(table) if table.raw.has_header else None)
    return holds in ("items", "users", "lookup")


def suited_columns(table: Table) -> dict[str, str | int]:
    """Its columns, less those of the options that only a table of events beside it could use."""
    holds = str(table.holds)
    return {
        role: column
        for role, column in table.spec.columns.items()
        if role_named(role, holds) or not role_named(role, "events") or not table.parts[0].is_found
    }


def prepare(table: Table) -> None:
    """Make the rows and the columns that the description asks for."""
    spec = table.spec
    if spec.user is not None and spec.holds in (None, "events"):
        if "user" in spec.columns or any(is_usual(name, "user") for name in table.raw.names):
            raise UsageError(
                f"{option('user')} is for a table with no users, unlike {table.label}."
            )
        reshape.add_constant(table, "user", spec.user)
        table.spec = replace(spec, columns=spec.columns | {"user": len(table.raw.names)})
    position = table.find(spec.columns["items"]) if "items" in spec.columns else None
    if position is not None and reshape.expand(table, position):
        places: dict[str, str | int] = {"item": position + 1, "position": len(table.raw.names)}
        if "basket" in spec.columns or any(suggests(n, "basket") for n in table.raw.names):
            places["position"] = "none"  # The items of an order have no order.
        table.spec = replace(table.spec, columns=places | table.spec.columns)
    reshape.fill_gaps(table)


def assign_roles(table: Table, needs_all: bool = True) -> None:
    """Settle a table's roles, or say which are lacking."""
    holds = str(table.holds)
    table.roles = roles = (roles_by_name if table.raw.has_header else roles_by_values)(table, holds)
    if table.raw.layout == "matrix" and not table.spec.columns.keys() & {"rating", "count"}:
        cells = table.columns[2]
        is_count = cells.is_within(1, 1) or cells.is_tallies or not cells.is_within(-100, 100)
        roles["count" if is_count and cells.numbers else "rating"] = 2
    lacking = [role for role in ROLES[holds][0] if role not in roles]
    if "basket" in roles and "user" in lacking:  # Every basket is a guest's.
        lacking.remove("user")
    if table.spec.columns.get("position") == "basket":
        if "basket" in roles:
            roles["position"] = roles["basket"]
        else:
            lacking.append("basket")
    if lacking and needs_all:
        raise lacking_roles(table, lacking)

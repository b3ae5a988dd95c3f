"""The tables of a load as a whole: what each holds, how they join, and which to leave out."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from ..data.metadata import Scale
from ..errors import InputError, UsageError, option, unknown
from . import questions, reshape
from .advice import lacking_roles
from .convert import Converter
from .description import bundled
from .headerless import roles_by_values
from .joins import find_lookups, join_lookups
from .keys import KnownIds
from .names import is_usual, suggests
from .refusal import QuestionError
from .roles import ROLES, guess_holds, has_sure_item, role_named, roles_by_name
from .sources import Part
from .staging import Staging
from .table import Table, Tally


@dataclass
class Plan:
    """Stages tables. Without `may_ask`, a reading that is merely doubtful is taken as it is."""

    staging: Staging
    tables: list[Table]
    #: The files of a folder that could not be read as tables.
    unreadable: list[tuple[Part, InputError]]
    scale: Scale | None
    may_ask: bool
    tallies: list[Tally] = field(default_factory=list)
    joined: list[Table] = field(default_factory=list)
    #: The label of each file that is not loaded, and why not.
    left_out: dict[str, str] = field(default_factory=dict)

    def run(self, columns: Mapping[str, str | int]) -> None:
        """Stage the events, and then the tables that can be judged against them."""
        _share_out(columns, self.tables)
        for table in self.tables:
            with self._about(table):
                _prepare(table)
                table.holds = table.spec.holds or self._guess(table)
        if len(self.tables) > 1:
            find_lookups(self.tables)
            self._drop_other_versions()
        if not any(table.holds == "events" for table in self.tables):
            self._insist_on_events()
        known = KnownIds(self.staging)
        for table in self.tables:
            if table.holds in ("events", "friends", "links"):
                with self._about(table):
                    self._stage_pairs(table)
                known.events += [table] if table.holds == "events" else []
        for table in self.tables:
            if table.holds in (None, "items", "users"):
                with self._about(table):
                    self._stage_side(table, known)
        for table in self.tables:
            if table.holds == "unused":
                self.left_out.setdefault(table.label, "")
            elif table.holds == "lookup" and table not in self.joined:
                self.left_out[table.label] = "has broken rows" if table.raw.broken else ""
        self.left_out |= {part.label: "is no table of events" for part, _ in self.unreadable}

    @contextmanager
    def _about(self, table: Table | Part) -> Iterator[None]:
        """Among several tables, make a question's remedies apply to this one alone."""
        part = table if isinstance(table, Part) else table.parts[0]
        self.staging.label = table.label
        try:
            yield
        except QuestionError as question:
            if len(self.tables) + len(self.unreadable) == 1:
                raise
            raise question.about_file(part.name, part.path) from None

    def _guess(self, table: Table) -> str | None:
        others = [each for each in self.tables if each is not table]
        if table.parts[0].is_found and others and "submission" in table.subject:
            return "unused"
        if table.raw.layout:
            return "events"
        if table.raw.has_header:
            holds = guess_holds(table)
            # Beside real items, the `Location` of an order or a user is not one.
            is_outdone = not has_sure_item(table) and any(map(has_sure_item, others))
            return None if holds == "events" and is_outdone and _is_one_a_row(table) else holds
        headed = [each for each in others if each.raw.has_header and guess_holds(each) == "events"]
        width = len(table.raw.names)
        is_odd_one = headed and all(
            (len(each.raw.names), each.raw.separator) != (width, table.raw.separator)
            for each in headed
        )
        is_side = any(is_usual(table.subject, role) for role in ("user", "item"))
        is_side = is_side and table.columns[0].is_unique
        if others and not table.spec.columns and (is_side or width < 2):
            return None
        return None if is_odd_one and table.parts[0].is_found else "events"

    def _insist_on_events(self) -> None:
        """With no events in sight, the largest file that has no role must be meant for them."""
        unknowns = [table for table in self.tables if table.holds is None]
        sizes = [_size(table.parts[0]) for table in unknowns]
        for part, error in self.unreadable:
            is_note = PurePath(part.name).suffix in (".txt", ".json") and self.tables
            if not is_note and _size(part) >= max(sizes, default=0):
                with self._about(part):
                    raise error
        if unknowns:
            unknowns[sizes.index(max(sizes))].holds = "events"

    def _drop_other_versions(self) -> None:
        """Of two files whose histories have the very same lengths, keep the one that says more."""
        found = [t for t in self.tables if t.holds == "events" and t.parts[0].is_found]
        found = [t for t in found if t.raw.has_header and not t.raw.has_parts]
        for table in found:
            names = set(table.raw.names)
            for other in (each for each in found if names < set(each.raw.names)):
                if (lengths := _history_lengths(table)) and lengths == _history_lengths(other):
                    table.holds = "unused"
                    self.left_out[table.label] = f"is another version of {other.label}"

    def _stage_pairs(self, table: Table) -> None:
        if table.holds == "events":
            self._join(table)
        _assign(table)
        if table.holds == "events":
            is_trusted = _is_published(table)
            if not is_trusted:
                questions.find_nobody(table, self.may_ask)
                reshape.join_clock(table)
            reshape.replace_values(table)
            if self.may_ask and not is_trusted:
                questions.check_ids(table)
                questions.check_unused(table)
                if not self.scale:
                    questions.check_ratings(table)
        else:
            reshape.replace_values(table)
        self.tallies.append(Converter(self.staging, table, self.scale).run())

    def _stage_side(self, table: Table, known: KnownIds) -> None:
        """Stage a table of items or users, or leave out one that is neither."""
        is_guess, is_found = not table.spec.holds, table.parts[0].is_found
        if is_guess and known.events:
            side = known.side_of(table)
            role = (table.holds or "")[:-1]
            is_named = role and any(known.is_named_for(table, role, c) for c in table.columns)
            is_only_one = sum(each.holds == table.holds for each in self.tables) == 1
            table.holds = side or (table.holds if is_named or is_only_one or not is_found else None)
        elif is_guess and table.holds == "items" and is_usual(table.subject, "user"):
            table.holds = "users"
        if table.holds is None and is_found:
            self.left_out[table.label] = ""
            table.holds = "unused"
            return
        if table.holds is None:
            table.holds = "events"
            self._stage_pairs(table)
            return
        role, is_wary = table.holds[:-1], not _is_published(table)
        table.must_be_unique = is_guess and (not known.events or _may_be_events(table))
        table.spec = replace(table.spec, columns=_suited(table))
        _assign(table, needs_all=False)
        is_given = table.spec.columns.keys() & {role, "id"}
        if not is_given and (key := known.best_key(table, role, is_wary)) is not None:
            table.roles = {role: key} | {r: n for r, n in table.roles.items() if r != role}
        if role not in table.roles:
            raise lacking_roles(table, [role])
        if self.may_ask and is_wary:
            known.check_meets(table, role)
        self._join(table)
        self.tallies.append(Converter(self.staging, table, self.scale).run())

    def _join(self, table: Table) -> None:
        used = join_lookups(table, [each for each in self.tables if each.holds == "lookup"])
        self.joined += [each for each in used if each not in self.joined]


def _share_out(columns: Mapping[str, str | int], tables: list[Table]) -> None:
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


def _suited(table: Table) -> dict[str, str | int]:
    """Its columns, less those of the options that only a table of events beside it could use."""
    holds = str(table.holds)
    return {
        role: column
        for role, column in table.spec.columns.items()
        if role_named(role, holds) or not role_named(role, "events") or not table.parts[0].is_found
    }


def _prepare(table: Table) -> None:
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


def _assign(table: Table, needs_all: bool = True) -> None:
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


def _is_published(table: Table) -> bool:
    """Whether it is a file of a shipped dataset, whose values need no judging."""
    if table.is_recognized or not (table.description.name or table.description.recognize):
        return False
    return any(table.description is each for each in bundled().values())


def _is_one_a_row(table: Table) -> bool:
    """Whether a table has one row for each user or each order."""
    keys = [c for c in table.columns if any(suggests(c.name, r) for r in ("user", "basket"))]
    return any(column.is_unique for column in keys)


def _may_be_events(table: Table) -> bool:
    return any(is_usual(name, role) for name in table.raw.names for role in ("rating", "time"))


def _history_lengths(table: Table) -> list[tuple[int, int]]:
    """How many users have each number of rows, if there are enough to tell one log from another."""
    users = [n for n, name in enumerate(table.raw.names) if is_usual(name, "user")]
    if not users:
        return []
    lengths = table.connection.execute(
        f"""SELECT length, count(*) FROM (
            SELECT count(*) AS length FROM {table.raw.table} GROUP BY c{users[0]})
        GROUP BY 1 ORDER BY 1"""
    ).fetchall()
    return lengths if len(lengths) >= 5 else []


def _size(part: Part) -> int:
    return part.content.stat().st_size if isinstance(part.content, Path) else 0

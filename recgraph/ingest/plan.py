"""The tables of a load as a whole: what each holds, how they join, and which to leave out."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from ..data.metadata import Scale
from ..errors import InputError
from . import questions, reshape
from .advice import lacking_roles
from .convert import Converter
from .description import shipped
from .joins import find_lookups, join_lookups
from .keys import KnownIds
from .names import is_usual, is_verdict, squeezed, suggests, words
from .refusal import EmptyFileError, QuestionError
from .roles import guess_holds, has_sure_item
from .settling import assign_roles, prepare, share_out, suited_columns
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
        share_out(columns, self.tables)
        for table in self.tables:
            with self._about(table):
                prepare(table)
                table.holds = table.spec.holds or self._guess(table)
        if len(self.tables) > 1:
            find_lookups(self.tables)
            self._drop_other_versions()
            self._drop_what_nobody_did()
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
        suffixes = [PurePath(part.name).suffix for table in known.events for part in table.parts]
        for part, error in self.unreadable:
            is_empty = isinstance(error, EmptyFileError)
            # One of a series of files is data, however broken.
            if suffixes.count(PurePath(part.name).suffix) > 1 and not is_empty:
                with self._about(part):
                    raise error
            self.left_out[part.label] = "is empty" if is_empty else "could not be read as a table"

    @contextmanager
    def _about(self, table: Table | Part) -> Iterator[None]:
        """Among several tables, make a question's remedies apply to this one alone."""
        part = table if isinstance(table, Part) else table.parts[0]
        self.staging.label = table.label
        try:
            yield
        except QuestionError as question:
            is_one_file = isinstance(table, Part) or len(table.parts) == 1
            is_only_table = len(self.tables) + len(self.unreadable) == 1
            needs_loader = any("loader" in remedy.options for remedy in question.remedies)
            if is_only_table and not (part.is_found and needs_loader):
                raise
            raise question.about_file(part.name, part.path if is_one_file else None) from None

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

    def _drop_what_nobody_did(self) -> None:
        """Beside real events, leave out a model's output and the pairs that it is to rate."""
        events = [table for table in self.tables if table.holds == "events"]
        real = [table for table in events if not _is_model_output(table)]
        for table in events:
            if table.spec.holds or not table.parts[0].is_found:
                continue
            if real and table not in real:
                table.holds, self.left_out[table.label] = "unused", "looks like a model's output"
            elif _is_unrated_test(table) and (rated := next(filter(_is_rated, real), None)):
                table.holds = "unused"
                self.left_out[table.label] = f"lacks the ratings that {rated.label} has"

    def _stage_pairs(self, table: Table) -> None:
        if table.holds == "events":
            self._join(table)
        assign_roles(table)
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
        table.spec = replace(table.spec, columns=suited_columns(table))
        assign_roles(table, needs_all=False)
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


def _is_published(table: Table) -> bool:
    """Whether it is a file of a shipped dataset, whose values need no judging."""
    if table.is_recognized or not (table.description.name or table.description.recognize):
        return False
    return any(table.description is each for each in shipped(by_content=False).values())


def _is_one_a_row(table: Table) -> bool:
    """Whether a table has one row for each user or each order."""
    keys = [c for c in table.columns if any(suggests(c.name, r) for r in ("user", "basket"))]
    return any(column.is_unique for column in keys)


def _is_model_output(table: Table) -> bool:
    keys = set(map(squeezed, table.raw.names))
    is_named = bool({"recommendation", "rec", "prediction"} & set(table.subject.split()))
    return keys >= {"rank", "score"} or (is_named and bool(keys & {"rank", "score", "prediction"}))


def _is_unrated_test(table: Table) -> bool:
    return all("test" in words(part.name).split() for part in table.parts) and not _is_rated(table)


def _is_rated(table: Table) -> bool:
    if not table.raw.has_header:
        return any(column.is_stars for column in table.columns[2:3])
    named = (c for c in table.columns if suggests(c.name, "rating") or is_verdict(c.name))
    return any(column.numbers or column.is_verdicts for column in named)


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

"""An account of how a load was read: what became what, and which rows were bad."""

from ..errors import option
from .refusal import QuestionError, Remedy
from .table import Table, Tally

_NAMED = 8


def notices(tallies: list[Tally], joined: list[Table], left_out: dict[str, str]) -> list[str]:
    """What became what. Files that were read alike share a line."""
    readings: dict[tuple[str, str], list[Tally]] = {}
    found = [tally.table.description.credit or "" for tally in tallies]
    for tally in tallies:
        if not tally.table.description.name or not tally.table.description.credit:
            readings.setdefault(_reading(tally), []).append(tally)
    for (before, after), alike in readings.items():
        labels = [part.label for tally in alike for part in tally.table.parts]
        label = (
            f"{len(labels):,} files, {labels[0]} to {labels[-1]}"
            if labels[2:]
            else " and ".join(labels)
        )
        found.append(f"{before}{label}{after}")
    own = [each for table in (*(t.table for t in tallies), *joined) for each in table.raw.notices]
    found += own[:_NAMED]
    if len(own) > _NAMED:
        found.append(f"There are {len(own) - _NAMED:,} more such notes.")
    if any(_lacks_user(tally) for tally in tallies):
        found.append(
            "No column looks like the user, so each basket is a guest's. If one holds the users, "
            f"load again with {option('columns', {'user': 'NAME'})} and {option('replace', True)}."
        )
    if bad := [tally for tally in tallies if tally.skipped]:
        skipped, rows = sum(t.skipped for t in bad), sum(t.rows for t in tallies)
        found.append(f"Skipped {skipped:,} of {rows:,} rows. {bad[0].first_problem}")
    if left_out:
        named = [f"{label} (it {why})" if why else label for label, why in left_out.items()]
        more = f" and {len(named) - _NAMED:,} more" if len(named) > _NAMED else ""
        found.append(f"Left out: {', '.join(named[:_NAMED])}{more}.")
    return list(filter(None, found))


def check_bad_rows(tallies: list[Tally]) -> None:
    """Refuse a load that has bad rows, with their number in all its files."""
    bad = [tally for tally in tallies if tally.skipped]
    if not bad:
        return
    skipped, remedies = sum(tally.skipped for tally in bad), list(bad[0].remedies)
    if skipped < sum(tally.rows for tally in tallies):
        others = f"the {skipped:,} bad rows" if skipped > 1 else "that row"
        remedies.append(Remedy(f"To load all but {others}", {"skip_bad_rows": True}))
    question = QuestionError(f"{bad[0].first_problem} Nothing was written.", *remedies)
    raise question.about_file(bad[0].table.parts[0].name, None) if tallies[1:] else question


def _reading(tally: Tally) -> tuple[str, str]:
    """What a notice says before a file's name, and after it."""
    table = tally.table
    columns = ", ".join(f"{role}={name}" for role, name in tally.columns.items())
    more = f" and {len(tally.unused) - _NAMED:,} more" if len(tally.unused) > _NAMED else ""
    unused = f" Not used: {', '.join(tally.unused[:_NAMED])}{more}." if tally.unused else ""
    if not table.raw.has_header:
        return "", f" has no header, so assumed {columns}.{unused}"
    form = f"as {table.description.title}" if table.is_recognized else table.raw.form
    if table.raw.layout:
        cells = "".join(f": each cell is a {role}" for role, n in table.roles.items() if n == 2)
        return f"Read {tally.holds} from ", f", {form}{cells}."
    return f"Read {tally.holds} from ", f", {form}: {columns}.{unused}"


def _lacks_user(tally: Tally) -> bool:
    table = tally.table
    is_meant = table.raw.layout or table.description.credit or "user" in table.spec.columns
    return tally.holds == "events" and "user" not in table.roles and not is_meant

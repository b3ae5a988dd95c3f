"""Writing a whole Dataset to files that `load` reads back with no options."""

from pathlib import Path

from ...data.schema import Dataset
from ...errors import RecgraphError, UsageError, option, unknown
from ...rows import Rows
from ...support.files import replacing
from .bundle import manifest_of, write_bundle
from .for_people import for_people
from .neo4j_admin import admin_command, for_neo4j_admin

FORMS = ("csv", "parquet", "graphml", "neo4j")


def export(dataset: Dataset, dest: Path, form: str | None) -> Rows:
    """A row for each file written. `dest` is a folder unless it ends in a form's suffix."""
    suffix = dest.suffix.lower()[1:]
    is_file = suffix in FORMS[:3]
    form = form or (suffix if is_file else "csv")
    if form not in FORMS:
        raise UsageError(unknown("form", form, FORMS))
    if (form != suffix and (is_file or form == "graphml")) or (
        suffix and not is_file and not dest.is_dir()
    ):
        raise UsageError(
            f"Export to FILE.csv, FILE.parquet or FILE.graphml, or to a folder with {option('to')} "
            "csv, parquet or neo4j. To copy a store, load it into another."
        )
    if not dest.parent.is_dir():
        raise RecgraphError(f"Cannot write {dest}: its folder does not exist.")
    if form == "graphml":
        from ...stores.graphml_format import write_graphml

        with replacing(dest) as draft:
            write_graphml(dataset, draft)
        return Rows.of([{"file": str(dest), "rows": len(dataset.events)}])
    parts = for_neo4j_admin(dataset) if form == "neo4j" else for_people(dataset, form == "csv")
    ending = "parquet" if form == "parquet" else "csv"
    if is_file:
        paths = {name: dest.with_suffix(f".{name}.{ending}") for name in parts} | {"events": dest}
    else:
        paths = {name: dest / f"{name}.{ending}" for name in parts}
    manifest = manifest_of(dest, is_file)
    write_bundle(parts, paths, manifest, dataset.metadata, named=dest)
    records = [{"file": str(paths[name]), "rows": len(part.table)} for name, part in parts.items()]
    notices = [
        f"{manifest} ties the files together, so that `recgraph load {dest}` reads them all."
    ]
    if form == "neo4j":
        notices.append(f"In {dest}, with Neo4j stopped, run:\n  {admin_command(parts)}")
    return Rows.of(records, notices)

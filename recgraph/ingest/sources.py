"""From what the user names to the files to read, each with its description."""

import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath
from typing import NamedTuple

from ..errors import InputError, near_matches
from ..support.resources import folder
from .description import Description, TableSpec, bundled, find_description, recognize
from .unpack import WORKBOOKS, check_unpacked, local_copy

_DATA = {".csv", ".tsv", ".txt", ".dat", ".data", ".json", ".jsonl", ".ndjson", ".parquet", ".gz"}
_RECBOLE = {".inter": "events", ".item": "items", ".user": "users", ".net": "friends"}


class Part(NamedTuple):
    """One table to read: a local file of unpacked bytes, or a data frame, or rows."""

    label: str
    content: object
    spec: TableSpec
    description: Description


def parts_of(
    source: object, loader: Description | None, scratch: Path, stack: ExitStack
) -> Iterator[Part]:
    """The tables in a dataset name, a folder, a zip, a file, `-`, a data frame or rows."""
    plain = loader or Description(tables=[TableSpec()])
    if not isinstance(source, str | os.PathLike):
        label = "the data frame" if hasattr(source, "columns") else "the rows"
        yield Part(label, source, plain.tables[0], plain)
    elif source == "-":
        copy = local_copy(sys.stdin.buffer, "standard input", scratch)
        yield Part("standard input", copy, plain.tables[0], plain)
    else:
        path, loader = _locate(os.fspath(source), loader)
        if path.suffix == ".toml" and not loader:
            path, loader = path.parent, find_description(path)
        if path.is_dir():
            yield from _in_folder(path.resolve(), str(path), loader, scratch)
        elif path.is_file() and path.suffix.lower() not in WORKBOOKS and zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, path.stat().st_size, str(path))
            yield from _in_folder(zipfile.Path(archive), str(path), loader, scratch)
        else:
            named = [spec for spec in plain.tables if spec.file == path.name.removesuffix(".gz")]
            yield _part(path, str(path), (named or plain.tables)[0], plain, scratch)


def _locate(source: str, loader: Description | None) -> tuple[Path, Description | None]:
    path, named = Path(source).expanduser(), bundled().get(source)
    if named and named.name and not (path.is_file() or (path.is_dir() and named.fits(path))):
        if (folder("loaders") / named.name).is_dir():
            return folder("loaders") / named.name, named
        from .download import download

        return download(named), named
    if not path.exists():
        others = [each.name for each in bundled().values() if each.name]
        others += [str(each) for each in path.parent.glob("*")]
        near = [each for each in near_matches(source, others, 1) if each != source]
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise InputError(f"There is no file, folder or dataset called {source!r}.{hint}")
    return path, loader


def _in_folder(
    place: Traversable, label: str, loader: Description | None, scratch: Path
) -> Iterator[Part]:
    entries = _entries(place)
    while len(entries) == 1 and entries[0].is_dir():
        place, entries = entries[0], _entries(entries[0])
    description = loader or recognize(place) or Description(tables=[TableSpec()])
    for spec in description.tables:
        if spec.file == "*":
            files = [each for each in entries if _is_data(each)]
        else:
            files = [each for each in entries if PurePath(each.name).match(spec.file)]
            files = files or [each for each in [place / spec.file] if each.is_file()]
        if not files and not spec.optional:
            wanted = "data file" if spec.file == "*" else spec.file
            raise InputError(f"{label} holds no {wanted}.")
        for file in files:
            yield _part(file, file.name, spec, description, scratch)


def _part(
    file: Traversable, label: str, spec: TableSpec, description: Description, scratch: Path
) -> Part:
    if spec.holds is None:
        spec = replace(spec, holds=_RECBOLE.get(PurePath(file.name).suffix))
    return Part(label, local_copy(file, label, scratch), spec, description)


def _entries(place: Traversable) -> list[Traversable]:
    shown = (each for each in place.iterdir() if not each.name.startswith((".", "__MACOSX", "~$")))
    return sorted(shown, key=lambda each: each.name)


def _is_data(file: Traversable) -> bool:
    name = PurePath(file.name.lower())
    prose = name.stem in ("readme", "license", "licence")
    return file.is_file() and not prose and name.suffix in {*_DATA, *WORKBOOKS, *_RECBOLE}

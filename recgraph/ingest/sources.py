"""From what the user names to the files to read, each with its description."""

import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from ..data.kinds import default_kind_weight
from ..errors import InputError, near_matches
from ..support.resources import folder
from .description import Description, TableSpec, bundled, find_description, recognize
from .names import subject
from .unpack import WORKBOOKS, check_unpacked, local_copy

_TEXTS = {".csv", ".tsv", ".txt", ".dat", ".data", ".json", ".jsonl", ".ndjson", ".gz"}
_DATA = {*_TEXTS, *WORKBOOKS, ".parquet", ".mtx", ".npz"}
_RECBOLE = {".inter": "events", ".item": "items", ".user": "users", ".net": "friends"}
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
#: The description of a source that has none.
PLAIN = Description(tables=[TableSpec()])


class Part(NamedTuple):
    """One table to read: a local file of unpacked bytes, or a data frame, or rows."""

    label: str
    content: object
    spec: TableSpec
    description: Description
    #: Whether it was only found in a folder, and so may be left out.
    is_found: bool = False
    #: The columns and their values that folders such as `day=2024-01-31` give it.
    partition: tuple[tuple[str, str], ...] = ()
    #: The path by which it could be loaded alone.
    path: str | None = None

    @property
    def name(self) -> str:
        """Its file's name, by which a description or an option picks it."""
        return PurePath(self.label).name


@dataclass
class Sources:
    """Opens sources. Copies go into `scratch`, and archives stay open until `stack` closes."""

    scratch: Path
    stack: ExitStack
    #: The files and folders that a folder holds and that were not read.
    passed_over: list[str] = field(default_factory=list)

    def parts(self, source: object, loader: Description | None) -> Iterator[Part]:
        """The tables in a dataset name, a folder, a zip, a file, `-`, a data frame or rows."""
        if not isinstance(source, str | os.PathLike):
            label = "the data frame" if hasattr(source, "columns") else "the rows"
            label = "the matrix" if hasattr(source, "tocoo") else label
            yield Part(label, source, _specs(loader)[0], loader or PLAIN)
            return
        if source == "-":
            copy = local_copy(sys.stdin.buffer, "standard input", self.scratch)
            yield Part("standard input", copy, _specs(loader)[0], loader or PLAIN)
            return
        path, loader = _locate(os.fspath(source), loader)
        is_file_of_its_own = path.suffix.lower() in (*WORKBOOKS, ".npz")
        if path.suffix == ".toml" and not loader:
            described = find_description(path)
            for each in described.sources or ["."]:
                yield from self.parts(path.parent / Path(each).expanduser(), described)
        elif path.is_dir():
            yield from self._in_folder(path.resolve(), str(path), loader)
        elif path.is_file() and not is_file_of_its_own and zipfile.is_zipfile(path):
            archive = self.stack.enter_context(zipfile.ZipFile(path))
            size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, path.stat().st_size, str(path))
            yield from self._in_folder(zipfile.Path(archive), str(path), loader)
        else:
            names = PurePath(path.name), PurePath(path.name.removesuffix(".gz"))
            named = [s for s in _specs(loader) if s.file != "*" and any(_is(n, s) for n in names)]
            yield self._part(path, str(path), (named or _specs(loader))[0], loader or PLAIN)

    def _in_folder(
        self, place: Traversable, label: str, loader: Description | None
    ) -> Iterator[Part]:
        entries = _entries(place)
        while len(entries) == 1 and entries[0].is_dir() and "=" not in entries[0].name:
            place, entries = entries[0], _entries(entries[0])
        description = loader or recognize(place) or PLAIN
        files = dict(_files(entries, ""))
        unread = {name: file for name, file in files.items() if file.is_dir() or _is_data(file)}
        for spec in _specs(description):
            if spec.file == "*":
                chosen = {name: file for name, file in files.items() if _is_data(file)}
            else:
                chosen = {n: f for n, f in files.items() if _is(PurePath(n), spec) and f.is_file()}
                if not chosen and (place / spec.file).is_file():
                    chosen = {spec.file: place / spec.file}
            is_named_apart = len(description.sources) > 1
            if not chosen and not spec.optional and not is_named_apart:
                wanted = "data file" if spec.file == "*" else spec.file
                raise InputError(f"{label} holds no {wanted}.")
            for name, file in chosen.items():
                if spec.holds != "unused":
                    unread.pop(name, None)
                    own = _with_kind(spec, file.name) if len(chosen) > 1 else spec
                    part = self._part(file, name, own, description)
                    yield part._replace(is_found=spec.file == "*", partition=_partition(name))
        self.passed_over += unread

    def _part(
        self, file: Traversable, label: str, spec: TableSpec, description: Description
    ) -> Part:
        if spec.holds is None:
            spec = replace(spec, holds=_RECBOLE.get(PurePath(file.name).suffix))
        path = str(file) if isinstance(file, Path) else None
        return Part(label, local_copy(file, label, self.scratch), spec, description, path=path)


def _specs(description: Description | None) -> list[TableSpec]:
    """The tables to look for by name. Those that go by content can be told only once read."""
    tables = (description or PLAIN).tables
    return PLAIN.tables if any(spec.goes_by_content for spec in tables) else tables


def _with_kind(spec: TableSpec, file: str) -> TableSpec:
    """Beside other events, those of `returns.csv` or `impressions.csv` must not pass for likes."""
    kind = subject(file.partition(".")[0])
    return replace(spec, kind=kind) if not spec.kind and default_kind_weight(kind) < 1 else spec


def _is(name: PurePath, spec: TableSpec) -> bool:
    return str(name) == spec.file or (bool(spec.file) and name.match(spec.file))


def _locate(source: str, loader: Description | None) -> tuple[Path, Description | None]:
    path = Path(source).expanduser()
    named = None if path.is_file() or os.sep in source else bundled().get(source)
    if named and named.name and not (path.is_dir() and named.fits(path)):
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


def _entries(place: Traversable) -> list[Traversable]:
    hidden = (".", "__MACOSX", "~$", "_SUCCESS", "_metadata", "_common_metadata")
    shown = (each for each in place.iterdir() if not each.name.startswith(hidden))
    return sorted(shown, key=lambda each: each.name)


def _files(entries: list[Traversable], prefix: str) -> Iterator[tuple[str, Traversable]]:
    """A folder's entries by name. A table that is partitioned into folders gives its files."""
    for entry in entries:
        inner = _entries(entry) if entry.is_dir() else []
        is_table = "=" in entry.name or entry.name.endswith(".parquet")
        if inner and (is_table or all("=" in each.name and each.is_dir() for each in inner)):
            yield from _files(inner, f"{prefix}{entry.name}/")
        else:
            yield f"{prefix}{entry.name}{'/' if entry.is_dir() else ''}", entry


def _partition(name: str) -> tuple[tuple[str, str], ...]:
    pairs = (each.split("=", 1) for each in name.split("/")[:-1] if "=" in each)
    return tuple((unquote(k), "" if v == _NO_PARTITION else unquote(v)) for k, v in pairs)


def _is_data(file: Traversable) -> bool:
    name = PurePath(file.name.lower())
    prose = name.stem in ("readme", "license", "licence")
    return file.is_file() and not prose and name.suffix in {*_DATA, *_RECBOLE}

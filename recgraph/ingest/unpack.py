"""From packed or encoded bytes to a plain local file."""

import codecs
import gzip
import secrets
import zipfile
import zlib
from contextlib import nullcontext
from importlib.resources.abc import Traversable
from itertools import islice
from pathlib import Path
from typing import IO

from ..errors import InputError, UsageError, option
from ..support import limits

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_CHUNK = 2**22
# Left to choose among all that it knows, chardet takes a lone é for Thai.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "cp932"),
)


def check_unpacked(size: int, packed: int, label: str) -> None:
    """Refuse an archive that unpacks to far more than any data does."""
    swollen = size > max(limits.UNPACK_RATIO_FROM_BYTES, limits.UNPACK_RATIO * packed)
    if swollen or size > limits.UNPACKED_BYTES:
        raise InputError(
            f"{label} unpacks to more than the limit: {limits.UNPACKED_BYTES // 2**30} GiB, or "
            f"{limits.UNPACK_RATIO} times its size. If it is sound, unpack it yourself."
        )


def local_copy(source: Traversable | IO[bytes], label: str, scratch: Path) -> Path:
    """A file, a member of a zip or a stream as an ordinary file, un-gzipped.

    Copies get names of our own, so nothing in an archive can choose where it is written.
    """
    try:
        if isinstance(source, Path) and source.is_file():
            path = source
        else:
            opened = source.open("rb") if isinstance(source, Traversable) else nullcontext(source)
            with opened as stream:
                path = _copy(stream, limits.UNPACKED_BYTES, label, scratch)
        with path.open("rb") as file:
            if file.read(2) != b"\x1f\x8b":
                return path
        with gzip.open(path) as packed:
            return _copy(packed, path.stat().st_size, label, scratch)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{label} cannot be unpacked: {error}") from None


def as_utf8(path: Path, label: str, encoding: str | None, scratch: Path) -> tuple[Path, str]:
    """A copy in UTF-8 with plain newlines, and the encoding that the file had."""
    encoding = encoding or _detected(_evidence(path))
    if encoding is None:
        raise InputError(f"{label} is not text, nor any format that recgraph reads.")
    try:
        name = codecs.lookup(encoding).name
        reader = path.open(encoding="utf-8-sig" if name in ("utf-8", "ascii") else name)
    except LookupError:
        raise UsageError(f"Unknown encoding {encoding!r}.") from None
    target, lines = new_file(scratch), 0
    with reader, target.open("w", encoding="utf-8", newline="") as writer:
        try:
            while chunk := reader.read(_CHUNK):
                if (
                    len(chunk) > limits.LINE_BYTES
                    and "\n" not in chunk
                    and _is_table(target, chunk)
                ):
                    raise InputError(
                        f"{label} has a line longer than the limit of {limits.LINE_BYTES:,} bytes."
                    )
                writer.write(chunk)
        except UnicodeError:
            with path.open(encoding=name, errors="replace") as lenient:
                lines = next((n for n, line in enumerate(lenient, 1) if "\ufffd" in line), 1)
            raise InputError(
                f"{label}, line {lines}: this is not {name} text. Name its {option('encoding')}."
            ) from None
    return target, name


def new_file(scratch: Path) -> Path:
    """An unused path in the scratch folder."""
    return scratch / secrets.token_hex(8)


def _detected(evidence: bytes) -> str | None:
    if not evidence:  # The file is ASCII, and importing chardet is slow.
        return "ascii"
    import chardet

    return chardet.detect(evidence, include_encodings=_ENCODINGS)["encoding"]


def _is_table(written: Path, chunk: str) -> bool:
    """JSON may well be one long line."""
    with written.open("rb") as file:
        return (file.read(1).decode("latin-1") or chunk[0]) not in "[{"


def _evidence(path: Path) -> bytes:
    """The lines that say something about the encoding. Among megabytes of ASCII they are lost."""
    lines: list[bytes] = []
    with path.open("rb") as file:
        while len(lines) < 2000 and (chunk := file.read(_CHUNK) + file.readline(_CHUNK)):
            if b"\0" in chunk and file.tell() == len(chunk):
                return chunk
            if not chunk.isascii():
                lines += islice((each for each in chunk.split(b"\n") if not each.isascii()), 2000)
    return b"\n".join(lines)


def _copy(stream: IO[bytes] | gzip.GzipFile, packed: int, label: str, scratch: Path) -> Path:
    target = new_file(scratch)
    with target.open("wb") as file:
        while chunk := stream.read(_CHUNK):
            file.write(chunk)
            check_unpacked(file.tell(), packed, label)
    return target

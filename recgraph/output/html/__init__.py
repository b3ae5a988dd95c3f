"""`--html`: one page that needs no network and runs no script."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import require
from ...support.files import replacing
from ..tables import Columns, printable, table_html

jinja2 = require("jinja2", "html")
require("matplotlib", "html")

from .drawing import Picture  # noqa: E402


def write_page(
    path: str | Path,
    title: str,
    notices: Iterable[str],
    figures: Iterable[Picture],
    heading: str,
    tables: Iterable[Columns],
) -> None:
    """Pictures, and then tables under `heading`."""
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        title=printable(title),
        notices=map(printable, notices),
        figures=figures,
        heading=heading,
        tables=map(table_html, tables),
    )
    with replacing(Path(path)) as draft:
        draft.write_text(page, "utf-8")

"""The page at `/`: one response that holds no data, and loads nothing but this server's answers."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from starlette.responses import HTMLResponse, Response

from ..responses import HEADERS


def page(status: int) -> Response:
    """The page, under a policy that lets only its own script and style run."""
    text, policy = _assembled()
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return HTMLResponse(text, status, HEADERS | headers)


@cache
def _assembled() -> tuple[str, str]:
    folder = Path(__file__).parent
    text = (folder / "index.html").read_text("utf-8")
    policy = "default-src 'none'; connect-src 'self'; img-src data:; frame-ancestors 'none'"
    policy += "; base-uri 'none'; form-action 'none'"
    for tag, names in (("style", ["style.css"]), ("script", ["picture.js", "page.js"])):
        source = "".join((folder / name).read_text("utf-8") for name in names)
        text = text.replace(f"<{tag}></{tag}>", f"<{tag}>{source}</{tag}>")
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        policy += f"; {tag}-src 'sha256-{digest}'"
    return text, policy

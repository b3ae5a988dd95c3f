"""Who may ask: by key or, where there is none, anything on this machine but other sites' pages."""

import hmac
import ipaddress
import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ..errors import UsageError

_SHORTEST_PUBLIC_KEY = 16
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


@dataclass(frozen=True)
class Guard:
    """`api_key` allows everything, and `read_key` only reading."""

    api_key: str | None = field(default=None, repr=False)
    read_key: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, host: str) -> Self:
        """The keys of a server that will listen on `host`."""
        keys = [os.environ.get(f"RECGRAPH_{name}_KEY", "").strip() for name in ("API", "READ")]
        if keys[0] and keys[0] == keys[1]:
            raise UsageError(
                "RECGRAPH_READ_KEY must differ from RECGRAPH_API_KEY, since it may stand in URLs."
            )
        shortest = min(map(len, filter(None, keys)), default=0)
        if not is_loopback(host) and shortest < _SHORTEST_PUBLIC_KEY:
            raise UsageError(
                f"Other machines could reach {host or 'every address'}. To allow that, set "
                f"RECGRAPH_API_KEY or RECGRAPH_READ_KEY, each to at least {_SHORTEST_PUBLIC_KEY} "
                "characters, such as those from `openssl rand -hex 16`."
            )
        return cls(keys[0] or None, keys[1] or None)

    @property
    def has_keys(self) -> bool:
        """Whether a request needs a key."""
        return bool(self.api_key or self.read_key)

    def check(self, request: Request, key_in_query: str | None, writes: bool) -> None:
        """Refuse a request that is not allowed."""
        headers = dict(request.scope["headers"])
        if not self.has_keys:
            _check_origin(headers, is_page=request.scope["path"] == "/")
            return
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        token = token.strip() if scheme.lower() == b"bearer" else b""
        if _matches(token, self.api_key):
            return
        may_read = _matches(token or (key_in_query or "").encode(), self.read_key)
        if may_read and not writes:
            return
        problem = "The read key does not allow writing." if may_read else "This needs a valid key."
        advice = "Send RECGRAPH_API_KEY as `Authorization: Bearer KEY`."
        if not writes:
            advice += " RECGRAPH_READ_KEY may be sent so too, or as `key=KEY`."
        raise HTTPException(401, f"{problem} {advice}", _CHALLENGE)


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    if host in ("127.0.0.1", "localhost"):
        return True
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return False


def _matches(given: bytes, key: str | None) -> bool:
    return key is not None and hmac.compare_digest(given, os.fsencode(key))


def _check_origin(headers: dict[bytes, bytes], is_page: bool) -> None:
    """A browser names the site that made a request. One that points its own name at this
    machine's address is given away by the Host header. Any site may link to the page.
    """
    host = headers.get(b"host", b"localhost").decode("latin-1").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        raise HTTPException(
            401,
            "With no key, the server answers only as localhost or 127.0.0.1. To put it behind "
            "another name, set RECGRAPH_API_KEY.",
            _CHALLENGE,
        )
    origin, site = headers.get(b"origin"), headers.get(b"sec-fetch-site", b"none")
    is_foreign = origin is not None and origin.decode("latin-1").lower() != f"http://{host}"
    if (is_foreign or site not in (b"none", b"same-origin")) and not is_page:
        raise HTTPException(401, "Pages of other sites cannot use this server.", _CHALLENGE)

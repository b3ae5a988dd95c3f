"""Fetching a named dataset from its publisher."""

import ssl
from pathlib import Path

from ..errors import RecgraphError
from ..support.progress import Bar
from ..support.resources import cache_root
from .description import Description


def download(description: Description) -> Path:
    """The dataset's archive, checked against its SHA-256 and kept in the cache."""
    import pooch

    name, url = description.name, description.url
    by_hand = f"Get {url or 'it'} yourself, then give its zip or folder: recgraph load ./{name}.zip"
    if not url or not description.sha256:
        raise RecgraphError(f"recgraph has no checksum for {name}, so does not fetch it. {by_hand}")
    pooch.get_logger().setLevel("WARNING")
    bar = Bar(f"Downloading {name}", None, "bytes")  # pooch sets the total.
    downloader = pooch.HTTPDownloader(progressbar=bar, timeout=20)
    try:
        return Path(
            pooch.retrieve(
                url,
                f"sha256:{description.sha256}",
                f"{name}.zip",
                cache_root() / "downloads",
                downloader=downloader,
            )
        )
    except OSError as error:
        raise RecgraphError(f"Could not download {name} ({_cause(error)}). {by_hand}") from error
    except ValueError as error:
        raise RecgraphError(
            f"The download of {name} does not have the expected checksum, and was deleted. "
            f"The publisher may have reissued it. {by_hand}"
        ) from error
    finally:
        bar.close()


def _cause(error: OSError) -> str:
    """Why a request failed: the server's answer, or what was wrong with the secure connection."""
    if reason := getattr(getattr(error, "response", None), "reason", None):
        return str(reason)
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, ssl.SSLCertVerificationError):
            return f"the server's certificate was refused: {inner.verify_message}"
        if isinstance(inner, ssl.SSLError):
            return f"no secure connection could be made: {inner.reason}"
        inner = inner.__cause__ or inner.__context__
    if error.errno is not None:  # The errors of a request have no number, and the disk's do.
        return f"it could not be saved: {error.strerror}"
    return "are you offline?"

"""When a small job is given to a compiled loop.

Starting numba takes as long as thousands of queries. So numpy does the small jobs until it has lost
about that much time on them. A short command then never waits for numba, and a long one, or a
server, loses that time only once.
"""

import sys

_SECONDS_TO_START, _SECONDS_IF_STARTED = 0.4, 0.01


class _Lost:
    """The seconds that compiled loops would have saved this process so far."""

    seconds = 0.0


def is_warm(saving: float) -> bool:
    """Note the seconds that a compiled loop would save on one job, and say whether to use it."""
    if _Lost.seconds < _SECONDS_TO_START:
        _Lost.seconds += saving
        return _Lost.seconds > _SECONDS_IF_STARTED and f"{__package__}.compiled" in sys.modules
    return True


def warm_up() -> None:
    """Use the compiled loops from now on."""
    _Lost.seconds = _SECONDS_TO_START

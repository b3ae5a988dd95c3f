"""Stopping a write to Neo4j between two of its transactions, as a killed process would."""

import itertools
from contextlib import contextmanager

import pytest


class Killed(BaseException):
    """Nothing in recgraph catches this, so nothing is tidied up."""


@contextmanager
def killed_when(due):
    """Lets real transactions through until `due()` holds. The block must get that far."""
    from neo4j import Session

    execute_write = Session.execute_write

    def guarded(self, work):
        if due():
            raise Killed
        return execute_write(self, work)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "execute_write", guarded)
        yield


def kill(act, due):
    """Run an act that is stopped before its first transaction at which `due()` holds."""
    with killed_when(due), pytest.raises(Killed):
        act()


def each_interruption(reset, act):
    """Yields after the act was stopped at its second transaction, then its third, and so on."""
    for allowed in itertools.count(1):
        reset()
        calls = itertools.count()
        try:
            with killed_when(lambda calls=calls, allowed=allowed: next(calls) >= allowed):
                act()
        except Killed:
            yield allowed
        else:
            assert allowed > 3, "the act took too few transactions to test anything"
            return

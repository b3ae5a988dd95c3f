"""The newest editions and the writes since, which the background threads share with answers."""

import logging
import threading
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import pyarrow as pa

from ...data.metadata import Metadata
from ...data.normalize import Event
from ...errors import RecgraphError
from .histories import Histories
from .recent import FILTERS, Erasure, Recent
from .view import Edition, View

log = logging.getLogger("recgraph")
#: Two kinds of work that may be in trouble.
WATCHING, WRITING = "Reading the store", "Writing"


class Views(NamedTuple):
    """`main` has the models that are in use. `spare` is older, and has every other one too."""

    main: View
    spare: View | None


class _Spare(NamedTuple):
    """An edition, and those of its users and items that have been erased since it was read."""

    edition: Edition
    gone_users: frozenset[str] = frozenset()
    gone_items: frozenset[str] = frozenset()

    def after(self, erasure: Erasure) -> "_Spare":
        users, items = self.edition.base.log.users, self.edition.base.log.items
        return self._replace(
            gone_users=self.gone_users | erasure.took_from(users),
            gone_items=self.gone_items | erasure.took_from(items),
        )


class Present:
    """Every change makes new `views`, so an answer takes no lock, and keeps those that it took."""

    def __init__(self, first: Edition) -> None:
        #: The number of the last write.
        self.number = 0
        #: Set whenever the store may hold something that the main edition lacks.
        self.changed = threading.Event()
        #: What is going wrong, by the name of the work that it stops.
        self.troubles: dict[str, str] = {}
        self._lock = threading.Lock()
        self._main, self._recent = first, Recent()
        self._spare: _Spare | None = None
        #: The erasures that came after the spare edition was read. The next may lack some too.
        self._erasures: list[Erasure] = []
        self._show()

    def publish(self, edition: Edition) -> None:
        """Answer from a newer edition."""
        with self._lock:
            self._main = edition
            oldest = self._spare.edition if self._spare else edition
            self._recent = self._recent.after(edition.number, oldest.number)
            self._show()

    def publish_spare(self, edition: Edition) -> None:
        """Keep a newer spare edition."""
        with self._lock:
            self._erasures = [each for each in self._erasures if each.number > edition.number]
            self._spare = reduce(_Spare.after, self._erasures, _Spare(edition))
            self._show()

    def note_events(self, events: Iterable[Event]) -> None:
        """These events have been committed."""
        with self._lock:
            self.number += 1
            self._recent.add_events(self.number, events)
        self.changed.set()

    def note_attributes(self, users: pa.Table, items: pa.Table) -> None:
        """These rows have been committed."""
        if all(rows["attributes"].null_count == len(rows) for rows in (users, items)):
            return
        with self._lock:
            self.number += 1
            self._recent.add_attributes(self.number, "user", users)
            self._recent.add_attributes(self.number, "item", items)
            self._show()
        self.changed.set()

    def note_metadata(self, metadata: Metadata) -> None:
        """The store has these defaults now."""
        filters = {key: metadata.defaults[key] for key in FILTERS if key in metadata.defaults}
        with self._lock:
            if not self._recent.filters or self._recent.filters[1] != filters:
                self.number += 1
                self._recent.filters = self.number, filters
                self._show()

    def note_erasure(
        self, users: Iterable[str], items: Iterable[str], are_survivors: bool = False
    ) -> None:
        """These users and items have been erased, or all but these."""
        with self._lock:
            self.number += 1
            erasure = Erasure(self.number, frozenset(users), frozenset(items), are_survivors)
            self._recent.add_erasure(erasure)
            self._erasures.append(erasure)
            self._spare = self._spare and self._spare.after(erasure)
            self._show()
        self.changed.set()

    def report(self, work: str, error: Exception | None) -> None:
        """Say how some work went. Each trouble is logged once, and so is its end."""
        if error is None:
            if self.troubles.pop(work, None):
                log.warning("%s works again.", work)
            return
        is_expected = isinstance(error, RecgraphError | OSError)
        message = str(error) if is_expected else "The server's log has the cause."
        if work not in self.troubles:
            log.error("%s failed. %s", work, error, exc_info=None if is_expected else error)
        self.troubles[work] = message

    def renew(self) -> None:
        """Put equal views in the place of the present ones."""
        with self._lock:
            self._show()

    def _show(self) -> None:
        recent, histories = self._recent, Histories(self._main.base, self._recent)
        spare = None
        if self._spare:
            edition, users, items = self._spare
            spare = View.of(edition, recent, histories.without(users, items))
        self.views = Views(View.of(self._main, recent, histories), spare)

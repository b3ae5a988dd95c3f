"""The ways to a snapshot for a process that holds none to patch."""

from dataclasses import replace

from ..cache import Cache, CachedRevision, Stamp, unknown_revision
from ..graph.log import Log, build_log
from ..graph.patching import patched
from ..stores.base import Store
from ..support.locks import Memo
from ..support.progress import progress
from .journal import Journal
from .snapshot import KeptModel, Snapshot


def read_whole(store: Store, stamp: Stamp, cache: Cache | None, kept: Memo[KeptModel]) -> Snapshot:
    """Read everything from the store, whose revision may by then be later than the stamp's."""
    import pyarrow as pa

    with progress("Reading the graph"):
        with store.by_column() as (dataset, column, revision):
            log = build_log(dataset, column)
        del dataset, column
        pa.default_memory_pool().release_unused()  # Arrow would keep the tables' memory for itself.
        if revision is None:
            stamp = replace(stamp, revision=unknown_revision())
            return Snapshot(store, log, stamp, cache, kept, saves=False)
        return _published(Snapshot(store, log, replace(stamp, revision=revision), cache, kept))


def from_older_in_cache(
    cache: Cache, older: list[CachedRevision], stamp: Stamp, journal: Journal, kept: Memo[KeptModel]
) -> Snapshot | None:
    """Patch the newest log in the cache. The result takes its place, so no backlog builds up."""
    newest = next((each for each in older if each.has("log")), None)
    patch = newest and journal.patch(newest.stamp.revision, stamp.revision)
    earlier = newest and patch and Snapshot.from_cache(cache, newest.stamp, kept)
    if not earlier or not patch:
        return None
    return _published(earlier.after(patch, replace(stamp, revision=patch.revision), kept))


def for_editing(
    store: Store, stamp: Stamp, earlier: Snapshot | None, journal: Journal, kept: Memo[KeptModel]
) -> Snapshot:
    """A snapshot whose log may lack the events and their kinds. That is enough to resolve ids."""
    if earlier and (patch := journal.patch(earlier.stamp.revision, stamp.revision)):
        patch = patch._replace(part=_without_events(patch.part))
        log = patched(_without_events(earlier.log), patch).log
        return Snapshot(store, log, replace(stamp, revision=patch.revision))
    cache = Cache.of(store)
    if cache and (found := Snapshot.from_cache(cache, stamp, kept)):
        found.confirm(stamp.confirmed)
        return found
    dataset, revision = store.read(events=False)
    stamp = replace(stamp, revision=revision or unknown_revision())
    return Snapshot(store, build_log(dataset), stamp)


def _without_events(log: Log) -> Log:
    return replace(log, events=log.events[:0])


def _published(snapshot: Snapshot) -> Snapshot:
    """The snapshot as the cache gives it back, mapped, so that memory holds its log only once."""
    snapshot.publish()
    cache = snapshot.cache
    return (cache and Snapshot.from_cache(cache, snapshot.stamp, snapshot.kept)) or snapshot

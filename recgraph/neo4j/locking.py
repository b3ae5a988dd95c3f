"""What every write needs: its turn, the constraints, and the marker's record of it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from ..data.metadata import FORMAT_VERSION
from ..errors import RecgraphError
from .attribute_nodes import GENRES, node_names
from .database import Database, Step
from .layout import Layout
from .own_names import OwnNames

_HEARTBEAT_SECONDS = 1.0


def prepare(database: Database, layout: Layout | None) -> None:
    """Make the constraints and the marker of a graph that is new, or from neo4j-admin."""
    if layout and layout.marker.get("constrained"):
        return
    steps: list[Step] = [
        (database.text(f"constrain-{name}"), {}) for name in ("marker", "users", "items")
    ]
    attributes = layout.node_attributes if layout else (GENRES,)
    for step in [*steps, *(constraint(database, attribute) for attribute in attributes)]:
        try:
            database.commit([step])
        except RecgraphError:  # Another first load may have been making the same one.
            database.commit([step])
    blank = {"format_version": FORMAT_VERSION, "kinds": [], "types": [], "loads": 0}
    database.change("create-marker", marker=blank)


def constraint(database: Database, attribute: str, statement: str = "constrain-values") -> Step:
    """The step that makes, or else drops, the constraint on an attribute's nodes."""
    name = "genre" if attribute == GENRES else node_names(attribute).type.lower()
    return database.text(statement, OwnNames(attribute=attribute)), {"name": f"recgraph_{name}"}


@contextmanager
def locked(database: Database) -> Iterator[Layout]:
    """Hold the writers' lock on a prepared graph. The server frees it if this process dies."""
    with (
        database.connection.session() as session,
        session.begin_transaction(metadata={"recgraph": "lock"}, timeout=0) as transaction,
    ):
        transaction.run(database.text("lock")).consume()
        layout = present_layout(database)
        # A killed writer's last batches may still be committing.
        while layout.unfinished and database.open_transactions("write"):
            time.sleep(0.05)
        with _heartbeat(database):
            yield present_layout(database) if layout.unfinished else layout
        transaction.rollback()


@contextmanager
def _heartbeat(database: Database) -> Iterator[None]:
    """Show in the marker that a large write lives. Only an admin sees others' transactions."""
    done = threading.Event()

    def note(alive: bool) -> None:
        with suppress(RecgraphError):  # The write meets the same failure, and reports it.
            database.run("heartbeat", alive=alive)

    def beat() -> None:
        while not done.wait(_HEARTBEAT_SECONDS):
            note(True)

    thread, failed = threading.Thread(target=beat), True
    thread.start()
    try:
        yield
        failed = False
    finally:
        done.set()
        thread.join()
        if failed:
            note(False)


def present_layout(database: Database) -> Layout:
    """The layout as the holder of the lock sees it, who has nobody to wait for."""
    layout = database.find_layout()
    if layout is None:
        raise RecgraphError(f"Someone emptied {database.shown} just as this write began.")
    return layout


def marking(database: Database, erases: bool, **properties: object) -> Step:
    """The step that sets properties of the marker, of which None removes one.

    Format 2 only adds to format 1, so noting the version here is the whole migration.
    """
    properties["format_version"] = FORMAT_VERSION
    if erases:
        properties["erasures"] = uuid4().hex
    return database.text("set-marker"), {"marker": properties}


def finishing(database: Database, erases: bool, **properties: object) -> Step:
    """The last step of a write, which clears the record of its progress."""
    return marking(database, erases, state=None, load=None, digest=None, removal=None, **properties)

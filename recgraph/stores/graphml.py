"""The store in a GraphML file."""

from typing import TYPE_CHECKING

from ..support.files import replacing
from .local_file import FileStore, Outcome

# networkx and Arrow are imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset


class GraphMLStore(FileStore):
    """A GraphML file with one edge an event. Each write replaces the whole file."""

    def read(self, events: bool = True) -> "tuple[Dataset, str]":
        from .graphml_format import read_graphml

        with self._reading():
            revision = self.revision()
            return read_graphml(self.path)[0], revision

    def _read_history(self, user: str) -> "Dataset":
        from .parts import finder, history

        dataset = self.read()[0]
        return history(finder(dataset), user, dataset.metadata)

    def _apply(self, change: "Change") -> Outcome:
        from ..data.schema import Dataset
        from .datasets import changed
        from .graphml_format import read_graphml, write_graphml

        found = self._fingerprint_if_any()
        stored, log_path = read_graphml(self.path, to_rewrite=True) if found else (Dataset(), None)
        self._beside.drop_earlier_log(log_path)
        dataset, written, touched = changed(stored, change)
        with replacing(self.path) as draft:
            write_graphml(dataset, draft, self._beside.log_path if found and touched else None)
        return Outcome(written, touched, found, self._fingerprint())

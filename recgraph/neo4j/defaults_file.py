"""The saved defaults of someone else's graph, which are kept in a file and not in the graph."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..errors import RecgraphError
from ..support.files import replacing
from .schema import Schema


class DefaultsFile:
    """Beside a schema's file or, for a shipped schema, in the user's configuration folder."""

    def __init__(self, schema: Schema) -> None:
        if schema.path:
            self.path = schema.path.with_suffix(".defaults.json")
        else:
            from platformdirs import user_config_path

            self.path = Path(user_config_path("recgraph"), f"{schema.name}.defaults.json")

    def read(self) -> dict[str, object]:
        """The defaults, of which there are none until the first is saved."""
        try:
            defaults = json.loads(self.path.read_text("utf-8"))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise RecgraphError(f"Cannot read {self.path}: {error}") from None
        if not isinstance(defaults, dict):
            raise RecgraphError(f"{self.path} does not hold recgraph's defaults.")
        return defaults

    def write(self, defaults: Mapping[str, object]) -> None:
        """Replace the file whole."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as draft:
            draft.write_text(json.dumps(defaults, indent=2, ensure_ascii=False) + "\n", "utf-8")

"""The stages of a write that takes several transactions, and the report of one that stopped."""

from collections.abc import Mapping

from ..errors import RecgraphError, option
from ..support.resources import folder

#: A load is creating what is missing, so all of the old events are there.
ADDING = "adding"
#: A load is deleting what it supersedes, so all of the new events are there.
SWEEPING = "sweeping"
#: A removal or a merge is under way, and the marker holds all that is needed to finish it.
REMOVING = "removing"


def interrupted(shown: str, marker: Mapping[str, object]) -> RecgraphError:
    """The error for a write that stopped half way, which names every way out."""
    if marker["state"] == REMOVING:
        return RecgraphError(
            f"A change to {shown} was interrupted ({marker['load']}), and is half done. "
            "Run it again to complete it. Any other removal or merge completes it too."
        )
    whole = "old" if marker["state"] == ADDING else "new"
    statement = folder("cypher") / "store" / "abandon-load.cypher"
    return RecgraphError(
        f"A load into {shown} was interrupted ({marker['load']}). All of the {whole} events are "
        "there, mixed with some of the others. Run that load again, with the same data and "
        f"options, to complete it, or load with {option('replace', True)}. To keep what is there "
        f"and go on, give this file to `cypher` with {option('write', True)}: {statement}"
    )

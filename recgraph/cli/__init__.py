"""The `recgraph` command. It calls only the public API."""

import atexit
import gc

import click

from ..errors import RecgraphError, UsageError, on_command_line
from . import (
    add,
    audience,
    config,
    cypher,
    evaluate,
    explain,
    export,
    factors,
    load,
    merge,
    methods,
    paths,
    predict,
    recommend,
    remove,
    schema,
    serve,
    similar,
    stats,
    tune,
)


class _Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        from .output import safe_lines

        super().__init__(safe_lines(message))
        self.exit_code = exit_code  # type: ignore[misc]


class _Group(click.Group):
    """The one place where an error becomes a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            with on_command_line():
                return super().invoke(ctx)
        except RecgraphError as error:
            raise _Failure(str(error), 2 if isinstance(error, UsageError) else 1) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise _Failure(f"{error.strerror or error}{place}") from None
        except UnicodeEncodeError as error:
            raise _Failure(f"{error.object!r} is not valid text.") from None
        except MemoryError:
            raise _Failure("There is not enough memory for this.") from None


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recgraph")
def main() -> None:
    """Recommend by traversing a graph of users and items.

    \b
    Example:
      recgraph load demo
      recgraph recommend scifi-fan-1
    """


for _command in (
    load.load,
    recommend.recommend,
    similar.similar,
    audience.audience,
    predict.predict,
    explain.explain,
    paths.paths,
    evaluate.evaluate,
    tune.tune,
    stats.stats,
    cypher.cypher,
    schema.schema,
    methods.methods,
    factors.factors,
    add.add,
    remove.remove,
    merge.merge,
    config.config,
    export.export,
    serve.serve,
):
    main.add_command(_command)


def run() -> None:
    """The console script. Most of a short command is imports, which make no garbage to collect."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main(prog_name="recgraph")

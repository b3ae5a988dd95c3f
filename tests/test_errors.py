"""Failures that a program can tell apart, in words that suit where they are read."""

import pytest

from recgraph import InputError, RecgraphError, UnknownIdError, UsageError

from .graphs import TOY, loaded


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda rec: rec.recommend("nobody"), UnknownIdError),
        (lambda rec: rec.similar("nothing"), UnknownIdError),
        (lambda rec: rec.remove(item="nothing"), UnknownIdError),
        (lambda rec: rec.load([("u", "a", "five")]), InputError),
        (lambda rec: rec.recommend("A", novelty=2), UsageError),
    ],
)
def test_a_failure_has_its_type(call, kind):
    with pytest.raises(RecgraphError) as caught:
        call(loaded(TOY))
    kinds = InputError, UnknownIdError, UsageError
    assert [each for each in kinds if isinstance(caught.value, each)] == [kind]


def test_a_message_names_a_keyword_in_python_and_a_flag_in_the_shell(cli):
    rec = loaded(TOY, "recgraph.duckdb")
    assert "needs --engine cypher" in cli("recommend A --timeout 5", 2).stderr
    with pytest.raises(UsageError, match="needs engine='cypher'"):
        rec.recommend("A", timeout=5)

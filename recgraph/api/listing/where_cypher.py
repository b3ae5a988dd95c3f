"""The option `where_cypher`. Neo4j says for which nodes it holds, whichever engine scores them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import option
from ...stores.opening import as_neo4j
from ...support.checks import time_limit
from .plan import Plan


def narrowed(plan: Plan, user: str | None) -> Plan:
    """The default engine's plan, with only those nodes allowed that pass where this user asks."""
    if plan.request.where_cypher is None or plan.request.in_database:
        return plan
    ids = passing(plan, user)
    allowed = np.array([name in ids for name in plan.listed.ids.all], bool)
    return replace(plan, allowed=allowed if plan.allowed is None else allowed & plan.allowed)


def differs_by_user(plan: Plan) -> bool:
    """Whether the predicate must be asked again for each user's list."""
    if plan.request.where_cypher is None or plan.is_similar:
        return False
    as_neo4j(plan.snapshot.store, option("where_cypher"))
    from ...neo4j.own_cypher import Predicate

    return Predicate.parse(plan.request.where_cypher, plan.of_users).uses("user")


def passing(plan: Plan, user: str | None, among: Sequence[str] | None = None) -> set[str]:
    """The ids for which the predicate holds, of all that the plan lists or among some."""
    database = as_neo4j(plan.snapshot.store, option("where_cypher")).database
    from ...neo4j.own_cypher import Predicate

    predicate = Predicate.parse(str(plan.request.where_cypher), plan.of_users)
    statement = predicate.statement(database.layout(), plan.listed.noun, user, among)
    limit = time_limit(plan.request.timeout)
    _, [record], summary = database.connection.query(
        statement.text, statement.examples, limit, warns=True
    )
    if not record["ids"]:
        from ...neo4j.reports import warnings_in

        plan.notices.extend(each for each in warnings_in(summary) if each not in plan.notices)
    return set(record["ids"])

// Takes the marks of a load that adds counts off some users' events.
:param {rows: ["196"]};
UNWIND $rows AS id
MATCH (user:User {id: id})-[e:RATED]->() USING INDEX SEEK user:User(id)
WHERE e.recgraph_summed
REMOVE e.recgraph_summed

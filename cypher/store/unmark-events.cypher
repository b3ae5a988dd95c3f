// Takes a batch of the marks of a load that adds counts off some users' events.
:param {users: ["196"], batch: 25000};
UNWIND $users AS id
MATCH (user:User {id: id})-[e:RATED]->() USING INDEX SEEK user:User(id)
WHERE e.recgraph_summed
WITH e LIMIT $batch
REMOVE e.recgraph_summed
RETURN count(e) AS unmarked

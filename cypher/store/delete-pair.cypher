// Deletes the events between one user and one item.
:param {user: "196", item: "242"};
MATCH (:User {id: $user})-[e:RATED]->(:Item {id: $item})
DELETE e
RETURN count(e) AS events

// How many of recgraph's transactions of one kind, "lock" or "write", are open.
:param {role: "lock"};
SHOW TRANSACTIONS YIELD metaData
WHERE metaData.recgraph = $role
RETURN count(*) AS open

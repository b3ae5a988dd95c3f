// Which values of a relation, such as actors or brands, have the most likes on their items?
:param {relation: "genre", n: 10};
MATCH {{ item(item) }}
{{ fans(item) }}
WITH item, size(fans) AS likes
MATCH {{ related(item, value, item) }}
WITH DISTINCT item, likes, {{ name(value) }} AS name WHERE name IS NOT NULL
RETURN name, count(item) AS items, sum(likes) AS likes ORDER BY likes DESC, name LIMIT $n

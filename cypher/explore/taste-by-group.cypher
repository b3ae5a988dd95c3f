// What does each group of users like more than everyone does? $by is a property of users.
// The lift is the share of the group that liked the item, less the share of all users.
:param {by: "occupation", n: 3, min_people: 5};
MATCH {{ user(user) }} WHERE user[$by] IS NOT NULL
WITH user[$by] AS group, collect(user) AS members
WITH collect({group: group, members: members}) AS groups, sum(size(members)) AS everyone
UNWIND groups AS entry
UNWIND entry.members AS user
{{ to_likes(user, item) }}
WITH everyone, item, entry.group AS group, size(entry.members) AS members, count(user) AS people
WITH everyone, item, collect([group, members, people]) AS counts, sum(people) AS fans
UNWIND counts AS entry
WITH item, entry[0] AS group, entry[1] AS members, entry[2] AS people,
  1.0 * entry[2] / entry[1] - 1.0 * fans / everyone AS lift
WHERE people >= $min_people
WITH * ORDER BY lift DESC, {{ item_id_text(item) }}
WITH group, members,
  collect([{{ item_id_text(item) }}, {{ title(item) }}, people, lift])[..$n] AS best
UNWIND best AS entry
RETURN group, members, entry[0] AS item, entry[1] AS title, entry[2] AS people, entry[3] AS lift
ORDER BY group, lift DESC, item

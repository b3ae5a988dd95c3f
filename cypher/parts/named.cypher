// The id and title of the users and items with some ids, and of the items that $askers have seen.
RETURN COLLECT {
  UNWIND $users AS id
  MATCH {{ user(user, id) }}
  RETURN [toString(id), {{ user_title(user) }}]
} AS users, COLLECT {
  UNWIND $items AS id
  MATCH {{ item(item, id) }}
  RETURN [toString(id), {{ title(item) }}]
} + COLLECT {
  UNWIND $askers AS id
  MATCH {{ user(user, id) }}
  {{ events(user, item, user) }}
  RETURN [{{ item_id_text(item) }}, {{ title(item) }}]
} AS items

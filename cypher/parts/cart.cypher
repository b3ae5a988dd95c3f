// The same from parameters: a cart, with or without a user's likes. `place` is the cart's order.
CALL () {
  UNWIND $history AS given
  MATCH {{ item(item, given.item) }}
  RETURN collect({item: item, value: given.value, place: given.place}) AS history
}
CALL () {
  UNWIND $hidden AS id
  MATCH {{ item(item, id) }}
  RETURN collect(item) AS hidden
}

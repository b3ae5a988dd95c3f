// One list: the asker's history, a method's body, and the cut.
// The body has `me`, `history` and `hidden`, and ends with a row for each `item` and its `score`.
{{ clock_if_needed }}
{{ asker }}
{{ history }}
CALL (me, history, hidden{{ scope }}) {
  {{ body }}
  {{ cut }}
}
RETURN {{ owner }}{{ item_id_text(item) }} AS item, {{ title(item) }} AS title, score

// A row for each `item` of the history, with its `value`.
UNWIND history AS step
WITH step.item AS item, step.value * {{ worth }} AS value

// Adds the history to the rows of `item` and `value`.
WITH collect({item: item, value: value}) AS arrived
UNWIND arrived + [step IN history | {item: step.item, value: step.value * {{ worth }}}] AS step
WITH step.item AS item, sum(step.value) AS value

// Path relevance: walks from the history, each divided by the degrees that it passes.
{{ walks(two-hops-divided) }}
{{ when(beta, discount) }}
WITH item, value AS score

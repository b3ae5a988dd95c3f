// Takes the writers' lock until this transaction ends, as it does when its client dies.
:param {};
MATCH (lock:RecgraphLock)
SET lock.held = true

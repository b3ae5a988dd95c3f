// Might any event of one type be a return? A count that is text may spell one.
:param {};
RETURN EXISTS { ()-[event:RATED]->() WHERE event.count <= 0 }
  OR EXISTS { ()-[event:RATED]->() WHERE event.count >= "" } AS found

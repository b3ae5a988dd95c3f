// Does anything use the label or the relationship type that an attribute's values would get?
:param {};
RETURN EXISTS { (:Genre) } AS label, EXISTS { ()-[:IN_GENRE]->() } AS type

"""Everything that speaks to Neo4j. The statements are the files in `cypher/`."""

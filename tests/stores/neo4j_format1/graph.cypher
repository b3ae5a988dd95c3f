// A made-up shop, as recgraph 0.1.0 wrote it in format 1 from events.csv and a few more rows.
CREATE CONSTRAINT recgraph_genre IF NOT EXISTS FOR (n:Genre) REQUIRE (n.name) IS UNIQUE;
CREATE CONSTRAINT recgraph_item IF NOT EXISTS FOR (n:Item) REQUIRE (n.id) IS UNIQUE;
CREATE CONSTRAINT recgraph_marker IF NOT EXISTS FOR (n:Recgraph) REQUIRE (n.id) IS UNIQUE;
CREATE CONSTRAINT recgraph_user IF NOT EXISTS FOR (n:User) REQUIRE (n.id) IS UNIQUE;
CREATE
  (n0:Genre {name: "Home"}),
  (n1:Genre {name: "Light"}),
  (n2:Item {id: "chair"}),
  (n3:Item {brand: "Acme", id: "desk", price: 99.5, title: "Desk"}),
  (n4:Item {brand: "Acme", id: "lamp", sizes: [1, 2], title: "Lamp"}),
  (n5:Item {id: "rug"}),
  (n6:Item {id: "shelf"}),
  (n7:Item {id: "vase", title: "Vase"}),
  (n8:Recgraph {constrained: true, format_version: 1, id: "graph", kinds: ["purchase", "rated", "view"], loads: 0, metadata: "{\"name\": \"shop\", \"scale\": [1.0, 5.0], \"defaults\": {\"method\": \"user-cf\", \"weighting\": {\"min_rating\": 4, \"kind_weight\": {\"view\": 0.5}}}}", types: ["PURCHASE", "RATED", "VIEW"]}),
  (n9:RecgraphLock),
  (n10:User {id: "007"}),
  (n11:User {age: 30, id: "ann"}),
  (n12:User {id: "bob"}),
  (n13:User {id: "cy"}),
  (n11)-[:FRIEND]->(n12),
  (n3)-[:IN_GENRE]->(n0),
  (n4)-[:IN_GENRE]->(n0),
  (n4)-[:IN_GENRE]->(n1),
  (n10)-[:PURCHASE {count: 1, time: datetime("2024-04-01T00:00:00Z")}]->(n6),
  (n11)-[:PURCHASE {count: 1, time: datetime("2024-01-02T10:00:00Z")}]->(n3),
  (n11)-[:PURCHASE {count: 2, time: datetime("2024-01-02T10:00:00Z")}]->(n4),
  (n12)-[:PURCHASE {count: 4, time: datetime("2024-02-01T09:00:00Z")}]->(n2),
  (n12)-[:PURCHASE {count: 1, time: datetime("2024-03-05T12:00:00Z")}]->(n2),
  (n12)-[:PURCHASE {count: 1, time: datetime("2024-02-01T09:00:00Z")}]->(n4),
  (n13)-[:PURCHASE {count: 1}]->(n2),
  (n13)-[:PURCHASE {count: 1}]->(n3),
  (n10)-[:RATED {count: 1, rating: 4.0, time: datetime("2024-04-01T00:00:00Z")}]->(n4),
  (n11)-[:RATED {count: 1, rating: 5.0, time: datetime("2024-01-09T08:30:00.250000000Z")}]->(n4),
  (n12)-[:RATED {count: 1, rating: 1.0}]->(n5),
  (n11)-[:RECOMMENDED {fallback: false, method: "user-cf", rank: 1, score: 0.7897646466554645}]->(n2),
  (n11)-[:RECOMMENDED {fallback: false, method: "user-cf", rank: 2, score: 0.36067376022224085}]->(n6),
  (n4)-[:RELATED {weight: 0.5}]->(n3),
  (n13)-[:VIEW {count: 3}]->(n5)

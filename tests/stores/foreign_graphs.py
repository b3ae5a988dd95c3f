"""Graphs as other people model them, each with the same data as recgraph's own rows."""

import csv
import random
from datetime import UTC, datetime

from recgraph import Recommender

from ..graphs import DAY

START = 1_600_000_000 // DAY * DAY


def northwind(analyst, folder):
    """The public Northwind files, through the statements of Neo4j's guide."""

    def load(name, statement):
        with open(folder / f"{name}.csv", encoding="utf-8") as file:
            rows = [{k: v for k, v in row.items() if k} for row in csv.DictReader(file)]
        analyst(f"UNWIND $rows AS row {statement}", rows=rows)
        return rows

    products = load(
        "products",
        """CREATE (n:Product) SET n = row, n.unitPrice = toFloat(row.unitPrice),
        n.unitsInStock = toInteger(row.unitsInStock), n.discontinued = (row.discontinued <> "0")""",
    )
    categories = load(
        "categories",
        """CREATE (c:Category) SET c = row WITH c
        MATCH (p:Product {categoryID: c.categoryID}) CREATE (p)-[:PART_OF]->(c)""",
    )
    suppliers = load(
        "suppliers",
        """CREATE (s:Supplier) SET s = row WITH s
        MATCH (p:Product {supplierID: s.supplierID}) CREATE (s)-[:SUPPLIES]->(p)""",
    )
    load("customers", "CREATE (n:Customer) SET n = row")
    orders = load(
        "orders",
        """MATCH (c:Customer {customerID: row.customerID})
        CREATE (c)-[:PURCHASED]->(o:Order) SET o = row""",
    )
    analyst("CREATE INDEX order_id IF NOT EXISTS FOR (o:Order) ON o.orderID")
    analyst("CALL db.awaitIndexes()")
    lines = load(
        "order-details",
        """MATCH (p:Product {productID: row.productID}), (o:Order {orderID: row.orderID})
        CREATE (o)-[details:ORDERS]->(p)
        SET details = row, details.quantity = toInteger(row.quantity)""",
    )
    order = {row["orderID"]: row for row in orders}
    category = {row["categoryID"]: row["categoryName"] for row in categories}
    supplier = {row["supplierID"]: row["companyName"] for row in suppliers}
    events = [
        {
            "user": order[line["orderID"]]["customerID"],
            "item": line["productID"],
            "kind": "purchased",
            "count": int(line["quantity"]),
            "time": order[line["orderID"]]["orderDate"],
            "basket": line["orderID"],
        }
        for line in lines
    ]
    items = [
        {
            "item": row["productID"],
            "title": row["productName"],
            "category": category[row["categoryID"]],
            "supplier": supplier[row["supplierID"]],
        }
        for row in products
    ]
    return events, items


def ratings(seed=0, users=20, items=14):
    """Made-up ratings, each at a midnight, so that a date can hold it too."""
    chance = random.Random(seed)
    return [
        {
            "user": user,
            "item": item,
            "rating": chance.choice([1, 2, 3, 4, 4, 5, 5]),
            "time": datetime.fromtimestamp(START + DAY * chance.randrange(200), UTC),
        }
        for user in range(1, users + 1)
        for item in range(1, items + 1)
        if chance.random() < 0.8 / (1 + 0.12 * item)
    ]


def reviews(analyst):
    """Made-up reviews as nodes, whose stars are text, of books and games, and wishes."""
    events = ratings(1)
    wishes = [{"user": user, "item": user % 14 + 1} for user in range(1, 21, 2)]
    items = [{"item": n, "title": f"Title {n}", "brand": f"Brand {n % 3}"} for n in range(1, 15)]
    analyst(
        """UNWIND $items AS row MERGE (brand:Brand {name: row.brand})
        FOREACH (_ IN CASE WHEN row.item < 9 THEN [1] END |
          CREATE (:Book {sku: "s" + row.item, title: row.title})<-[:MAKES]-(brand))
        FOREACH (_ IN CASE WHEN row.item > 8 THEN [1] END |
          CREATE (:Game {sku: "s" + row.item, name: row.title})<-[:MAKES]-(brand))""",
        items=items,
    )
    analyst(
        """UNWIND $events AS row MERGE (m:Member {memberId: row.user, name: "Member " + row.user})
        WITH row, m MATCH (i:Book|Game {sku: "s" + row.item})
        CREATE (m)<-[:BY]-(:Review {stars: toString(row.rating), helpfulVotes: 3,
          postedAt: row.time.epochMillis})<-[:HAS_REVIEW]-(i)""",
        events=events,
    )
    analyst(
        """UNWIND $wishes AS row
        MATCH (m:Member {memberId: row.user}), (i:Book|Game {sku: "s" + row.item})
        CREATE (m)<-[:WISHED_BY {on: date("2020-10-01")}]-(i)""",
        wishes=wishes,
    )
    wished = {"kind": "wished_by", "rating": None, "time": datetime(2020, 10, 1, tzinfo=UTC)}
    events = [row | {"kind": "review"} for row in events] + [row | wished for row in wishes]
    return tuple([row | {"item": f"s{row['item']}"} for row in rows] for rows in (events, items))


def films(analyst):
    """Made-up films in the shape of Neo4j's "recommendations" graph."""
    events = ratings(2)
    items = [
        {
            "item": n,
            "title": f"Film {n}",
            "genres": [f"Genre {n % 3}", f"Genre {3 + n % 2}"],
            "actor": sorted(
                {f"Actor {n % 4}", f"Actor {n % 5}", "Director 0" if n % 6 else "Extra"}
            ),
            "director": f"Director {n % 3}",
        }
        for n in range(1, 15)
    ]
    analyst(
        """UNWIND $items AS row
        CREATE (m:Movie {movieId: toString(row.item), imdbId: "tt" + row.item, title: row.title,
          plotEmbedding: [cos(row.item), sin(row.item)]})
        FOREACH (name IN row.genres | MERGE (g:Genre {name: name}) CREATE (m)-[:IN_GENRE]->(g))
        FOREACH (name IN row.actor |
          MERGE (p:Person {name: name}) SET p:Actor CREATE (p)-[:ACTED_IN {role: "Lead"}]->(m))
        MERGE (p:Person {name: row.director}) SET p:Director CREATE (p)-[:DIRECTED]->(m)""",
        items=items,
    )
    analyst(
        """UNWIND $events AS row
        MERGE (u:User {userId: toString(row.user), name: "User " + row.user})
        WITH row, u MATCH (m:Movie {movieId: toString(row.item)})
        CREATE (u)-[:RATED {rating: toFloat(row.rating), timestamp: row.time.epochSeconds}]->(m)""",
        events=events,
    )
    return events, items


def as_own(events, items=(), db=None):
    """A store of recgraph's own that holds the same."""
    rec = Recommender(db)
    rec.load(events)
    if items:
        rec.load(items, as_="items")
    return rec

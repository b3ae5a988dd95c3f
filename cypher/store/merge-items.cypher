// Makes the items that are missing, and sets their properties.
:param {rows: [["50", {title: "Star Wars (1977)"}]]};
UNWIND $rows AS row
MERGE (item:Item {id: row[0]})
SET item += row[1]

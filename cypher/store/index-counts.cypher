// Indexes the counts of one type of event, so that it takes no scan to see that none is a return.
:param {name: "recgraph_counts_RATED"};
CREATE INDEX $name IF NOT EXISTS FOR ()-[event:RATED]-() ON (event.count)

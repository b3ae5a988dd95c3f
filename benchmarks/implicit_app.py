"""The peer of `serving.py`: implicit's item kNN behind a plain FastAPI app.

`python benchmarks/implicit_app.py FOLDER PORT` serves Gowalla, with the fields of our answer.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix

files = sorted(Path(sys.argv[1]).glob("*.txt"))
lines = [line.split() for file in files for line in file.read_text().splitlines()]
pairs = np.array([(int(user), int(item)) for user, *items in lines for item in items], np.int32)
likes = csr_matrix((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])))
numbers = {str(number): number for number in range(likes.shape[0])}
ids, titles = [str(number) for number in range(likes.shape[1])], [None] * likes.shape[1]
model = CosineRecommender(K=200)  # as many neighbours as item-cf keeps
model.fit(likes, show_progress=False)
as_of = datetime.now(UTC).isoformat()
app = FastAPI()


@app.get("/recommend")
async def recommend(user: str, n: int = 10):  # `async` spares it a turn in a thread.
    """One user's list."""
    number = numbers[user]
    items, scores = model.recommend(number, likes[number], N=n)
    rows = [
        {"rank": rank, "item": ids[item], "title": titles[item], "score": score, "method": "knn"}
        for rank, (item, score) in enumerate(zip(items.tolist(), scores.tolist(), strict=True), 1)
    ]
    return {"rows": rows, "notices": [], "as_of": as_of}


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), access_log=False, log_level="warning")

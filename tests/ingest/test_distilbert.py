"""The forward pass, which has no padding."""

import pytest

from recgraph.ingest.distilbert import Classifier


def test_a_text_gets_the_same_chance_alone_and_in_a_batch():
    classifier = Classifier()
    texts = ["It is fine, I suppose.", "dull " * 600, "\0", "Not bad at all"]
    alone = [next(classifier.positive([text])) for text in texts]
    assert list(classifier.positive(texts)) == pytest.approx(alone, abs=1e-4)
    assert alone[1] < 0.1 and alone[3] > 0.9

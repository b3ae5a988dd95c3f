"""DistilBERT (Sanh, Debut, Chaumond and Wolf, 2019) as tuned on SST-2, run with numpy alone."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from ..errors import RecgraphError, require

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_LAYERS, _HEADS, _LONGEST = 6, 12, 512
_BATCH_TOKENS = 1024
_START, _END = 101, 102  # The tokens [CLS] and [SEP].

Floats = NDArray[np.float32]


class Classifier:
    """Says how likely an English text is to be positive. It reads a text's first 512 tokens."""

    def __init__(self) -> None:
        tokenizers = require("tokenizers", "sentiment")
        safetensors = require("safetensors.numpy", "sentiment")
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(_fetch("vocab.txt")))
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()
        self._weights: dict[str, Floats] = safetensors.load_file(_fetch("model.safetensors"))

    def positive(self, texts: Iterable[str]) -> Iterator[float]:
        """Each text's chance of being positive, in order."""
        batch: list[list[int]] = []
        for text in texts:
            batch.append([_START, *self._tokenizer.encode(text).ids[: _LONGEST - 2], _END])
            if sum(map(len, batch)) >= _BATCH_TOKENS:
                yield from self._forward(batch).tolist()
                batch = []
        if batch:
            yield from self._forward(batch).tolist()

    def _forward(self, batch: list[list[int]]) -> Floats:
        """The texts lie end to end with no padding, since only attention must keep them apart."""
        bounds = [0, *accumulate(map(len, batch))]
        places = np.concatenate([np.arange(len(tokens)) for tokens in batch])
        name = "distilbert.embeddings"
        x = self._weights[f"{name}.word_embeddings.weight"][np.concatenate(batch)]
        x += self._weights[f"{name}.position_embeddings.weight"][places]
        x = self._normed(x, f"{name}.LayerNorm")
        for layer in range(_LAYERS):
            name = f"distilbert.transformer.layer.{layer}"
            q, k, v = (self._linear(x, f"{name}.attention.{part}_lin") for part in "qkv")
            mixed = np.vstack([_attention(q[a:b], k[a:b], v[a:b]) for a, b in pairwise(bounds)])
            if layer == _LAYERS - 1:  # The class is read from each text's first token alone.
                x, mixed = x[bounds[:-1]], mixed[bounds[:-1]]
            x = x + self._linear(mixed, f"{name}.attention.out_lin")
            x = self._normed(x, f"{name}.sa_layer_norm")
            x = x + self._linear(_gelu(self._linear(x, f"{name}.ffn.lin1")), f"{name}.ffn.lin2")
            x = self._normed(x, f"{name}.output_layer_norm")
        pooled = self._linear(x, "pre_classifier").clip(min=0)
        return _softmax(self._linear(pooled, "classifier"))[:, 1]

    def _linear(self, x: Floats, name: str) -> Floats:
        product: Floats = x @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _normed(self, x: Floats, name: str) -> Floats:
        normed: Floats = x - x.mean(axis=1, keepdims=True)
        normed /= np.sqrt((normed * normed).mean(axis=1, keepdims=True) + 1e-12)
        normed *= self._weights[f"{name}.weight"]
        normed += self._weights[f"{name}.bias"]
        return normed


def _attention(queries: Floats, keys: Floats, values: Floats) -> Floats:
    q, k, v = (x.reshape(len(x), _HEADS, -1).swapaxes(0, 1) for x in (queries, keys, values))
    shares = _softmax(q @ k.swapaxes(1, 2) / np.float32(np.sqrt(q.shape[2])))
    mixed: Floats = (shares @ v).swapaxes(0, 1)
    return mixed.reshape(queries.shape)


def _softmax(x: Floats) -> Floats:
    powers: Floats = np.exp(x - x.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def _gelu(x: Floats) -> Floats:
    """By the usual formula with tanh, which is within 0.001 of the exact one and far quicker."""
    gate: Floats = np.tanh(x * (0.7978846 + 0.0356774 * x * x))
    gate += 1
    gate *= x
    gate /= 2
    return gate


def _fetch(name: str) -> str:
    """The path of one of the model's files, which is downloaded once."""
    hub = require("huggingface_hub", "sentiment")
    try:
        return str(hub.try_to_load_from_cache(MODEL, name) or hub.hf_hub_download(MODEL, name))
    except OSError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise RecgraphError(
            f"Reading comments needs the model {MODEL} (270 MB), which could not be downloaded "
            f"from Hugging Face: {cause} If you are offline, copy Hugging Face's cache folder "
            "(HF_HOME) from a computer that has it."
        ) from error

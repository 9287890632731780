"""Texts as vectors of their meaning, from a sentence model that runs on this computer."""

import hashlib
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.blas import blas_limit
from dimred_core.cache import stage
from dimred_core.data.sampling import sample_rows
from dimred_core.data.text import vector_store
from dimred_core.data.text.encoder import Encoded, Encoder, as_directions
from dimred_core.data.text.model_files import ModelFiles, find_model
from dimred_core.errors import DimredError
from dimred_core.notes import counted
from dimred_core.stored import stored

DIMENSIONS = 50
MOST_TOKENS = 256  # Sentence models are trained on no more, and the time grows with the square.
_MOST_LETTERS = 20 * MOST_TOKENS
_TEXTS_AT_ONCE = 64  # between reports of progress, each of which is also a place to stop
_TEXTS_A_DIMENSION, _MOST_TEXTS_FITTED = 5, 20_000


@stored("text-sentence-model")
@dataclass(frozen=True, eq=False)
class SentenceEncoder(Encoder):
    """The leading principal components of a model's vectors. The model itself is not saved."""

    center: np.ndarray
    model: str
    fingerprint: str

    @property
    def description(self) -> str:
        return f"their meaning (the sentence model {Path(self.model).name})"

    @property
    def limit(self) -> str:
        return f"{MOST_TOKENS} tokens, or about 200 words"

    def encode(self, texts: pd.Series) -> Encoded:
        if _fingerprint(find_model(self.model)) != self.fingerprint:
            raise DimredError(
                f"The files of {self.model} are not those that this project was made with, so new "
                "texts would be misplaced. Use the same files, or make the project again."
            )
        is_empty = (texts == "").to_numpy()
        vectors, is_cut = np.zeros((len(texts), self.axes.shape[1])), np.zeros(len(texts), bool)
        if not is_empty.all():
            whole, is_cut[~is_empty] = embed(texts[~is_empty], self.model)
            vectors[~is_empty] = as_directions(
                np.einsum("ij,jk->ik", whole - self.center, self.axes)
            )
        return Encoded(vectors, is_empty * 1.0, is_cut)


def fit_sentence_encoder(texts: pd.Series, model: str) -> SentenceEncoder:
    """A text that is repeated counts once."""
    vectors = embed(texts.drop_duplicates(), model)[0]
    vectors = vectors[sample_rows(len(vectors), _MOST_TEXTS_FITTED, 0)].astype(float)
    center = vectors.mean(axis=0)
    with blas_limit(1):  # More threads round differently, and a map would magnify that.
        axes = np.linalg.eigh((vectors - center).T @ (vectors - center))[1][:, ::-1]
    # The axes of a few texts would be those texts' own vectors.
    width = min(DIMENSIONS, max(2, len(vectors) // _TEXTS_A_DIMENSION))
    return SentenceEncoder(axes[:, :width].copy(), center, model, _fingerprint(find_model(model)))


def embed(texts: pd.Series, model: str) -> tuple[np.ndarray, np.ndarray]:
    """Each text's vector, of length 1, and whether the text was too long to be read whole."""
    files = find_model(model)
    return _embedded(texts.reset_index(drop=True), _fingerprint(files), model)


@stage
def _embedded(texts: pd.Series, fingerprint: str, model: str) -> tuple[np.ndarray, np.ndarray]:
    codes, distinct = pd.factorize(texts)
    wanted = {vector_store.key_for(fingerprint, text): text for text in distinct.tolist()}
    vector_store.remove_expired_vectors()
    known = vector_store.recall(list(wanted))
    if new := [key for key in wanted if key not in known]:
        doing = f"Embedding {counted(len(new), 'text')}"
        work.progress(0, doing)
        network = _network(find_model(model), fingerprint)
        with work.thread_map() as spread:
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                keys = new[start : start + _TEXTS_AT_ONCE]
                lines = {keys[at]: x for at, x in spread(network.line, [wanted[k] for k in keys])}
                vector_store.remember(lines)
                known |= lines
                work.progress((start + len(keys)) / len(new), doing)
    held = np.array([known[key] for key in wanted])[codes]
    return held[:, :-1], held[:, -1] > 0


class _Network:
    """Only weights and a tokenizer's tables are read. Nothing of the model's own is run."""

    def __init__(self, files: ModelFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The runtime would report its use to its maker.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_TOKENS)
        self._tokenizer, self._uses_first_token = tokenizer.compile(), files.uses_first_token
        # From bytes, so that the file cannot name other files to be read.
        self._session = onnxruntime.InferenceSession(
            files.network.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [one.name for one in self._session.get_inputs()]

    def line(self, text: str) -> np.ndarray:
        """Its vector, and then 1 if it was cut.

        One text at a time: a quantised model rounds a text differently beside other texts.
        """
        tokens = np.array([self._tokenizer.encode(text[:_MOST_LETTERS]).ids])
        given = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
        inputs = {name: given.get(name, np.zeros_like(tokens)) for name in self._inputs}
        by_token = self._session.run(None, inputs)[0][0]
        vector = by_token[0] if self._uses_first_token else by_token.mean(axis=0)
        is_cut = tokens.size >= MOST_TOKENS or len(text) > _MOST_LETTERS
        return np.append(vector / np.linalg.norm(vector), is_cut).astype(np.float32)


@lru_cache(1)
def _network(files: ModelFiles, fingerprint: str) -> _Network:
    try:
        network = _Network(files)
        if len(network.line("a trial")) != len(network.line("a trial that is longer")):
            raise ValueError("It gives no vector for each token.")
    except Exception as error:  # Both libraries raise errors that have no common base.
        raise DimredError(
            f"{files.network.name} cannot be run as a sentence model ({type(error).__name__}). "
            "Check that its files are whole, and that it gives a vector for each token."
        ) from error
    return network


def _fingerprint(files: ModelFiles) -> str:
    paths = (files.network, files.tokenizer)
    return "-".join(_digest_of(path, path.stat().st_mtime_ns) for path in paths) + (
        "-first" * files.uses_first_token
    )


@lru_cache(8)
def _digest_of(path: Path, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]

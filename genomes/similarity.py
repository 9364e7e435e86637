"""How alike two papers' texts are: by shared words, which needs no download, or by an embedding model.

numpy, scipy and the ONNX libraries are imported where they are used, so that start-up stays quick.
"""

import hashlib
import logging
import math
import os
import uuid
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from ideagene import proxies, variables
from ideagene.db.transactions import batches
from ideagene.errors import Refusal
from ideagene.jobs.connections import connection_released
from ideagene.text import words_key

logger = logging.getLogger(__name__)
MAX_CHARACTERS = 3000
VARIABLE = "IDEAGENE_EMBEDDING_MODEL"
SUGGESTED_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
TEXTS_AT_ONCE = 16
TEXTS_PER_FILE = 128
STOP_WORDS = frozenset(
    """a about also an and are as at be been but by can for from has have how however in into is it its more most not
    of on or our over show such than that the their these they this to use used using we were what when where which
    while with""".split()  # noqa: SIM905
)
# The scripts from this code point on put no spaces between words.
_FIRST_IDEOGRAPH = "\u2e80"


def text_to_compare(title: str, abstract: str | None) -> str:
    return f"{title}. {abstract or ''}"[:MAX_CHARACTERS].strip()


def terms_of(text: str) -> list[str]:
    terms = []
    for word in words_key(text).split():
        if not word.isascii() and max(word) >= _FIRST_IDEOGRAPH:
            terms += [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        elif len(word) > 1 and word not in STOP_WORDS and not word.isdigit():
            terms.append(_singular(word))
    return terms


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def tf_idf_vector(counts: Counter[str], rarity: Callable[[str], float]) -> dict[str, float]:
    """A text's weights by term, with a length of 1."""
    weights = {term: (1 + math.log(count)) * rarity(term) for term, count in counts.items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


class WordIndex:
    """Cosines of sparse TF-IDF vectors. A text is named by its index in `texts`."""

    def __init__(self, texts: Sequence[str]) -> None:
        import numpy as np
        from scipy import sparse

        numbers: dict[str, int] = {}
        columns, counts, ends = array("i"), array("f"), [0]
        for text in texts:
            counted = Counter(terms_of(text))
            columns.extend(numbers.setdefault(term, len(numbers)) for term in counted)
            counts.extend(counted.values())
            ends.append(len(columns))
        self._texts, self._terms = texts, list(numbers)
        rarity = np.log((1 + len(texts)) / (1 + np.bincount(columns, minlength=len(numbers)))) + 1
        self._numbers, self._rarity = numbers, rarity.tolist()
        weights = (1 + np.log(counts)) * rarity[columns]
        rows = np.repeat(np.arange(len(texts)), np.diff(ends))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        self._vectors = sparse.csr_matrix((weights, columns, ends), shape=(len(texts), len(numbers)))

    def likeness(self, text: int) -> Any:
        """An array with this text's cosine to every text."""
        return self._vectors @ self._vectors[text].toarray().ravel()

    def vector_of(self, text: str) -> dict[str, float]:
        """The weights, by term, of a text that is not in the list. A term that no listed text has is the rarest."""
        rarest = math.log(1 + len(self._texts)) + 1
        numbers = self._numbers
        return tf_idf_vector(
            Counter(terms_of(text)), lambda term: self._rarity[numbers[term]] if term in numbers else rarest
        )

    def likeness_to(self, vector: dict[str, float]) -> Any:
        """An array with the cosine of such a text to every listed one."""
        import numpy as np

        return self._vectors @ np.array([vector.get(term, 0) for term in self._terms])

    def shared_terms(self, one: int, other: int, most: int = 4) -> list[str]:
        """The terms that add most to the cosine of two texts, spelt as in the first."""
        product = self._vectors[one].multiply(self._vectors[other]).tocoo()
        weights = dict(zip((self._terms[column] for column in product.col), product.data, strict=True))
        return weightiest_terms(weights, spellings_in(self._texts[one]), most)


def spellings_in(text: str) -> dict[str, str]:
    """By term, the word as the text first has it."""
    return {_singular(word): word for word in reversed(words_key(text).split())}


def weightiest_terms(weights: dict[str, float], spellings: dict[str, str], most: int = 4) -> list[str]:
    return [spellings.get(term, term) for term in sorted(weights, key=lambda term: (-weights[term], term))[:most]]


def chosen_model() -> str:
    """A model's name on the Hugging Face Hub, or a folder. Empty unless the operator has set one."""
    return variables.read(VARIABLE)


class Encoder:
    """Turns texts into mean-pooled sentence embeddings with an ONNX model."""

    def __init__(self, model: str) -> None:
        if not all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub")):
            raise Refusal(f"{VARIABLE} is set, but the extra is missing. Install ideagene[embeddings].")
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        weights, vocabulary = _files_of(model)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # The web server shares this machine, and annotators must not wait for a job.
        options.intra_op_num_threads = max(1, (os.cpu_count() or 1) // 2)
        try:
            tokenizer = Tokenizer.from_file(str(vocabulary))
            tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), Padding()
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an error class of its own for a bad file.
            raise Refusal(f"The embedding model {model} cannot be loaded: {error}") from None
        with weights.open("rb") as file:
            weights_digest = hashlib.file_digest(file, "sha256").hexdigest()
        # The fingerprint covers the content, since the files behind one name or folder can change.
        self.fingerprint = digest_of(f"{weights_digest} {MAX_TOKENS} {vocabulary.read_text('utf-8')}")

    @connection_released()
    def encode(self, texts: list[str]) -> Any:
        """One vector of length 1 for each text."""
        import numpy as np

        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {each.name: inputs[each.name] for each in self._session.get_inputs()})[0]
        pooled = (tokens * mask[..., None]).sum(axis=1) if tokens.ndim == 3 else tokens
        return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)


def _files_of(model: str) -> tuple[Path, Path]:
    folder = Path(model).expanduser()
    if folder.is_dir():
        weights = next((path for path in (folder / "onnx/model.onnx", folder / "model.onnx") if path.is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            raise Refusal(f"The folder {model} must hold tokenizer.json, and model.onnx or onnx/model.onnx.")
        return weights, folder / "tokenizer.json"
    if model.startswith((".", "~")) or folder.is_absolute():
        raise Refusal(f"{VARIABLE} names the folder {model}, which does not exist.")
    return _download(model, "onnx/model.onnx"), _download(model, "tokenizer.json")


@connection_released()
def _download(model: str, name: str) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(known := try_to_load_from_cache(model, name), str):
            return Path(known)
        # The hub's client chooses its own proxy, but would not name a variable that is wrong.
        proxies.choose_proxy(constants.ENDPOINT)
        proxies.respell_socks()
        return Path(hf_hub_download(model, name))
    except proxies.BadProxy:
        raise
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
        raise Refusal(
            f"{name} of the embedding model {model} could not be downloaded ({type(error).__name__}). "
            f"Set {VARIABLE} to an ONNX model such as {SUGGESTED_MODEL}, or to a folder that holds one."
        ) from None


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class VectorCache:
    """Computed vectors, kept as files that are safe to delete. Each write is one new file, so workers need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, digests: Collection[str]) -> dict[str, Any]:
        import numpy as np

        found = {}
        for path in self.folder.glob("*.npz"):
            try:
                with path.open("rb") as file, np.load(file) as stored:
                    pairs = zip(stored["digests"].tolist(), stored["vectors"], strict=True)
                    found.update({digest: vector for digest, vector in pairs if digest in digests})
            except (OSError, ValueError, KeyError, EOFError, BadZipFile):
                logger.warning("%s is damaged; its vectors are computed again", path)
                path.unlink(missing_ok=True)
        return found

    def write(self, digests: list[str], vectors: Any) -> None:
        import numpy as np

        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{uuid.uuid4().hex}.partial"
        with partial.open("wb") as file:
            np.savez(file, digests=digests, vectors=vectors)
        partial.replace(partial.with_suffix(".npz"))


class MeaningIndex:
    """Cosines of embeddings. A text is named by its index. `report` gets the new texts done, and their total."""

    def __init__(
        self, texts: Sequence[str], encoder: Encoder, folder: Path, report: Callable[[int, int], None] = lambda *_: None
    ) -> None:
        import numpy as np

        cache = VectorCache(folder / encoder.fingerprint)
        digests = [digest_of(text) for text in texts]
        by_digest = dict(zip(digests, texts, strict=True))
        vectors = cache.read(by_digest)
        # Texts of like length go together, so that little of the work is padding.
        missing = sorted(by_digest.keys() - vectors.keys(), key=lambda digest: (len(by_digest[digest]), digest))
        for number, some in enumerate(batches(missing, TEXTS_PER_FILE)):
            report(number * TEXTS_PER_FILE, len(missing))
            new = np.vstack([encoder.encode([by_digest[each] for each in few]) for few in batches(some, TEXTS_AT_ONCE)])
            cache.write(some, new)
            vectors.update(zip(some, new, strict=True))
        self._vectors = np.array([vectors[digest] for digest in digests])

    def likeness(self, text: int) -> Any:
        """An array with this text's cosine to every text."""
        return self._vectors @ self._vectors[text]

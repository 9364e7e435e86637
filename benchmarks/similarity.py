"""How many of a paper's true references text similarity finds, with the citation links hidden.

    python -m benchmarks.similarity GRAPH.jsonl [--model Xenova/all-MiniLM-L6-v2]

Each line of the graph has `key`, `title`, `year`, `abstract` and `references` (keys in the same file).

The figure is the share of a paper's references that are among its 20 most similar papers, averaged over the papers
that have references. It cannot reach 1, since some papers have more than 20 references.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from genomes.similarity import Encoder, MeaningIndex, WordIndex, text_to_compare

TOP = 20


def recall(likeness: np.ndarray, cites: np.ndarray, offered: np.ndarray) -> float:
    """The mean, over papers with references, of the share of them that is among the TOP most alike offered."""
    best = np.argsort(-np.where(offered, likeness, -np.inf), axis=1, kind="stable")[:, :TOP]
    found = np.take_along_axis(cites & offered, best, axis=1).sum(axis=1)
    wanted = cites.sum(axis=1)
    return float(np.mean(found[wanted > 0] / wanted[wanted > 0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--model", help="an ONNX embedding model, by name or folder")
    options = parser.parse_args()
    papers = [json.loads(line) for line in options.graph.read_text("utf-8").split("\n") if line.strip()]
    texts = [text_to_compare(paper["title"], paper.get("abstract")) for paper in papers]
    others = ~np.eye(len(papers), dtype=bool)
    keys = [paper["key"] for paper in papers]
    cites = np.array([np.isin(keys, paper.get("references") or []) for paper in papers]) & others
    years = np.array([paper.get("year") or np.nan for paper in papers])
    not_later = others & ~(years[None, :] > years[:, None])
    print(f"{len(papers)} papers, {cites.any(axis=1).sum()} with references, {cites.sum()} links")
    print(f"{'recall@' + str(TOP):<14}{'all papers':>12}{'none later':>12}{'CPU / TF-IDF':>14}")

    def show(name: str, likeness: np.ndarray, cost: str = "") -> None:
        print(
            f"{name:<14}{recall(likeness, cites, others):>12.3f}{recall(likeness, cites, not_later):>12.3f}{cost:>14}"
        )

    def measure(index: WordIndex | MeaningIndex) -> np.ndarray:
        return np.array([index.likeness(number) for number in range(len(texts))])

    show("random", np.random.default_rng(0).random(cites.shape))
    WordIndex(["Loading scipy is not part of the cost."])
    start = time.process_time()
    by_words = measure(WordIndex(texts))
    unit = time.process_time() - start
    show("TF-IDF", by_words, "1")
    if options.model:
        encoder = Encoder(options.model)
        with tempfile.TemporaryDirectory() as folder:
            for name in ("embeddings", "  when cached"):
                start = time.process_time()
                by_meaning = measure(MeaningIndex(texts, encoder, Path(folder)))
                show(name, by_meaning, f"{(time.process_time() - start) / unit:.2g}")
    show("best possible", cites.astype(float))


if __name__ == "__main__":
    main()

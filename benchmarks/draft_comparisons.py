"""How well the comparison of drafts matches genes, and how often its paired intervals hold the truth.

Usage: python -m benchmarks.draft_comparisons [FOLDER of IG-Bench lineages]

No experts' audits are at hand, so genes are matched with other wordings whose partners are known.

The thresholds were set before this was measured. The demo's genes are model-written, and IG-Bench's have no evidence.
"""

import json
import os
import sys
from collections import Counter
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import django
import numpy as np

Gene = dict[str, Any]
ROLES = {"problem": "niche", "mechanism": "mechanism", "observation": "observation", "limitation": "limitation"}


def gene(role: str, content: str, quote: str = "") -> Gene:
    return {"role": role, "content": content, "evidence": [{"quote": quote}] if quote else []}


def tally(title: str, genomes: list[tuple[list[Gene], list[Gene]]], *, has_partners: bool) -> None:
    """Where there are partners, each drafted gene's is the gold gene in the same place."""
    from annotation.draft_comparisons.matching import pair_genes

    counts: Counter[str] = Counter()
    for drafted, gold in genomes:
        pairs = pair_genes(drafted, gold)
        for place in range(len(drafted)):
            partner, verdict = pairs.get(place, (place, "rejected"))
            counts[verdict if partner == place or not has_partners else "wrong partner"] += 1
    print(f"{title}: {counts.total()} genes, {dict(counts.most_common())}")


def check_sample() -> None:
    """A gene of the demo and the passage that it quotes are two wordings of one idea."""
    from genomes.demo import SAMPLES, read_sample

    lineages = [read_sample(name)["papers"] for name in SAMPLES]
    papers = [paper for lineage in lineages for paper in lineage]

    def genes(paper: Gene, words: str, *, cites: bool) -> list[Gene]:
        return [gene(each["role"], each[words], each["quote"] if cites else "") for each in paper["genes"]]

    for cites in (True, False):
        reworded = [(genes(paper, "quote", cites=cites), genes(paper, "content", cites=cites)) for paper in papers]
        tally(f"Demo, reworded, {'with' if cites else 'without'} evidence", reworded, has_partners=True)
    steps = [step for lineage in lineages for step in pairwise(lineage)]
    others = [(genes(one, "content", cites=True), genes(other, "content", cites=True)) for one, other in steps]
    tally("Demo, another paper of the lineage", others, has_partners=False)


def check_lineages(folder: Path) -> None:
    """A paper's key contribution mostly restates its mechanism. Neither has evidence."""
    lineages = [json.loads(file.read_text(encoding="utf-8"))["papers"] for file in sorted(folder.glob("*.json"))]

    def genes(paper: Gene) -> list[Gene]:
        found = [gene(role, paper["idea_genome"].get(f"{field}_genome") or "") for field, role in ROLES.items()]
        return sorted(found, key=lambda each: each["role"] != "mechanism")

    papers = [paper for lineage in lineages for paper in lineage if paper.get("key_contribution")]
    restated = [([gene("mechanism", paper["key_contribution"])], genes(paper)) for paper in papers]
    tally("IG-Bench, key contribution as the mechanism", restated, has_partners=True)
    others = [(genes(one), genes(other)) for lineage in lineages for one, other in pairwise(lineage)]
    tally("IG-Bench, another paper of the lineage", others, has_partners=False)
    unrelated = [(genes(one), genes(other)) for pair in pairwise(lineages) for one, other in zip(*pair, strict=False)]
    tally("IG-Bench, a paper of another lineage", unrelated, has_partners=False)


def check_intervals(repeats: int = 2000) -> None:
    """Items differ in how hard they are for both sides, and in how well they suit each."""
    from ideagene.stats.shares import paired_difference

    random = np.random.default_rng(0)

    def chances(size: int, ease: float, lead: float) -> Any:
        return 1 / (1 + np.exp(-(random.normal(ease, 1, size) + random.normal([[lead], [0]], 1, (2, size)))))

    for items, most_trials in product((10, 30, 100), (1, 16)):
        shares = []
        for ease, lead in product((0, 2), (0, 1)):
            truth, held = -np.diff(chances(1_000_000, ease, lead).mean(axis=1))[0], 0
            for _ in range(repeats):
                trials = random.integers(1, most_trials + 1, items)
                hits = random.binomial(trials, chances(items, ease, lead))
                low, high = paired_difference(*(np.column_stack([side, trials]) for side in hits)).ci or (0, 0)
                held += low <= truth <= high
            shares.append(held / repeats)
        print(f"{items} items of up to {most_trials} trials: coverage {min(shares):.1%} to {max(shares):.1%}")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ideagene.settings")
    django.setup()
    check_sample()
    for name in sys.argv[1:]:
        check_lineages(Path(name))
    check_intervals()

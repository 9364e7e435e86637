"""What the genome editor's template needs, for a lone edit and for a campaign's item alike."""

import json
from collections.abc import Sequence
from typing import Any

from genomes.evidence import laid_out
from genomes.gene_json import LABEL_KINDS, MAX_QUOTE, Data
from genomes.models import Gene, Paper, PaperText
from genomes.vocabulary import GENE_TESTS, ContributionType, GeneRole


def doubts_about(gene: Gene) -> list[str]:
    doubts = sorted((GENE_TESTS[test], reason) for test, reason in gene.doubts.items() if test in GENE_TESTS)
    return [f"The model doubts that {test[0].lower()}{test[1:]} {reason}".strip() for test, reason in doubts]


def context(
    paper: Paper, text: PaperText | None, cards: Sequence[Data], notes: dict[str, Data], contribution_type: str
) -> dict[str, Any]:
    """`notes` says by key what the person cannot change: `needs_verdict`, `doubts` and `sides`."""
    return {
        "paper": paper,
        "text": text,
        "pieces": laid_out(text) if text else [],
        "cards": json.dumps(list(cards), ensure_ascii=False),
        "notes": json.dumps(notes, ensure_ascii=False),
        "roles": GeneRole.choices,
        "label_kinds": LABEL_KINDS,
        "max_quote": MAX_QUOTE,
        "types": ContributionType.choices,
        "contribution_type": contribution_type,
    }

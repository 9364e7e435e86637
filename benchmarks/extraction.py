"""How well a model's drafted genes cite abstracts whose sentences people have labelled by kind.

    python -m benchmarks.extraction csabstruct-test.jsonl FOLDER [--model NAME] [--abstracts 15] [--score-only]

The file is from CSAbstruct (github.com/allenai/sequential_sentence_classification). Its first abstracts are drafted by
the product's own code. FOLDER keeps the replies and the drafts, so the same command goes on after an interruption, and
--score-only needs no model. The prompts are the built-in ones, and there is no title, since the data has none.

A gene fits if more than half of the sentences that it cites are of a kind that suits its role, and one without evidence
does not. An abstract whose draft fails covers none of its sentences, and its tokens count. Two baselines read nothing:
"position alone" has a niche, a mechanism and a claim cite the first, middle and last sentence, and "citing everything"
has them cite every sentence. Shares are pooled, their intervals treat an abstract as a cluster, and differences are
paired by abstract.

This measures where a gene points, and not whether its words are true or useful. Kinds only approximate roles, so even
a good reader will not reach 100%. The manual's figures are of one run of SmolLM2-1.7B-Instruct with Q8_0 weights, on
Ollama 0.24.0 with a context of 4,096 tokens. The measures and abstracts were fixed beforehand, and no prompt was tuned.
That run took 45 calls and 99 s of CPU time an abstract, and no abstract failed.
"""

import argparse
import hashlib
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import django

from ideagene import environment
from ideagene.errors import Refusal
from ideagene.files.json import read_json
from ideagene.stats.bootstrap import Estimate
from ideagene.stats.shares import Share, estimate_share, paired_difference
from ideagene.text import count_of

if TYPE_CHECKING:
    from ideagene.llm.config import Model
    from ideagene.models import ModelRun

KINDS = ("background", "objective", "method", "result", "other")
FITTING_KINDS = {
    "niche": {"background", "objective"},
    "mechanism": {"method"},
    "observation": {"background", "result"},
    "limitation": {"background"},
    "delta": {"method"},
    "claim": {"result"},
}
KINDS_TO_COVER = {"method", "result"}
MEASURES = {
    "fitting": "genes whose evidence fits their role",
    "covered": "method and result sentences cited",
    "covered_fittingly": "the same, by a gene of a fitting role",
    "others_cited": "other sentences cited",
}

# A gene's role, and the indexes of the labelled sentences that it cites.
Citation = tuple[str, set[int]]
# Hits and trials in one abstract.
Tally = tuple[int, int]


@dataclass(frozen=True)
class Abstract:
    sentences: list[str]
    kinds: list[str]

    @property
    def content(self) -> str:
        return " ".join(self.sentences)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content.encode()).hexdigest()[:16]

    def sentences_in(self, spans: Sequence[Sequence[int]]) -> set[int]:
        """The product cuts sentences itself, so a span can hold part of a labelled sentence, or two of them."""
        starts = accumulate((len(sentence) + 1 for sentence in self.sentences), initial=0)
        places = [(start, start + len(sentence)) for start, sentence in zip(starts, self.sentences, strict=False)]
        return {n for n, (start, end) in enumerate(places) if any(low < end and start < high for low, high in spans)}


@dataclass
class Outcome:
    """What became of one abstract. Its cost includes failed calls and earlier, interrupted starts."""

    source: str
    is_finished: bool = False
    cause: str = ""
    genes: list[dict[str, Any]] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    cost: dict[str, int] = field(default_factory=dict)
    seconds: float = 0

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".part")
        partial.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
        partial.replace(path)


def load_outcome(path: Path) -> Outcome | None:
    return Outcome(**json.loads(path.read_text(encoding="utf-8"))) if path.exists() else None


def outcome_path(folder: Path, abstract: Abstract) -> Path:
    return folder / f"draft-{abstract.digest}.json"


def read_abstracts(path: Path, count: int) -> list[Abstract]:
    try:
        file = read_json(path.read_bytes())
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if file.faults:
        raise Refusal(f"{path}: {file.faults[0]}")
    entries = list(file.entries())
    if not 0 < count <= len(entries):
        raise Refusal(f"{path} holds {count_of(len(entries), 'abstract')}, so {count} cannot be taken.")
    return [_parse_abstract(entry, f"{path} {place}".strip()) for place, entry in entries[:count]]


def _parse_abstract(entry: Any, place: str) -> Abstract:
    match entry:
        case {"sentences": [*sentences], "labels": [*kinds]} if len(sentences) == len(kinds) > 0:
            if all(isinstance(sentence, str) for sentence in sentences) and all(kind in KINDS for kind in kinds):
                return Abstract(sentences, kinds)
    raise Refusal(f"{place} needs `sentences`, and as many `labels` out of {', '.join(KINDS)}.")


def draft_abstracts(abstracts: Sequence[Abstract], model: "Model", folder: Path) -> None:
    """Draft what is not finished or met a server's failure. Each abstract's run adds up its cost."""
    from genomes.extraction.prompts import GENOME_PROMPTS, source_detail
    from ideagene.llm.failures import SERVER_TROUBLE
    from ideagene.llm.runs import MAX_BUDGET
    from ideagene.models import ModelRun, Project

    source = source_detail(model.id, GENOME_PROMPTS)
    for path in folder.glob("draft-*.json"):
        if (earlier := load_outcome(path)) and earlier.source != source:
            raise Refusal(f"{folder} holds drafts by {earlier.source}. Name another folder for {source}.")
    project, _ = Project.objects.get_or_create(slug="benchmark", name="Benchmark")
    fields = {"model_name": model.name, "model_id": model.id, "prompts": GENOME_PROMPTS, "budget": MAX_BUDGET}
    runs = {
        each.digest: ModelRun.objects.get_or_create(fields, project=project, task=each.digest)[0] for each in abstracts
    }
    stopping = Event()

    def work(abstract: Abstract) -> None:
        path = outcome_path(folder, abstract)
        outcome = load_outcome(path) or Outcome(source)
        if (not outcome.is_finished or outcome.cause in SERVER_TROUBLE) and not stopping.is_set():
            _draft_abstract(abstract, model, runs[abstract.digest], outcome, path, stopping)

    with ThreadPoolExecutor(model.concurrency) as pool:
        try:
            list(pool.map(work, {each.digest: each for each in abstracts}.values()))
        finally:
            stopping.set()


class _Stopped(Exception):
    """Ctrl+C was pressed, or another abstract met a failure that all would meet."""


def _draft_abstract(
    abstract: Abstract, model: "Model", run: "ModelRun", outcome: Outcome, path: Path, stopping: Event
) -> None:
    from django.db import connection

    from genomes.extraction.drafts import draft_genome
    from genomes.models import Paper, PaperText
    from ideagene.llm.client import Client
    from ideagene.llm.failures import STOPS_RUN, Cause

    began = time.monotonic() - outcome.seconds

    def pulse() -> None:
        if stopping.is_set():
            raise _Stopped

    def save(*_progress: object) -> None:
        run.refresh_from_db()
        names = ("prompt_tokens", "completion_tokens", "calls", "estimated_calls")
        outcome.cost, outcome.seconds = {name: getattr(run, name) for name in names}, time.monotonic() - began
        outcome.save(path)

    try:
        # CSAbstruct has no titles.
        draft = draft_genome(Client(model, run, pulse), PaperText(paper=Paper(), content=abstract.content), save)
        outcome.genes = [{"role": gene.role, "content": gene.content, "spans": gene.spans} for gene in draft.genes]
        outcome.counts, outcome.cause, outcome.is_finished = draft.counts, "", True
    except Refusal as failure:
        if (cause := getattr(failure, "cause", Cause.OTHER)) in STOPS_RUN:
            stopping.set()
            raise
        outcome.cause, outcome.is_finished = str(cause), True
    except _Stopped:
        return
    finally:
        save()
        connection.close()
    print(f"{path.name}: {outcome.cause or count_of(len(outcome.genes), 'gene')}", file=sys.stderr)


def cite_by_position(abstract: Abstract) -> list[Citation]:
    size = len(abstract.sentences)
    return [("niche", {0}), ("mechanism", {size // 2}), ("claim", {size - 1})]


def cite_everything(abstract: Abstract) -> list[Citation]:
    return [(role, set(range(len(abstract.sentences)))) for role, _ in cite_by_position(abstract)]


def fits(abstract: Abstract, role: str, cited: set[int]) -> bool:
    """More than half of the cited sentences must be of a fitting kind, so a gene without evidence does not fit."""
    return 2 * sum(abstract.kinds[n] in FITTING_KINDS[role] for n in cited) > len(cited)


def score(abstract: Abstract, genes: Sequence[Citation]) -> dict[str, Tally]:
    wanted = {n for n, kind in enumerate(abstract.kinds) if kind in KINDS_TO_COVER}
    cited = {n for _, numbers in genes for n in numbers}
    fittingly = {n for role, numbers in genes for n in numbers if abstract.kinds[n] in FITTING_KINDS[role]}
    return {
        "fitting": (sum(fits(abstract, *gene) for gene in genes), len(genes)),
        "covered": (len(wanted & cited), len(wanted)),
        "covered_fittingly": (len(wanted & fittingly), len(wanted)),
        "others_cited": (len(cited - wanted), len(abstract.kinds) - len(wanted)),
    }


def pooled_share(tallies: Sequence[Tally]) -> Share:
    return estimate_share([hits for hits, _ in tallies], [trials for _, trials in tallies])


def _describe_share(tallies: Sequence[Tally]) -> str:
    share, (hits, trials) = pooled_share(tallies), map(sum, zip(*tallies, strict=True))
    return (
        f"{hits}/{trials}, {share.value:.0%} ({share.ci[0] * 100:.0f} to {share.ci[1] * 100:.0f})" if share.ci else "–"
    )


def _describe_difference(difference: Estimate) -> str:
    if difference.value is None or difference.ci is None:
        return "–"
    return f"{difference.value * 100:+.0f} ({difference.ci[0] * 100:+.0f} to {difference.ci[1] * 100:+.0f})"


def write_report(abstracts: Sequence[Abstract], folder: Path) -> str:
    outcomes = [
        found for each in abstracts if (found := load_outcome(outcome_path(folder, each))) and found.is_finished
    ]
    if len(outcomes) < len(abstracts):
        raise Refusal(f"{folder} holds {len(outcomes)} of the {len(abstracts)} drafts. Run without --score-only.")
    drafted = [
        [(gene["role"], abstract.sentences_in(gene["spans"])) for gene in outcome.genes]
        for abstract, outcome in zip(abstracts, outcomes, strict=True)
    ]
    scores = [
        list(map(score, abstracts, genes))
        for genes in (drafted, map(cite_by_position, abstracts), map(cite_everything, abstracts))
    ]
    rows = ["| 95% intervals | model | position alone | model less position, in points | citing everything |"]
    rows.append("|---" * 5 + "|")
    for measure, caption in MEASURES.items():
        model, position, everything = ([each[measure] for each in column] for column in scores)
        difference = _describe_difference(paired_difference(model, position))
        cells = [caption, _describe_share(model), _describe_share(position), difference, _describe_share(everything)]
        rows.append(f"| {' | '.join(cells)} |")
    verdicts = Counter(
        (gene[0], fits(each, *gene)) for each, genes in zip(abstracts, drafted, strict=True) for gene in genes
    )
    by_role = (
        f"{role} {verdicts[role, True]}/{verdicts[role, True] + verdicts[role, False]}" for role in FITTING_KINDS
    )
    causes = Counter(outcome.cause for outcome in outcomes if outcome.cause)
    failures = ", ".join(f"{number} {cause}" for cause, number in sorted(causes.items()))
    totals = sum((Counter(outcome.counts | outcome.cost) for outcome in outcomes), Counter[str]())
    return "\n".join(
        [
            f"{outcomes[0].source} on {count_of(len(abstracts), 'abstract')}",
            "",
            *rows,
            "",
            f"Fitting, by role: {', '.join(by_role)}.",
            f"Abstracts that failed, and so cover nothing: {failures or 'none'}.",
            f"Genes: {totals['ungrounded']} without evidence, {totals['evidence_found']} with evidence that "
            f"a search found, {totals['several_roles']} given under several roles.",
            f"Tokens: {totals['prompt_tokens']:,} read and {totals['completion_tokens']:,} written, "
            f"in {count_of(totals['calls'], 'call')} ({totals['estimated_calls']} estimated).",
            f"Wall time: {sum(outcome.seconds for outcome in outcomes) / len(outcomes):.1f} s an abstract.",
        ]
    )


def _prepare_drafting(folder: Path, name: str) -> "Model":
    """Keep the database in `folder`, away from the lab's own, and return the model as the lab has set it."""
    usual = environment.data_dir()
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_DATA_DIR=str(folder / "replies"))
    django.setup()
    from django.test import override_settings

    from ideagene.db.setup import prepare
    from ideagene.llm.config import get_model

    with override_settings(DATA_DIR=usual):
        model = get_model(name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"{folder} cannot be made: {error.strerror}.") from None
    prepare()
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="", help="a model's name; the default model if left out")
    parser.add_argument("--abstracts", type=int, default=15, help="how many, from the top of the file")
    parser.add_argument("--score-only", action="store_true", help="score the folder's drafts, and ask no model")
    options = parser.parse_args()
    try:
        abstracts = read_abstracts(options.file, options.abstracts)
        if not options.score_only:
            draft_abstracts(abstracts, _prepare_drafting(options.folder, options.model), options.folder)
        print(write_report(abstracts, options.folder))
    except Refusal as refusal:
        sys.exit(f"Error: {refusal}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")


if __name__ == "__main__":
    main()

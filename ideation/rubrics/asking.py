"""What a model is asked in order to write a rubric, and to try one. It loads pydantic, so import it late."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from ideagene.llm.client import Client
from ideagene.llm.failures import SERVER_TROUBLE, STOPS_RUN, Cause, ModelFailure
from ideagene.llm.prompts import Prompt, estimate_tokens
from ideagene.llm.schemas import Line
from ideation.criteria import Criterion, rubric_text
from ideation.models.ideas import IdeaDraft, NoveltyCheck
from ideation.rubrics.evidence import Example, across_the_scale
from ideation.writing.briefing import background_of, nearest_work
from ideation.writing.fitting import cut, shares
from ideation.writing.panel import JUDGES_NOVELTY
from ideation.writing.reviewing import review

MOST_EXAMPLES = 40
LEAST_FOR_AN_EXAMPLE = 250
REMARK_TOKENS = 50

Level = Annotated[Line, Field(min_length=1, max_length=600)]


class Scale(BaseModel):
    score_1: Level
    score_2: Level
    score_3: Level
    score_4: Level
    score_5: Level


def induce(client: Client, prompt: Prompt, criterion: Criterion, examples: Sequence[Example]) -> tuple[str, int]:
    """The rubric, and the number of ratings that fitted the model's window."""
    names = {"stage": criterion.stage, "criterion": criterion.code, "question": criterion.question}
    room = client.room(prompt, Scale, examples="", **names)
    shown = across_the_scale(examples)[: max(0, min(MOST_EXAMPLES, room // LEAST_FOR_AN_EXAMPLE))]
    if not shown:
        raise ModelFailure(Cause.TOO_LONG, "The model's context has no room for one rated text.")
    texts = dict(IdeaDraft.objects.filter(pk__in=[each.draft for each in shown]).values_list("pk", "text"))
    frames = [_frame(each) for each in shown]
    room -= sum(estimate_tokens("".join(frame)) + 2 for frame in frames)
    allowed = shares([estimate_tokens(texts[each.draft]) for each in shown], room, [1] * len(shown))
    blocks = [
        f"{before}{cut(texts[each.draft], tokens)}{after}"
        for each, (before, after), tokens in zip(shown, frames, allowed, strict=True)
    ]
    scale = client.ask(prompt, Scale, temperature=0, sample=0, examples="\n\n".join(blocks), **names)
    return rubric_text(criterion.question, tuple(scale.model_dump().values())), sum(len(e.scores) for e in shown)


def _frame(example: Example) -> tuple[str, str]:
    remark = f"\nRemark: {cut(' '.join(example.remarks[0].split()), REMARK_TOKENS)}" if example.remarks else ""
    return "<text>\n", f"\n</text>\nScores: {', '.join(map(str, example.scores))}{remark}"


def score(client: Client, criterion: Criterion, rubric: str, draft: IdeaDraft) -> int | None:
    """Asked just as a reviewer is. None when the reply was of no use."""
    nearest = ""
    if JUDGES_NOVELTY.get(criterion.stage) == criterion.code:
        check = NoveltyCheck.objects.filter(draft=draft).first()
        nearest = nearest_work(check.papers) if check else ""
    told = {"rubric": rubric, "text": draft.text, "background": background_of(draft), "nearest": nearest}
    try:
        return review(client, stage=criterion.stage, criterion=criterion.code, **told).score
    except ModelFailure as failure:
        if failure.cause in STOPS_RUN | SERVER_TROUBLE:
            raise
        return None

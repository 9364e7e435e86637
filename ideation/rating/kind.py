"""The rating kind: people score an idea from 1 to 5 on each of the 15 criteria."""

import random
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import Any, NotRequired, TypedDict, cast

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from annotation.kinds import Data, FormData, Label, NewItem, OpinionKind, warn_about_papers
from annotation.models import Assignment, Campaign, Item
from annotation.validation import clean_note
from genomes.models import Paper
from ideagene.db.conditions import written_out
from ideagene.errors import Invalid
from ideagene.grouping import group_by, group_by_key
from ideagene.language import translated, translated_count
from ideagene.models import Member, Project, Source
from ideagene.stats.scales import Scale
from ideagene.text import clean_line, clean_text, count_of, shorten
from ideation.blinding import RATING, record_ancestry_seen, topic_of
from ideation.criteria import ALL_CRITERIA, CRITERIA, CRITERIA_BY_KEY, SCORES
from ideation.models import Authorship, Idea, IdeaDraft
from ideation.rating.core_papers import MAY_BE_IN_TRAINING, awaits_author, compare_with_cutoff, is_from_paper_of
from ideation.rating.ratings import counted_answers, scores_in


class RatingAnswer(TypedDict):
    """Each stage's scores from 1 to 5, by criterion."""

    problem: dict[str, int]
    method: dict[str, int]
    experiment: dict[str, int]
    rationale: NotRequired[str]


class RatingKind(OpinionKind):
    code = RATING
    title = gettext_noop("Ratings")
    purpose = gettext_noop("Score anonymous research ideas from 1 to 5 on 15 criteria.")
    template = "ideation/ratings/screen.html"
    agreement_fields = list(CRITERIA_BY_KEY)
    outdated_because = "on an idea that has since been rewritten"
    groups_title = "Core papers"
    default_overlap = 1
    default_extra_share = 20
    rationale_hint = gettext_noop("Optional: what raised or lowered your scores?")
    unsure_hint = gettext_noop(
        "This counts as your answer, but gives no scores. If the idea is too vague to judge, score it low. "
        "If it is only outside your field, skip it instead."
    )

    def groups(self, project: Project) -> list[tuple[int, str]]:
        ideas = project.ideas.finished().filter(paper__is_archived=False)
        papers = ideas.values_list("paper", "paper__title").annotate(ideas=Count("pk"))
        return [(pk, f"{title} ({count_of(ideas, 'idea')})") for pk, title, ideas in papers.order_by("paper__title")]

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        ideas = project.ideas.finished().filter(paper__is_archived=False)
        return make_rating_items(ideas if groups is None else ideas.filter(paper__in=groups))

    def why_no_items(self, project: Project) -> str:
        return "There is no finished idea to rate. Write some first, on the Ideas page or with the ideate command."

    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        return remake_items(old)

    def outdated(self, live: QuerySet[Item]) -> list[int]:
        return outdated_items(live)

    def subject_url(self, item: Item) -> str:
        return Idea(pk=item.subject).get_absolute_url()

    def results_url(self, campaign: Campaign) -> str:
        return reverse("ratings", args=[campaign.project.slug])

    def payload(self, item: Item) -> Data:
        return next(self.payloads([item]))

    def payloads(self, items: Sequence[Item]) -> Iterator[Data]:
        criteria = {stage: [criterion.code for criterion in some] for stage, some in CRITERIA.items()}
        for item, shown in zip(items, _shown_to_raters(items), strict=True):
            yield {"id": item.pk, **shown, "criteria": criteria}

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        shown, given = shown_to_rater(item), dict(scores_in(values))
        stages = [(stage, shown[stage], [(c, given.get(c.key)) for c in some]) for stage, some in CRITERIA.items()]
        return {"values": values, "core": shown["paper"], "stages": stages}

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        given = [dict(scores_in(answer)) for answer in answers]
        return [(str(each), [str(scores.get(each.key, "")) for scores in given]) for each in ALL_CRITERIA]

    def from_form(self, item: Item, form: FormData) -> Data:
        return read_rating_form(form)

    def clean(self, item: Item, raw: Data) -> RatingAnswer:
        return clean_rating(raw)

    def labels(self, answer: Data) -> list[Label]:
        return [(key, "", score) for key, score in scores_in(answer)]

    def scale(self, field: str) -> Scale:
        return Scale(SCORES, "ordinal")

    def barred(self, member: Member) -> Q:
        """Ideas that wait for their paper's author, and those that the member rated in another campaign."""
        rated = counted_answers().filter(member=member, item__topic=OuterRef("topic"))
        rated = rated.exclude(item=OuterRef("pk")).exclude(item__state=Item.State.SUPERSEDED)
        return (awaits_author() & ~is_from_paper_of(member)) | Q(Exists(rated.filter(item__shown=OuterRef("shown"))))

    def barred_among(self, items: QuerySet[Item], people: Sequence[Member]) -> Iterator[tuple[int, Collection[int]]]:
        everyone = {person.pk for person in people}
        authors = group_by_key(Authorship.objects.filter(member__in=everyone).values_list("paper", "member"))
        for pk, paper in items.filter(awaits_author()).values_list("pk", "group"):
            yield pk, everyone.difference(authors[paper])
        rated = counted_answers().filter(member__in=everyone).exclude(item__state=Item.State.SUPERSEDED)
        same = items.filter(topic=OuterRef("item__topic"), shown=OuterRef("item__shown"))
        rows = rated.filter(Exists(same.exclude(pk=OuterRef("item")))).values_list(
            "item__topic", "item", "item__shown", "member"
        )
        by_topic = group_by(rows, itemgetter(0))
        for pk, topic, shown in items.filter(topic__in=rows.values("item__topic")).values_list("pk", "topic", "shown"):
            yield pk, [member for _, item, other, member in by_topic[topic] if item != pk and other == shown]

    def why_waiting(self, campaign: Campaign, member: Member) -> str:
        if not (held := _held_for_authors(campaign).filter(~is_from_paper_of(member)).count()):
            return ""
        return gettext("Held for the authors of their core papers: %(ideas)s. An admin can lift that.") % {
            "ideas": translated_count(held, "idea")
        }

    def choose(self, campaign: Campaign, member: Member, offered: QuerySet[Item]) -> Item | None:
        return offered.filter(is_from_paper_of(member)).order_by("position").first()

    def record_lease(self, assignment: Assignment) -> None:
        if (member := assignment.member).source == Source.PERSON:
            record_ancestry_seen(member, [assignment.item.group])

    def has_met_label(self, member: Member, item: Item) -> bool:
        """Whoever started an idea chose its variant and model."""
        return Idea.objects.filter(pk=item.subject, started_by=member).exists()

    def papers(self, campaign: Campaign) -> QuerySet[Paper]:
        return Paper.objects.filter(pk__in=campaign.items.values("group"))

    def warnings(self, campaign: Campaign) -> list[str]:
        ideas = Idea.objects.filter(pk__in=campaign.items.values("subject"))
        dates = ideas.values_list("paper", "paper__year", "training_cutoff").distinct()
        old = {paper for paper, year, cutoff in dates if compare_with_cutoff(year, cutoff) in MAY_BE_IN_TRAINING}
        found = warn_about_papers(
            self.papers(campaign).filter(pk__in=old),
            "a date no later than the model's training cut-off",
            "The model may have read the work that followed.",
        )
        if held := _held_for_authors(campaign).count():
            found.append(f"Held for the authors of their core papers: {count_of(held, 'idea')}. See the Ratings page.")
        return found


def _held_for_authors(campaign: Campaign) -> QuerySet[Item]:
    return campaign.items.filter(awaits_author(), state=Item.State.OPEN)


def make_rating_items(ideas: QuerySet[Idea]) -> Iterator[NewItem]:
    """Keep a paper's ideas together, but shuffle them: the order of their writing would give away their variants."""
    for paper in ideas.order_by("paper").values_list("paper", flat=True).distinct():
        items = [_item_for(idea) for idea in ideas.filter(paper=paper)]
        yield from random.sample(items, len(items))


def _kept_draft_ids(idea: Idea) -> list[int | None]:
    return [idea.problem_id, idea.method_id, idea.experiment_id]


def _item_for(idea: Idea) -> NewItem:
    paper = (idea.sources or {})["core"]
    core = {name: paper[name] for name in ("title", "year", "abstract")}
    shown = {"paper": core, "drafts": _kept_draft_ids(idea), "is_steered": idea.is_steered}
    return NewItem(f"An idea from {core['title']}", idea.pk, idea.paper_id, topic_of(idea.pk), shown)


def remake_items(old: Sequence[Item]) -> list[NewItem]:
    """Make the items anew from their ideas. An idea that is being rewritten keeps its old drafts."""
    ideas = Idea.objects.finished().in_bulk([item.subject for item in old])
    return [
        _item_for(ideas[item.subject])
        if item.subject in ideas
        else NewItem(item.title, item.subject, item.group, item.topic, item.shown)
        for item in old
    ]


def outdated_items(live: QuerySet[Item]) -> list[int]:
    """The ids of the items whose idea has since been finished with other drafts."""
    ideas = Idea.objects.finished().filter(pk__in=live.values("subject")).defer("sources")
    kept = {idea.pk: _kept_draft_ids(idea) for idea in ideas}
    rows = live.values_list("pk", "subject", "shown__drafts")
    return [pk for pk, idea, drafts in rows if kept.get(idea, drafts) != drafts]


def shown_to_rater(item: Item) -> dict[str, Any]:
    """All that a rater is shown. It holds no model instance, so that no template can reach the variant or a review."""
    return _shown_to_raters([item])[0]


def _shown_to_raters(items: Sequence[Item]) -> list[dict[str, Any]]:
    drafts = IdeaDraft.objects.filter(pk__in=written_out(pk for item in items for pk in item.shown["drafts"]))
    texts = {pk: (stage, text) for pk, stage, text in drafts.values_list("pk", "stage", "text")}
    return [
        {"paper": item.shown["paper"], **dict(texts[pk] for pk in item.shown["drafts"] if pk in texts)}
        for item in items
    ]


def _parse_score(given: Any) -> int | None:
    spelt = given.strip() if isinstance(given, str) else f"{given:g}" if type(given) is float else repr(given)
    return next((score for score in SCORES if spelt == str(score)), None)


def read_rating_form(form: FormData) -> Data:
    values: Data = {stage: {} for stage in CRITERIA}
    for criterion in ALL_CRITERIA:
        if score := _parse_score(form.get(criterion.key)):
            values[criterion.stage][criterion.code] = score
    return values | {"rationale": clean_text(str(form.get("rationale", "")))}


def clean_rating(raw: Data) -> RatingAnswer:
    errors = _unknown_key_errors(raw, [*CRITERIA, "rationale"])
    answer: Data = {}
    for stage, criteria in CRITERIA.items():
        codes, given = [criterion.code for criterion in criteria], raw.get(stage) or {}
        if not isinstance(given, dict):
            errors[stage] = [f"`{stage}` must be an object with a score for each of: {', '.join(codes)}."]
            continue
        errors |= _unknown_key_errors(given, codes, prefix=f"{stage}.")
        answer[stage] = {code: _parse_score(given.get(code)) for code in codes}
        for code in (code for code in codes if answer[stage][code] is None):
            errors[f"{stage}.{code}"] = [
                gettext("Score the %(stage)s's %(code)s from 1 to 5.")
                % {"stage": translated(stage), "code": translated(code)}
            ]
    try:
        answer["rationale"] = clean_note(raw.get("rationale"), "rationale")
    except Invalid as invalid:
        errors |= invalid.errors
    if errors:
        raise Invalid(errors)
    return cast(RatingAnswer, answer)


def _unknown_key_errors(given: Data, keys: list[str], prefix: str = "") -> dict[str, list[str]]:
    message = f"Unknown key. Use {', '.join(keys)}."
    return {prefix + shorten(clean_line(key), 40): [message] for key in given if key not in keys}

"""The battle kind: which of two anonymous proposals is better?"""

from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import Any, cast

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from annotation.kinds import Data, FormData, Label, NewItem, OpinionKind
from annotation.models import Assignment, Campaign, Item
from annotation.participants import annotators_of
from annotation.validation import clean_note
from arena.battles import pairs
from arena.battles.votes import DIMENSIONS, FIELDS, LEFT, VERDICTS, BattleAnswer, counted_votes
from arena.blinding import BATTLE, record_lineage_labels_seen, spoiling_questions
from arena.models import HAS_WITHDRAWN, IS_VOID, Battle, Proposal, Question, System
from genomes.blinding import record_fates_seen
from genomes.models import Sighting
from ideagene.errors import Invalid
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Member, Project, Source
from ideagene.stats.scales import Scale
from ideagene.text import clean_line, clean_text, count_of, shorten

HINTS = {
    "heredity": gettext_noop(
        "Does it take up the right parent genes, keep the mechanism, and answer a real limitation?"
    ),
    "variation": gettext_noop("Is it new, beyond a cosmetic recombination?"),
    "selection": gettext_noop("Is it feasible, and does it open further work?"),
}
ANSWER_KEYS = (*FIELDS, "rationale")
PASSAGES_QUOTED = 5
NO_NEED_TO_FINISH = (
    "Nobody has to judge all the pairs. They are handed out where a vote tells most, so close the campaign once "
    "the leaderboard's intervals are narrow enough."
)


class BattleKind(OpinionKind):
    code = BATTLE
    title = gettext_noop("Battles")
    purpose = gettext_noop("Say which of two anonymous proposals for one question is better.")
    template = "arena/battles/screen.html"
    agreement_fields = list(FIELDS)
    groups_title = "Questions"
    outdated_because = "with a proposal that has since been replaced"
    # A vote on a fresh pair tells more than a second one. The share that is judged twice measures agreement.
    default_overlap = 1
    default_extra_share = 20
    rationale_hint = gettext_noop("Optional: what decided it?")
    unsure_hint = gettext_noop(
        "This counts as your answer, but not as a vote. If the two are equally good, choose Tie. If the "
        "question is only outside your field, skip it instead."
    )

    def groups(self, project: Project) -> list[tuple[int, str]]:
        sizes = pairs.count_pairs(project)
        titles = project.questions.order_by("domain", "title", "pk").values_list("pk", "title")
        return [(pk, f"{title} ({count_of(sizes[pk], 'pair')})") for pk, title in titles if pk in sizes]

    def groups_in(self, lineages: Collection[int]) -> Collection[int]:
        return list(Question.objects.filter(lineage__in=lineages).values_list("pk", flat=True))

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        return pairs.new_items(project.questions.all() if groups is None else project.questions.filter(pk__in=groups))

    def why_no_items(self, project: Project) -> str:
        return pairs.NONE_YET

    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        return pairs.remake(old)

    def outdated(self, live: QuerySet[Item]) -> list[int]:
        return list(pairs.replacement_pairs(live.filter(_is_set_aside()).order_by("-pk")))

    def subject_url(self, item: Item) -> str:
        return reverse("battle", args=[item.subject])

    def results_url(self, campaign: Campaign) -> str:
        return reverse("arena-board", args=[campaign.project.slug])

    def payload(self, item: Item) -> Data:
        return next(self.payloads([item]))

    def payloads(self, items: Sequence[Item]) -> Iterator[Data]:
        battles = pairs.load_blind_battles({item.subject for item in items})
        for item in items:
            shown = battles[item.subject]
            question = shown["question"]
            asked: Data = {name: getattr(question, name) for name in ("title", "text", "criterion")}
            asked["lineage"] = question.lineage_id
            yield {"id": item.pk, "question": asked, "setting": shown["setting"], **dict(shown["sides"])}

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        rows = [(name, values.get(name, ""), HINTS[name]) for name in DIMENSIONS]
        return {**pairs.load_blind_battle(item.subject), "values": values, "verdicts": VERDICTS, "dimensions": rows}

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        return [(field.capitalize(), [answer.get(field, "") for answer in answers]) for field in FIELDS]

    def from_form(self, item: Item, form: FormData) -> Data:
        return answer_from_form(form)

    def clean(self, item: Item, raw: Data) -> BattleAnswer:
        return clean_answer(raw)

    def spoilers(self, member: Member) -> Q:
        questions = spoiling_questions(member)
        return Q(group__in=questions) if questions else super().spoilers(member)

    def barred(self, member: Member) -> Q:
        """The member's own systems' battles, pairs that they judged elsewhere, and pairs that are set aside."""
        own = member.systems.values("pk")
        is_theirs = Battle.objects.filter(Q(left__system__in=own) | Q(right__system__in=own), pk=OuterRef("subject"))
        judged = counted_votes().filter(member=member, item__topic=OuterRef("topic")).exclude(item=OuterRef("pk"))
        return Q(Exists(is_theirs)) | Q(Exists(judged)) | _is_set_aside()

    def barred_among(self, items: QuerySet[Item], people: Sequence[Member]) -> Iterator[tuple[int, Collection[int]]]:
        everyone = [person.pk for person in people]
        yield from ((pk, everyone) for pk in items.filter(_is_set_aside()).values_list("pk", flat=True))
        authors = group_by_key(System.objects.filter(authors__in=everyone).values_list("pk", "authors"))
        writers = {
            pk: authors[system]
            for pk, system in Proposal.objects.filter(system__in=authors).values_list("pk", "system")
        }
        for pk, *sides in items.values_list("pk", "shown__left", "shown__right") if writers else ():
            yield from ((pk, writers[side]) for side in sides if side in writers)
        votes = counted_votes().filter(member__in=everyone)
        judged = group_by(votes.values_list("item__topic", "item", "member"), itemgetter(0))
        for pk, topic in items.filter(topic__in=votes.values("item__topic")).values_list("pk", "topic"):
            if judges := [member for _, item, member in judged[topic] if item != pk]:
                yield pk, judges

    def set_aside(self) -> Q:
        return _is_set_aside()

    def choose(self, campaign: Campaign, member: Member, offered: QuerySet[Item]) -> Item | None:
        from arena.battles.next_battle import choose_battle

        return choose_battle(campaign, member, offered)

    def record_lease(self, assignment: Assignment) -> None:
        if (member := assignment.member).source == Source.PERSON:
            shown = Proposal.objects.filter(pk=assignment.item.shown[LEFT]).select_related("question")
            left = shown.only("question__limitation", "question__paper", "setting").get()
            record_lineage_labels_seen(member, [left])
            if gene := left.question.limitation:
                record_fates_seen(member, [gene])

    def has_met_label(self, member: Member, item: Item) -> bool:
        return member.sightings.filter(topic=Question(pk=item.group).topic, of=Sighting.Of.LABEL).exists()

    def warnings(self, campaign: Campaign) -> list[str]:
        return campaign_warnings(campaign)

    def labels(self, answer: Data) -> list[Label]:
        return [(field, "", answer[field]) for field in FIELDS if field in answer]

    def scale(self, field: str) -> Scale:
        return Scale(VERDICTS, is_ordered=True)

    def domains(self, project: Project) -> dict[int, str]:
        return dict(project.questions.exclude(domain="").values_list("pk", "domain"))


def _is_set_aside() -> Q:
    return Q(Exists(Battle.objects.filter(HAS_WITHDRAWN | IS_VOID, pk=OuterRef("subject"))))


def answer_from_form(form: FormData) -> Data:
    chosen = {field: form[field] for field in FIELDS if form.get(field) in VERDICTS}
    return chosen | {"rationale": clean_text(str(form.get("rationale", "")))}


def clean_answer(raw: Data) -> BattleAnswer:
    """A dimension without a verdict is left out."""
    unknown = [shorten(clean_line(key), 40) for key in raw if key not in ANSWER_KEYS]
    errors = {key: [f"Unknown key. Use {', '.join(ANSWER_KEYS)}."] for key in unknown}
    answer = {}
    for field in FIELDS:
        given = raw.get(field)
        verdict = given.strip().lower() if isinstance(given, str) else given
        if verdict in VERDICTS:
            answer[field] = verdict
        elif verdict not in (None, ""):
            errors[field] = [f"`{field}` must be left, right or tie."]
        elif field == "winner":
            errors[field] = [gettext("Say which is better overall: left, right or tie.")]
    try:
        answer["rationale"] = clean_note(raw.get("rationale"), "rationale")
    except Invalid as invalid:
        errors |= invalid.errors
    if errors:
        raise Invalid(errors)
    return cast(BattleAnswer, answer)


def campaign_warnings(campaign: Campaign) -> list[str]:
    """What an admin should know before people judge."""
    questions = Question.objects.filter(pk__in=campaign.items.filter(state=Item.State.OPEN).values("group"))
    warnings = self_naming_warnings(questions)
    topics = [question.topic for question in questions.only("pk")]
    seen = Sighting.objects.filter(of=Sighting.Of.LABEL, member__in=annotators_of(campaign), topic__in=topics)
    warnings += [
        f"{name} has seen who wrote the proposals for {count_of(number, 'question')}. Their votes on those are marked; "
        "take them out of the campaign if they must be fully blind."
        for name, number in sorted(seen.values_list("member__user__username").annotate(Count("pk")))
    ]
    if blank := questions.filter(text="").count():
        warnings.append(f"Judges will see only a title for {count_of(blank, 'question')}. Upload their texts.")
    elsewhere = counted_votes().filter(campaign__project=campaign.project_id).exclude(campaign=campaign)
    if again := campaign.items.filter(subject__in=elsewhere.values("item__subject")).count():
        warnings.append(f"Judged in another campaign: {count_of(again, 'pair')}. Nobody is given a pair twice.")
    return [*warnings, NO_NEED_TO_FINISH]


def self_naming_warnings(questions: QuerySet[Question]) -> list[str]:
    """The passages are quoted, since judges would read them anyway. Their systems are not named."""
    proposals = pairs.live_proposals(questions).exclude(self_naming="")
    if not (number := proposals.count()):
        return []
    rows = proposals.order_by("question", "self_naming").values_list("self_naming", "question__title")[:PASSAGES_QUOTED]
    listed = "; ".join(f"“{words}” in {shorten(title, 50)}" for words, title in rows)
    listed += "; …" if number > PASSAGES_QUOTED else ""
    which = "names its" if number == 1 else "name their"
    return [
        f"{count_of(number, 'proposal')} {which} own system ({listed}). Withdraw or "
        "replace them before people judge, or leave their votes out on the leaderboard."
    ]

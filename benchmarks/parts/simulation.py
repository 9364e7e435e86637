"""A simulated study, played day by day through the product's own functions under a clock that is set back."""

import json
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from itertools import product
from random import Random
from typing import Any
from unittest import mock

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from annotation import consent
from annotation.agreement.reports import request_report
from annotation.announcements import announce
from annotation.campaigns.lifecycle import open_campaign, set_status
from annotation.campaigns.pilots import open_pilot
from annotation.flags.review import resolve_flag
from annotation.flags.sending import flag_item
from annotation.kinds import Data, get_kind
from annotation.models import Campaign, Item, Rate
from annotation.models.campaigns import WITH_GOLD
from annotation.pay.rates import save_rate
from annotation.routing import Plan
from annotation.training.qualification import NotAdmitted
from annotation.training.setup import add_known_items, set_training
from annotation.work.adjudication import next_hearing, rule_on
from annotation.work.answering import submit_answer
from annotation.work.leasing import next_assignment
from annotation.work.timing import record_stint
from arena.models import Setting
from arena.proposals.questions import get_questions
from arena.proposals.submissions import add_proposal, get_or_create_system
from benchmarks.parts.ideagene_site import answer_to
from genomes.genes.versions import GeneRecord
from genomes.importing.records import LineageRecord, NodeRecord, PaperRecord, Reading, StepRecord
from genomes.importing.storage import store
from genomes.vocabulary import ContributionType, Driver, Dynamics, Ecology, GeneRole
from ideagene.accounts.profiles import change_profile
from ideagene.accounts.users import create_account
from ideagene.models import Member, Role, Source
from ideagene.models.accounts import CareerStage, ResearchField
from ideagene.projects.creation import create_project

PASSWORD = "simulated study"
DAYS = 21
FIRST_NAMES = ["Ada", "Bo", "Chen", "Dara", "Emil", "Farah", "Gita", "Hugo", "Ines", "Jun"]
LAST_NAMES = ["Sim", "Mock", "Faux", "Ersatz", "Proxy"]
# The number of lineages in each domain.
DOMAINS = {"Trial": 3, "Vision": 48, "Language": 60, "Biology": 36, "Robotics": 12}
PAPERS_IN_LINEAGE = 6
SYSTEMS = 6
UNSCREENED = 40
ROLES = [GeneRole.NICHE, GeneRole.MECHANISM, GeneRole.OBSERVATION, GeneRole.LIMITATION]
REASON = "Simulated: drawn at random."
CONSENT = "Simulated: we record your answers and the time that they take, and publish the answers under a number."
NOTES = [
    "The summary seems cut off.",
    "Is a survey in scope?",
    "These two genes say the same.",
    "The year looks wrong.",
]
ANNOUNCEMENTS = {2: "The campaigns are open.", 18: "We meet on Friday to go over the guidelines."}
FLAG_SHARE = 0.015
# The lead has answered the flags that came before this day.
ANSWERS_FLAGS_UNTIL = 16
SILENT_FROM = 9
SLIPS_FROM = 14


@dataclass
class Team:
    campaign: Campaign
    people: list[Member]
    first_day: int
    # Each person's chance of working on a day, on which they answer two items for each unit of the study's size.
    zeal: float
    # The chance of giving the true label, before and from the day `SLIPS_FROM`.
    care: tuple[float, float] = (0.93, 0.93)
    rulings_a_day: int = 4


@dataclass
class Study:
    size: int = 1
    # The people with a part in the story, by that part.
    cast: dict[str, Member] = field(default_factory=dict)

    def run(self) -> None:
        self.random, self.end = Random(1), timezone.now()
        self.now = self.end - timedelta(DAYS)
        with mock.patch("django.utils.timezone.now", lambda: self.now), transaction.atomic():
            self.project = create_project(name="Simulated study", is_demo=True)
            self.add_people()
            self.add_terms()
            self.add_lineages()
            teams = self.open_campaigns(self.run_pilot())
            for day, team in product(range(DAYS), teams):
                self.now = max(self.now, self.end - timedelta(DAYS - day, hours=-6))
                if day in ANNOUNCEMENTS and team is teams[0]:
                    announce(text=f"Simulated: {ANNOUNCEMENTS[day]}", by=self.lead)
                if day >= team.first_day:
                    self.work(team, day)
        for campaign in self.project.campaigns.all():
            request_report(campaign)

    def add_people(self) -> None:
        names, password = (" ".join(name[::-1]) for name in product(LAST_NAMES, FIRST_NAMES)), make_password(PASSWORD)

        def join(*roles: str) -> Member:
            user = create_account(next(names), is_simulated=True)
            user.password, user.last_login = password, self.now
            user.save()
            return Member.objects.create(project=self.project, user=user, **{f"is_{role}": True for role in roles})

        self.lead = self.cast["the lead"] = join(Role.ADMIN)
        self.annotators = [join(Role.ADMIN, Role.ANNOTATOR)]
        self.adjudicators = [join(Role.ADJUDICATOR) for _ in range(3)]
        others = [role for role in Role.values if role not in (Role.ADMIN, Role.ADJUDICATOR, Role.ANNOTATOR)]
        self.cast |= {f"a {role}": join(role) for role in others}
        self.annotators += [join(Role.ANNOTATOR) for _ in range(45 - len(others))]
        self.stuck, self.silent, self.absent = (self.annotators[number] for number in (20, 21, 30))
        self.cast |= {
            "an admin who annotates": self.annotators[0],
            "an adjudicator": self.adjudicators[0],
            "an annotator": self.annotators[1],
            "failed the qualification test": self.stuck,
            "has fallen silent": self.silent,
            "never began": self.absent,
        }

    def add_terms(self) -> None:
        """Rates, profiles, and a consent text that all have accepted but the one who never began."""
        random, slug = Random(2), self.project.slug
        for work, unit, amount in (("", "hour", "24"), ("adjudication", "hour", "36"), ("battle", "item", "1.5")):
            values = {"work": work, "unit": unit, "amount": Decimal(amount), "currency": "EUR"}
            save_rate(rate=Rate(project=self.project), by=self.lead, valid_from=self.now.date(), **values)
        consent.publish_text(project=self.project, text=CONSENT, by=self.lead)
        for member in (each for each in self.annotators + self.adjudicators if each != self.absent):
            consent.accept(member=member, version=1)
            change_profile(
                user=member.user,
                field=random.choice([ResearchField.COMPUTER_SCIENCE.value] * 12 + ResearchField.values),
                career_stage=random.choice([CareerStage.DOCTORAL.value] * 4 + CareerStage.values),
                credit_name=str(member),
                credited_in=[slug] if random.random() < 0.5 else [],
            )

    def add_lineages(self) -> None:
        lineages = [
            LineageRecord(
                f"{domain}-{number}".lower(),
                f"{domain} lineage {number}",
                [_node(f"{domain} method {number}.{place}", 2014 + place) for place in range(PAPERS_IN_LINEAGE)],
                [StepRecord([place], place + 1) for place in range(PAPERS_IN_LINEAGE - 1)],
                domain=domain,
                question=f"What should follow {domain} lineage {number}?" if domain == "Robotics" else "",
            )
            for domain, count in DOMAINS.items()
            for number in range(1, count * self.size + 1)
        ]
        unscreened = [PaperRecord(f"Candidate {n}", 2020, abstract="An invented one.") for n in range(UNSCREENED)]
        store(project=self.project, reading=Reading(lineages, papers=unscreened, is_simulated=True), name="invented")
        asked = get_questions(self.project, [lineage.key for lineage in lineages if lineage.question])
        for question, number in product(asked, range(1, SYSTEMS + 1)):
            plan = {"name": f"Idea {number}", "mechanism": f"An invented mechanism, number {number}, for {question}."}
            add_proposal(
                question=question,
                system=get_or_create_system(self.project, f"Simulated system {number}"),
                setting=Setting.LINEAGE,
                content=json.dumps(plan),
                source=Source.MODEL,
                source_detail="simulated",
            )

    def groups(self, domain: str) -> list[int]:
        return list(self.project.lineages.filter(domain=domain).values_list("pk", flat=True))

    def run_pilot(self) -> list[int]:
        """Return its items that have gold."""
        people, groups = self.annotators[1:4], self.groups("Trial")
        pilot = open_pilot(project=self.project, kind="diff", name="Pilot", size=8, groups=groups, annotators=people)
        for member in people:
            while self.answer(pilot, member, 0.9):
                pass
        set_status(campaign=pilot, status=Campaign.Status.CLOSED, by=self.lead)
        while self.rule(pilot, self.adjudicators[0]):
            pass
        return list(pilot.items.filter(state__in=WITH_GOLD).values_list("pk", flat=True))

    def open_campaigns(self, known: list[int]) -> list[Team]:
        def opened(name: str, kind: str, domain: str, people: slice, days_left: int) -> tuple[Campaign, list[Member]]:
            plan = Plan(deadline=self.end.date() + timedelta(days_left) if days_left else None)
            groups, team = self.groups(domain) if domain else None, self.annotators[people]
            options: dict[str, Any] = {"groups": groups, "annotators": team, "plan": plan, "by": self.lead}
            return open_campaign(project=self.project, kind=kind, name=name, **options), team

        teams = [
            Team(*opened("Vision diffs", "diff", "Vision", slice(14), 14), first_day=2, zeal=0.65),
            Team(*opened("Language diffs", "diff", "Language", slice(14, 28), 7), 2, 0.85, (0.95, 0.68), 2),
            Team(*opened("Biology genomes", "genome", "Biology", slice(28, 38), 21), first_day=5, zeal=0.75),
            Team(*opened("Proposal battles", "battle", "", slice(38, None), 0), first_day=10, zeal=0.8),
        ]
        language = teams[1].campaign
        set_training(campaign=language, by=self.lead, test_length=3, pass_mark=70, check_rate=0)
        add_known_items(campaign=language, item_ids=known[:3], purpose="qualification", by=self.lead)
        return teams

    def work(self, team: Team, day: int) -> None:
        for member in team.people:
            is_away = member == self.absent or (member == self.silent and day >= SILENT_FROM)
            if is_away or self.random.random() > team.zeal:
                continue
            for _ in range(2 * self.size):
                item = self.answer(team.campaign, member, 0 if member == self.stuck else team.care[day >= SLIPS_FROM])
                if item and not item.is_trial and self.random.random() < FLAG_SHARE:
                    flag = flag_item(item=item, note=f"Simulated: {self.random.choice(NOTES)}", by=member)
                    if day < ANSWERS_FLAGS_UNTIL:
                        resolve_flag(flag=flag, by=self.lead, reply="Simulated: thank you, answer it as it stands.")
        if not get_kind(team.campaign).is_opinion:
            for _ in range(team.rulings_a_day * self.size):
                self.rule(team.campaign, self.adjudicators[day % len(self.adjudicators)])

    def answer(self, campaign: Campaign, member: Member, care: float) -> Item | None:
        try:
            assignment = next_assignment(campaign=campaign, member=member)
        except NotAdmitted:
            return None
        if assignment is None:
            return None
        seconds = self.spend_time()
        submit_answer(assignment=assignment, raw=self.judgment(assignment.item, care))
        record_stint(assignment, "simulated", seconds, is_submitted=True)
        return assignment.item

    def rule(self, campaign: Campaign, member: Member) -> bool:
        if hearing := next_hearing(campaign=campaign, member=member):
            seconds = self.spend_time()
            rule_on(conflict=hearing.conflict, adjudicator=member, raw=self.judgment(hearing.conflict.item, 1))
            record_stint(hearing, "simulated", seconds, is_submitted=True)
        return hearing is not None

    def spend_time(self) -> float:
        seconds = self.random.uniform(120, 600) / self.size
        self.now += timedelta(seconds=seconds)
        return seconds

    def judgment(self, item: Item, care: float, shown: Data | None = None) -> Data:
        """Each label is the item's true one with the chance `care`, and else any. `shown` is the item's payload."""

        def label(name: str, choices: list[str]) -> str:
            source = Random(f"{item.topic} {name}") if self.random.random() < care else self.random
            return source.choice(choices)

        kind = item.campaign.kind
        if kind == "battle":
            return {"winner": label("winner", ["left", "left", "right", "right", "tie"]), "rationale": REASON}
        shown = shown or dict(get_kind(item.campaign).payload(item))
        if kind == "genome":
            verdicts = ["keep"] * 3 + ["reject"]
            genes = {str(gene["id"]): {"verdict": label(gene["role"], verdicts)} for gene in shown["genes"][1:]}
            genes[str(shown["genes"][0]["id"])] = {"verdict": "keep"}
            return {"genes": genes, "contribution_type": label("type", ContributionType.values), "rationale": REASON}
        answer = answer_to(shown)
        for gene in shown["sources"][0]["genes"]:
            if (fate := answer["fates"][str(gene["id"])])["targets"]:
                fate["fate"] = label(gene["role"], ["inherited", "mutated"])
        dynamics = [Dynamics.MUTATION.value, Dynamics.SPECIATION.value, Dynamics.ADAPTIVE_RADIATION.value]
        choices = {"dynamics": dynamics, "driver": Driver.values[:3], "ecology": Ecology.values}
        return answer | {name: label(name, each) for name, each in choices.items()} | {"rationale": REASON}


def _node(title: str, year: int) -> NodeRecord:
    summary, genes = "", []
    for role in ROLES:
        sentence = f"This is the invented {role} of {title}."
        genes.append(GeneRecord(role, sentence, spans=[(len(summary), len(summary) + len(sentence))]))
        summary += sentence + " "
    return NodeRecord(PaperRecord(title, year), summary.strip(), genes)

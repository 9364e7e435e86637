"""A simulated study of the paper's size, times a factor. Most of it is written in bulk, and settled by the product."""

import json
import os
from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from itertools import product
from math import ceil
from random import Random
from typing import Any
from unittest import mock

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotation import places
from annotation.agreement.reports import request_report
from annotation.announcements import announce
from annotation.auditing.reports import start_audit
from annotation.campaigns.lifecycle import open_campaign, set_status
from annotation.campaigns.progress import counted_assignments
from annotation.discussion.casebook import save_case
from annotation.draft_comparisons.runs import start_comparison
from annotation.flags.conversation import reply_to_flag
from annotation.flags.sending import flag_item
from annotation.guidelines import current_guideline
from annotation.kinds import Data, get_kind
from annotation.models import Answer, Assignment, Campaign, Comment, Conflict, Flag, Hearing, Item, Ruling, Stint
from annotation.pay.payments import add_adjustment, pay_month
from annotation.prompt_versions.versions import add_version
from annotation.releases.builder import start_release
from annotation.reports.people import refresh_report
from annotation.routing import Plan
from annotation.training.setup import add_known_items, set_training
from annotation.validation import clean_answer
from annotation.work.adjudication import next_hearing
from annotation.work.leasing import next_assignment
from annotation.work.settling import settle, settle_by_ruling
from annotation.work.withdrawal import withdraw_answers
from arena.battles.runs import start_judging
from arena.models import Battle, ModelVote, PesJudgment, PesPacket, Proposal, Setting
from arena.pes.packets import fill_packet
from arena.pes.rubric import SUBSCORES
from arena.pes.runs import TASK as PES_TASK
from arena.proposals.generation import TASK as GENERATION_TASK
from arena.proposals.questions import get_questions
from arena.proposals.submissions import add_proposal, get_or_create_system
from benchmarks.parts.invented_papers import Inventor
from benchmarks.parts.simulation import ROLES, Study
from exam import demo as exam_demo
from exam.answer_fields import slots_of
from exam.building.builds import BuildOptions, build_exam, start_build, store_build
from exam.exams import store_exam
from exam.models import Exam, Instance
from exam.scoring.sittings import start_sitting
from exam.solving.kind import sample_items
from genomes.extraction.runs import TASKS as DRAFT_TASKS
from genomes.genes.versions import GeneRecord, add_draft, correct_genome, gene_records
from genomes.importing import uploads
from genomes.importing.records import Reading
from genomes.importing.storage import store
from genomes.models import PaperText, Sighting
from ideagene.accounts.users import issue_token
from ideagene.db.transactions import batches
from ideagene.jobs.worker import run_due
from ideagene.models import Event, Job, Member, ModelRun, ModelUnit, Source
from ideagene.projects.creation import create_project
from ideation.criteria import CRITERIA
from ideation.entities.builds import start_building
from ideation.models import STAGES, DraftReview, Idea, IdeaDraft
from ideation.paper_drafts import edits as paper_drafts
from ideation.paper_drafts.reading.runs import start_reading
from ideation.writing.rounds import WRITING_TASK
from ideation.writing.sources import core_sources
from tests.support.model_server import ModelServer
from tests.support.pdfs import paper_pdf

DAYS, CLOSING_DAY = 42, 14
# These numbers are multiplied by the size.
LINEAGES, LONGEST_LINEAGE, UNSCREENED, QUESTIONS, EXAM_ITEMS, CORE_PAPERS, DRAFTS = 2_000, 200, 200, 30, 1_029, 100, 400
SYSTEMS, FULL_TEXT_EVERY = 14, 20
PANEL = ["Simulated judge A", "Simulated judge B", "Simulated judge C"]
VARIANTS = ["full", "core_only", "no_entities"]
CARE, RULED_SHARE, FLAG_SHARE, COMMENT_SHARE = 0.95, 0.8, 0.02, 0.2
SIMULATED = {"source": Source.SIMULATION}
INVENTED = {"source": Source.MODEL, "source_detail": "simulated"}


@dataclass
class LargeStudy(Study):
    """It has the people and the terms of `Study`, and a closed and an open campaign of each kind."""

    factor: float = 1

    def run(self) -> None:
        self.random, self.end = Random(1), timezone.now()
        self.now, self.invent = self.end - timedelta(DAYS + 1), Inventor(Random(2))
        with mock.patch("django.utils.timezone.now", lambda: self.now), transaction.atomic():
            self.project = create_project(name="Large study", is_demo=True)
            self.add_people()
            self.add_terms()
            self.add_lineages()
            known = self.run_pilot()
            self.add_proposals()
            self.add_scores()
            self.add_ideas()
            self.run_campaigns(known)
        server = ModelServer()
        with mock.patch.dict(os.environ, server.environment):
            self.add_runs()
        server.stop()
        self.add_odds_and_ends()
        self.add_reports()
        if failed := list(Job.objects.filter(state=Job.State.FAILED).values_list("task", "error")):
            raise RuntimeError(f"Jobs failed: {failed}")

    def times(self, number: int) -> int:
        return ceil(number * self.factor)

    def add_lineages(self) -> None:
        lengths = [2 + number % 5 for number in range(self.times(LINEAGES))]
        asked = range(len(lengths) - self.times(QUESTIONS), len(lengths))
        records = [self.invent.lineage(f"line-{n}", each, has_question=n in asked) for n, each in enumerate(lengths)]
        records.append(self.invent.lineage("longest", self.times(LONGEST_LINEAGE)))
        for number, some in enumerate(batches(records, 500)):
            store(project=self.project, reading=Reading(list(some), is_simulated=True), name=f"invented-{number}.json")
        unscreened = [self.invent.paper(2020) for _ in range(self.times(UNSCREENED))]
        store(project=self.project, reading=Reading(papers=unscreened, is_simulated=True), name="invented.bib")
        for number, some in enumerate(batches(self.invent.papers[::FULL_TEXT_EVERY], 500)):
            papers = [replace(paper, full_text=self.invent.full_text()) for paper in some]
            store(project=self.project, reading=Reading(papers=papers, is_simulated=True), name=f"texts-{number}.zip")
        self.lineages = list(self.project.lineages.order_by("pk").values_list("pk", flat=True))
        self.questions = get_questions(self.project, [each.key for each in records if each.question])

    def groups(self, domain: str) -> list[int]:
        """The pilot's lineages."""
        return self.lineages[:4]

    def add_proposals(self) -> None:
        systems = [get_or_create_system(self.project, f"Simulated system {n}") for n in range(1, SYSTEMS + 1)]
        for question, system in product(self.questions, systems):
            plan = {part: self.invent.prose(6) for part in ("problem", "mechanism", "contribution", "evaluation_plan")}
            content = json.dumps({"name": self.invent.words(5), **plan})
            add_proposal(question=question, system=system, setting=Setting.LINEAGE, content=content, **INVENTED)

    def add_scores(self) -> None:
        """Gathering a packet's material is slow, so all packets have that of the last."""
        *others, last = list(Proposal.objects.order_by("pk"))
        fill_packet(filled := PesPacket.objects.create(proposal=last, panel=PANEL))
        filled.refresh_from_db()
        same = {name: getattr(filled, name) for name in ("panel", "material", "dynamics", "gates")}
        packets = [*PesPacket.objects.bulk_create(PesPacket(proposal=each, **same) for each in others), filled]
        said = {"is_parent_plausible": True, "verdict": "accept", "is_simulated": True}
        PesJudgment.objects.bulk_create(
            PesJudgment(packet=packet, model_id=judge, subscores=scores, reason=self.invent.remark(), **said)
            for packet, judge in product(packets, PANEL)
            for scores in [{name: self.random.randint(40, 80) + packet.proposal.system_id for name in SUBSCORES}]
        )

    def add_ideas(self) -> None:
        """Each stage has two rounds of drafts and reviews."""
        papers = self.project.papers.order_by("pk")[: self.times(CORE_PAPERS)]
        ended = {"endings": dict.fromkeys(STAGES, "rounds"), "rounds": 2}
        run = self.add_run(WRITING_TASK)
        ideas = Idea.objects.bulk_create(
            Idea(project=self.project, paper=paper, variant=v, sources=sources, model_id=run.model_id, run=run, **ended)
            for paper in papers
            for sources in [core_sources(paper)]
            for v in VARIANTS
        )
        for stage, number in product(STAGES, (1, 2)):
            drafts = IdeaDraft.objects.bulk_create(
                IdeaDraft(idea=idea, stage=stage, round=number, text=self.invent.prose(15), **INVENTED, **earlier)
                for idea in ideas
                for earlier in [{"builds_on": idea.stage_before(stage), "revises": getattr(idea, stage)}]
            )
            DraftReview.objects.bulk_create(
                DraftReview(draft=d, criterion=c.code, score=self.random.randint(2, 5), feedback=self.invent.prose(2))
                for d, c in product(drafts, CRITERIA[stage])
            )
            for idea, draft in zip(ideas, drafts, strict=True):
                setattr(idea, stage, draft)
        Idea.objects.bulk_update(ideas, STAGES, batch_size=100)
        self.project.ideas.update(state=Idea.State.DONE)
        self.add_units(run, [idea.pk for idea in ideas])

    def add_exam(self) -> Exam:
        """The product builds a few items of each type from the gold. The rest repeat those with a further passage."""
        store_build(self.project, build_exam(self.project, BuildOptions(name="Built exam", per_type=3)), by=self.lead)
        built = [instance.as_item() for instance in Instance.objects.order_by("pk")]
        items = [
            item
            | {"instance_id": f"{item['instance_id']}-{n}", "prompt": f"{self.invent.prose(2)}\n\n{item['prompt']}"}
            for n in range(self.times(EXAM_ITEMS))
            for item in [built[n % len(built)]]
        ]
        exam = store_exam(project=self.project, name="Invented exam", items=items, by=self.lead)
        skills = {f"Simulated system {n}": 0.9 - n / 30 for n in range(1, SYSTEMS + 1)}
        exam_demo.add_systems(exam, skills)
        return exam

    def run_campaigns(self, known: list[int]) -> None:
        def lineages(start: int, end: int) -> list[int]:
            return self.lineages[4 + self.times(start) : 4 + self.times(end)]

        questions, papers = [each.pk for each in self.questions], sorted({*self.project.ideas.values_list("paper")})
        papers, few = [pk for (pk,) in papers], self.times(3)
        closed = {
            self.open("First diffs", "diff", groups=lineages(0, 220)): 1.0,
            self.open("First genomes", "genome", groups=lineages(1_300, 1_325)): 1.0,
            self.open("First battles", "battle", groups=questions[:few]): 0.8,
            self.open("First ratings", "rating", groups=papers[: self.times(20)], overlap=2): 1.0,
        }
        self.play(closed, range(CLOSING_DAY))
        exam = self.add_exam()
        sat = self.open("First exam", "exam", items=sample_items(exam, 1), overlap=2)
        self.play({sat: 1.0}, range(CLOSING_DAY, CLOSING_DAY + 1))
        for campaign in (*closed, sat):
            set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=self.lead)
        asked = {"code": "clarity", "wording": "Is the step clear?", "choices": ["Yes", "No"], "is_optional": True}
        plan = Plan(deadline=self.end.date() + timedelta(21))
        diffs = self.open("Diffs", "diff", groups=lineages(220, 1_220), custom_questions=[asked], spot_check_share=5)
        running = {
            diffs: 0.16,
            self.open("Genomes", "genome", groups=lineages(1_325, 1_525), plan=plan): 0.2,
            self.open("Battles", "battle", groups=questions, plan=plan): 0.5,
            self.open("Ratings", "rating", groups=papers[self.times(20) :], overlap=2): 0.6,
            self.open("Exam", "exam", items=sample_items(exam, self.times(5)), overlap=3): 0.6,
        }
        self.play(running, range(CLOSING_DAY + 1, DAYS))
        self.now = self.end
        set_training(campaign=diffs, by=self.lead, check_rate=5)
        add_known_items(campaign=diffs, item_ids=known[:3], purpose="check", by=self.lead)
        add_known_items(campaign=diffs, item_ids=known[3:4], purpose="practice", by=self.lead)
        for member in self.annotators[:12]:
            for _ in range(4):
                self.answer(diffs, member, CARE)
        for campaign in running:
            for member in self.annotators[:4]:
                if held := next_assignment(campaign=campaign, member=member):
                    # Whenever the data is used again, the lease still runs.
                    campaign.assignments.filter(pk=held.pk).update(expires_at=self.end + timedelta(3_650))
            if not get_kind(campaign).is_opinion:
                next_hearing(campaign=campaign, member=self.adjudicators[0])

    def open(self, name: str, kind: str, **options: Any) -> Campaign:
        return open_campaign(project=self.project, kind=kind, name=name, by=self.lead, **options)

    def play(self, shares: dict[Campaign, float], days: range) -> None:
        """Answer that share of each campaign's items, spread evenly over the days."""
        chosen = {}
        for campaign, share in shares.items():
            items = list(campaign.items.order_by("position", "pk"))
            count = ceil(share * len(items))
            chosen[campaign] = self.random.sample(items, count) if get_kind(campaign).is_opinion else items[:count]
        for number, day in enumerate(days):
            self.now = max(self.now, self.end - timedelta(DAYS - day))
            for campaign, items in chosen.items():
                today = items[number * len(items) // len(days) : (number + 1) * len(items) // len(days)]
                self.answer_all(campaign, today)
                self.rule_on_most(campaign, today)

    def people_for(self, item: Item) -> list[Member]:
        """The same people take a lineage. One annotator does far more than others, and some items lack an answer."""
        chance = Random(item.pk if get_kind(item.campaign).is_opinion else item.group)
        team = [each for each in self.annotators if each != self.absent]
        drawn = dict.fromkeys(chance.choices(team, [2, 4] + [1] * (len(team) - 2), k=4 * item.overlap))
        return list(drawn)[: item.overlap - (item.overlap > 1 and self.random.random() < 0.05)]

    def answer_all(self, campaign: Campaign, items: list[Item]) -> None:
        kind, guideline = get_kind(campaign), current_guideline(campaign.project_id, campaign.kind)
        shown = {} if kind.is_opinion else dict(zip(items, kind.payloads(items), strict=True))
        held = {"campaign": campaign, "guideline": guideline, "expires_at": self.now, "state": "reserved"}
        work = Assignment.objects.bulk_create(
            Assignment(item=item, member=member, place=place, places=item.overlap, **held)
            for item in items
            for place, member in enumerate(self.people_for(item), 1)
        )
        self.now += timedelta(minutes=30)
        answers = Answer.objects.bulk_create(
            Answer(assignment=each, revision=1, data=data, guideline=guideline, **SIMULATED)
            for each in work
            for data in [self.label(each.item, CARE, shown.get(each.item))]
        )
        given = Answer.objects.filter(assignment=OuterRef("pk")).values("pk")
        campaign.assignments.filter(state="reserved").update(state="answered", answer=Subquery(given))
        self.add_stints("assignment", work)
        self.log(
            "answer.stored",
            [(each.assignment, {"item": each.assignment.item_id, "answer": each.pk}) for each in answers],
        )
        counts = Counter(each.item for each in work)
        complete = [item for item in items if counts[item] == item.overlap]
        for item in (each for each in items if counts[each] < each.overlap):
            places.update_queue_rank(item)
        if kind.is_opinion:
            campaign.items.filter(pk__in=[item.pk for item in complete]).update(state="collected", queue_rank=None)
        else:
            for item in complete:
                settle(item)
        campaign.note_change()
        Flag.objects.bulk_create(
            Flag(item=each.item, author=each.member, note=self.invent.remark())
            for each in work
            if self.random.random() < FLAG_SHARE
        )

    def rule_on_most(self, campaign: Campaign, items: list[Item]) -> None:
        disputed = {item.pk: item for item in items if item.state == "conflict" and self.random.random() < RULED_SHARE}
        guideline, hearings, rulings = current_guideline(campaign.project_id, campaign.kind), [], []
        for conflict in Conflict.objects.filter(item__in=disputed).order_by("pk"):
            item, member = disputed[conflict.item_id], self.random.choice(self.adjudicators)
            conflict.item, item.is_frozen, common = item, True, {"conflict": conflict, "guideline": guideline}
            hearings.append(Hearing(campaign=campaign, member=member, expires_at=self.now, **common))
            rulings.append(Ruling(adjudicator=member, data=self.label(item, 1), **common, **SIMULATED))
        campaign.items.filter(pk__in=disputed).update(is_frozen=True)
        self.add_stints("hearing", Hearing.objects.bulk_create(hearings))
        for ruling in Ruling.objects.bulk_create(rulings):
            item = ruling.conflict.item
            Sighting.record(ruling.adjudicator, [item.topic], Sighting.Of.ANSWERS)
            settle_by_ruling(ruling, item)
            if self.random.random() < COMMENT_SHARE:
                Comment.objects.create(item=item, author=ruling.adjudicator, text=self.invent.remark())
        pairs = zip(hearings, rulings, strict=True)
        self.log("ruling.stored", [(h, {"item": h.conflict.item_id, "ruling": ruling.pk}) for h, ruling in pairs])

    def label(self, item: Item, care: float, shown: Data | None = None) -> Data:
        if item.campaign.kind == "rating":
            raw: Data = {stage: {c.code: self.random.randint(2, 5) for c in CRITERIA[stage]} for stage in STAGES}
        elif item.campaign.kind == "exam":
            slots = slots_of(Instance.objects.get(pk=item.subject).as_item())
            raw = {"lines": exam_demo.with_mistakes(slots, [each for each in slots if self.random.random() > 0.8])}
        else:
            raw = self.judgment(item, care, shown)
        return clean_answer(item, raw | {"rationale": self.invent.remark()})

    def add_stints(self, column: str, work: list[Any]) -> None:
        same = {"clock": "simulated", "is_submitted": True, "reported_at": self.now}
        Stint.objects.bulk_create(Stint(seconds=self.random.uniform(60, 600), **same, **{column: w}) for w in work)

    def log(self, action: str, entries: list[tuple[Any, Data]]) -> None:
        Event.objects.bulk_create(
            Event(project=self.project, actor=work.member, action=action, detail=detail) for work, detail in entries
        )

    def add_run(self, task: str) -> ModelRun:
        model = {"model_name": "default", "model_id": "Simulated model"}
        return ModelRun.objects.create(project=self.project, task=task, started_by=self.lead, budget=10**6, **model)

    def add_units(self, run: ModelRun, subjects: list[int]) -> None:
        """Finished units, each with its job."""
        done = {"project": self.project, "task": run.task, "state": Job.State.DONE, "finished_at": self.now}
        jobs = Job.objects.bulk_create(Job(title=self.invent.words(6), **done) for _ in subjects)
        ModelUnit.objects.bulk_create(
            ModelUnit(run=run, subject=subject, title=job.title, job=job, is_done=True)
            for subject, job in zip(subjects, jobs, strict=True)
        )

    def add_runs(self) -> None:
        """A stand-in for a model answers a few calls of each run. The rest of the run is written in bulk."""
        self.add_units(self.add_run(PES_TASK), list(PesPacket.objects.values_list("pk", flat=True)))
        self.add_run(GENERATION_TASK)
        judging = start_judging(project=self.project, limit=2, by=self.lead)
        start_comparison(project=self.project, kind="diffs", size=5, by=self.lead)
        start_sitting(exam=self.project.exams.earliest("pk"), by=self.lead)
        parents = list(self.project.papers.order_by("pk").values_list("pk", flat=True)[:2])
        for member in self.cast.values():
            if member.may_view:
                draft, _ = paper_drafts.add_draft(author=member, title=self.invent.words(6), text=self.invent.prose(30))
                paper_drafts.edit_draft(draft=draft, parents=parents)
        start_reading(draft=self.lead.paper_drafts.get())
        run_due()
        unjudged = Battle.objects.exclude(pk__in=ModelVote.objects.values("battle")).order_by("pk")
        votes = ModelVote.objects.bulk_create(
            ModelVote(battle=battle, run=judging, model_id=judging.model_id, left_first=said, right_first=said)
            for battle in unjudged[::3]
            for said in [{"winner": self.random.choice(["left", "right", "tie"]), "rationale": self.invent.remark()}]
        )
        self.add_units(judging, [vote.battle_id for vote in votes])
        texts = list(PaperText.objects.filter(kind="abstract").order_by("-pk")[: self.times(DRAFTS)])
        with transaction.atomic():
            # This paper has genes of its own, so its draft is only offered.
            last = self.project.lineages.get(key="longest").nodes.last()
            self.project.papers.filter(pk=last.paper_id).update(genome=last.genome_id)
            for text in texts:
                genes = [GeneRecord(role, self.invent.sentence()) for role in ROLES]
                add_draft(text=text, genes=genes, contribution_type="method", source_detail="Simulated model")
        self.add_units(self.add_run(DRAFT_TASKS["genomes"]), [text.paper_id for text in texts])

    @transaction.atomic
    def add_odds_and_ends(self) -> None:
        lead, month = self.lead, self.end.date().replace(day=1)
        for _ in range(5):
            announce(text=self.invent.remark(), by=lead)
        for member in self.annotators[:2]:
            item = member.assignments.filter(campaign__name="Diffs", item__is_trial=False).earliest("pk").item
            reply_to_flag(flag=flag_item(item=item, note=self.invent.remark(), by=member), text="Simulated.", by=member)
        for item in Item.objects.filter(campaign__name="First diffs", state="adjudicated")[: self.times(20)]:
            save_case(item=item, lesson=self.invent.remark(), by=self.adjudicators[0])
        campaign = self.project.campaigns.get(name="Diffs")
        rushed = counted_assignments(campaign).filter(member__in=self.annotators[4:]).latest("pk").member
        withdraw_answers(campaign=campaign, member=rushed, reason="Simulated: rushed.", by=lead)
        for node in self.project.lineages.get(key="longest").nodes.order_by("pk")[:3]:
            genes = [*gene_records(node.genome), GeneRecord("claim", self.invent.sentence())]
            correct_genome(genome=node.genome, genes=genes, by=lead)
        add_version(project=self.project, kind="genomes", instructions="Be brief.", by=lead)
        add_version(project=self.project, kind="diffs", instructions="Be brief.", by=lead)
        add_adjustment(member=self.stuck, month=month, amount=Decimal(20), currency="EUR", note="Simulated.", by=lead)
        pay_month(project=self.project, month=(month - timedelta(1)).replace(day=1), people=None, by=lead)
        issue_token(user=lead.user, name="Simulated")

    def add_reports(self) -> None:
        files = uploads.save_uploads([SimpleUploadedFile("invented.pdf", paper_pdf())], self.project.pk)
        preview = uploads.start_preview(files=files, by=self.lead)
        run_due()
        preview.refresh_from_db()
        uploads.confirm_preview(preview=preview, by=self.lead)
        start_building(by=self.lead)
        start_build(by=self.lead, options=BuildOptions(types=["T3-06"], per_type=1))
        start_audit(by=self.lead)
        start_release(by=self.lead, include_single=False, private_test=True, waive="A simulated study.")
        run_due()
        for campaign in self.project.campaigns.all():
            request_report(campaign)
            refresh_report(campaign)
        run_due()

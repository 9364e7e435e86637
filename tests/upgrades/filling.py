"""Invented data in every table of the product, written by the product's own functions."""

import json

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotation.announcements import announce, mark_read
from annotation.campaigns.lifecycle import open_campaign
from annotation.discussion.rulings import record_looks
from annotation.guidelines import publish_guideline, record_look
from annotation.routing import set_domains
from annotation.training.setup import admit
from annotation.work.answering import submit_answer
from annotation.work.timing import record_stint
from arena.proposals.generation import start_generating
from arena.proposals.submissions import set_authors
from exam.auditing.reports import AUDIT
from exam.solving.calibration import review_key
from genomes.candidates.search import start_gathering
from genomes.importing import uploads
from genomes.lineages.edits import reverse
from genomes.papers.merge import keep_apart, merge_into
from ideagene.accounts.users import issue_token
from ideagene.demo import ensure_demo
from ideagene.jobs.worker import run_due
from ideagene.projects.membership import invite
from ideation.entities.builds import start_building, start_naming
from ideation.rating import core_papers
from ideation.writing.edits import add_note
from tests.support import exams
from tests.support.arena import question
from tests.support.canaries import Scene
from tests.support.genomes import gene, paper_with_text
from tests.support.ideas import Author, written
from tests.support.lab import Lab, answer, lease, rule
from tests.support.literature import Answer, staged_services
from tests.support.mail import Postbox, server_at
from tests.support.model_server import ModelServer


def fill():
    """Return a token of the admin of the project `lab`."""
    lead = Scene("annotator").lab.lead
    more = Lab("More", suffix="2")
    with pytest.MonkeyPatch.context() as monkeypatch:
        for add in (campaign, gold_genome, library, model_work, invitation):
            add(more, monkeypatch)
    settings.DEMO = True
    ensure_demo()
    own = [model for app in settings.PRODUCT_APPS for model in apps.get_app_config(app).get_models(True)]
    empty = [model.__name__ for model in own if not model._base_manager.exists()]
    assert not empty, f"Add rows to {empty}."
    return issue_token(user=lead.user, name="kept")


def campaign(lab, monkeypatch):
    campaign = lab.campaign(steps=2)
    set_domains(member=lab.ann, domains=["testing"], by=lab.lead)
    admit(campaign=campaign, member=lab.ann, by=lab.lead)
    record_stint(answer(campaign, lab.ann).assignment, "tab", 0.001, is_submitted=True)
    answer(campaign, lab.bob, unsure="The text is too short.")
    record_looks(lab.ann, [rule(campaign, lab.judge, rationale="The mechanism stays.")])
    guideline = publish_guideline(kind="diff", text="Read both papers.", after_version=1, by=lab.lead)
    record_look(guideline=guideline, member=lab.ann)
    announce(text="The guidelines have changed.", by=lab.lead)
    mark_read(member=lab.ann, up_to=timezone.now())
    lineage = lab.project.lineages.get()
    *_, source, target = lineage.nodes.order_by("position")
    reverse(lineage=lineage, source_id=source.pk, target_id=target.pk, by=lab.lead)


def gold_genome(lab, monkeypatch):
    paper_with_text(lab.project)
    audit = open_campaign(project=lab.project, kind="genome", groups=[0])
    for member in (lab.ann, lab.bob):
        submit_answer(
            assignment=lease(audit, member), raw={"added": [gene("claim", "Speed")], "contribution_type": "method"}
        )


def library(lab, monkeypatch):
    titles = ("Merging runs", "Merging of runs", "Merging runs again")
    records = [{"key": title, "title": title, "year": 2002, "references": [titles[0]]} for title in titles]
    file = SimpleUploadedFile("papers.json", json.dumps(records).encode())
    preview = uploads.start_preview(files=uploads.save_uploads([file], lab.project.pk), by=lab.lead)
    run_due()
    preview.refresh_from_db()
    uploads.confirm_preview(preview=preview, by=lab.lead)
    run_due()
    kept, duplicate, other = (lab.project.papers.get(title=title) for title in titles)
    merge_into(paper=duplicate, into=kept, by=lab.lead)
    keep_apart(first=kept, second=other)
    lineage = lab.project.lineages.get()
    with staged_services(monkeypatch) as stage:
        stage.on("/s2/paper/search/match", Answer({"error": "Title match not found"}, 404))
        start_gathering(lineage=lineage, node_ids=[lineage.nodes.first().pk], service="semantic-scholar", by=lab.lead)
        run_due()
    monkeypatch.setenv("IDEAGENE_LOOKUPS", "off")


def model_work(lab, monkeypatch):
    server = ModelServer()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    start_generating(project=lab.project, questions=[question(lab)], settings=["question"])
    start_naming(by=lab.lead)
    run_due()
    start_building(by=lab.lead, ignored=["tapes"])
    run_due()
    set_authors(system=lab.project.systems.get(), authors=[lab.cat], by=lab.lead)
    Author(server)
    paper = lab.project.papers.get(title="Tape sorting")
    add_note(idea=written(lab.project, paper), stage="method", note="Use fewer tapes.", by=lab.lead)
    run_due()
    server.stop()
    core_papers.set_authors(paper=paper, members=[lab.cat], by=lab.lead)
    item = exams.exam_of(lab.project, exams.item("T3-06")).instances.get()
    review_key(instance=item, by=lab.lead, decision="keep", reason="The key is right.")
    AUDIT.current_for(lab.lead, exam_id=item.exam_id)


def invitation(lab, monkeypatch):
    postbox = Postbox()
    monkeypatch.setattr(settings, "MAIL_SERVER", server_at(**postbox.environment))
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)
    invite(project=lab.project, name="dee", roles=["viewer"], email="dee@lab.example", by=lab.lead)
    run_due()
    postbox.stop()

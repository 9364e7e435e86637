"""Everything that the app registers with the apps below it."""

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

HELP_SECTIONS = {
    "how-to/write-genomes.md#add-your-own-instructions": "prompt-version*",
    "how-to/write-genomes.md#compare-models-on-your-gold": "draft-comparison* comparison-run*",
    "how-to/run-a-campaign.md#write-the-guidelines": "guideline*",
    "how-to/run-a-campaign.md#open-the-campaign": "campaigns campaign-new campaign-settings",
    "how-to/run-a-campaign.md#ask-questions-of-your-own": "campaign-custom-*",
    "how-to/run-a-campaign.md#share-out-the-work": "campaign-workload domains member-domains",
    "how-to/run-a-campaign.md#follow-progress": "campaign campaign-* items absences announcement*",
    "how-to/run-a-campaign.md#pause-extend-or-close": "campaign-extend campaign-controls campaign-status",
    "how-to/train-annotators.md#run-a-pilot": "pilot*",
    "how-to/train-annotators.md#add-practice-a-test-and-checks": "training*",
    "how-to/settle-conflicts.md#rule-on-conflicts": "item item-*",
    "how-to/settle-conflicts.md#answer-flags": "flag-*",
    "how-to/settle-conflicts.md#let-annotators-learn-from-rulings": "rulings comment",
    "how-to/settle-conflicts.md#keep-a-casebook": "case casebook",
    "how-to/check-quality.md#read-the-agreement": "agreement* campaign-agreement",
    "how-to/check-quality.md#audit-the-project": "audit",
    "how-to/mend-mistakes.md#answers": "answers*",
    "how-to/mend-mistakes.md#genomes-and-lineages": "campaign-carry-over campaign-lost-genes campaign-requeue",
    "how-to/consent-and-pay.md#consent": "consents*",
    "how-to/consent-and-pay.md#pay": "pay pay-* project-hours",
    "how-to/release.md#make-a-release": "release*",
    "how-to/explore-the-atlas.md#read-a-lineage": "atlas-*",
    "how-to/explore-the-atlas.md#ask-across-the-project": "atlas",
    "annotating.md#get-started": "own-work queue feedback announcement*",
    "annotating.md#the-words": "guideline*",
    "annotating.md#answer-an-item": "assignment* next-assignment",
    "annotating.md#when-you-cannot-answer": "own-flags flag-*",
    "annotating.md#settle-a-conflict": "conflict* next-conflict",
    "annotating.md#learn-from-rulings": "rulings comment case casebook pilot pilot-item",
    "annotating.md#your-account-consent-and-pay": "own-consent* own-pay",
}


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation import blinding, consent, tasks
        from annotation.agreement import reports
        from annotation.announcements import news_of_announcements
        from annotation.atlas.ranking import RANKING, SEARCH
        from annotation.auditing import lineage_files
        from annotation.auditing import reports as audits
        from annotation.auditing.checks import BUILT_IN_CHECKS
        from annotation.auditing.findings import CHECKS
        from annotation.auditing.readers import READERS
        from annotation.campaigns import carrying, custom_questions, imports, lifecycle, papers
        from annotation.custom_questions.kind import add_custom_questions
        from annotation.diffs import corrections, demo
        from annotation.diffs.kind import DiffKind, steps_asked_about
        from annotation.discussion.casebook import notices_about_cases
        from annotation.discussion.items import news_of_discussions
        from annotation.discussion.rulings import news_of_rulings
        from annotation.draft_comparisons.results import GOLD_TO_DRAW, SCORES
        from annotation.draft_comparisons.runs import COMPARING
        from annotation.flags.conversation import news_of_flags
        from annotation.flags.review import notices_about_flags
        from annotation.genome_audits import carrying as audit_carrying
        from annotation.genome_audits.kind import GenomeKind
        from annotation.kinds import EXTENSIONS, KINDS
        from annotation.manuscript import gold
        from annotation.manuscript.draft import MANUSCRIPT_PARTS
        from annotation.pay.payments import news_about_pay
        from annotation.prompt_versions.examples import check_examples
        from annotation.prompt_versions.reports import OFFERED
        from annotation.releases import archives, builder, importer, verification
        from annotation.releases.comparison import COMPARISON
        from annotation.reports import people
        from annotation.reports.waiting import silent_ids, waiting_work
        from annotation.views.flags import latest_flags
        from annotation.views.pay import own_records_panel
        from annotation.views.reports import lead_panel, work_panel
        from annotation.work import leasing, withdrawal
        from genomes.extraction.prompt_versions import EXAMPLE_CHECKS
        from genomes.genes.versions import genomes_corrected
        from genomes.importing import readers
        from genomes.importing.hooks import IMPORT_HOOKS, ImportHooks
        from genomes.lineages.changes import steps_changed
        from genomes.lineages.outline import held_steps_wanted
        from genomes.papers.hooks import PAPER_HOOKS, PaperHooks
        from ideagene.blinding import RULES, Rules
        from ideagene.corrections.making import UNDO_STEPS, correction_started
        from ideagene.demo import FIRST_PAGES, LATE_PARTS, PARTS
        from ideagene.jobs.worker import TASKS
        from ideagene.models import Role
        from ideagene.projects.corrections import project_archived
        from ideagene.projects.membership import member_changed
        from ideagene.projects.news import NEWS
        from ideagene.projects.pages import PAGE_PARTS, WORKERS, PageParts, Panel, Place, Tab
        from ideagene.projects.reminders import SILENT_MEMBERS, WAITING_WORK

        KINDS.add(DiffKind.code, DiffKind())
        KINDS.add(GenomeKind.code, GenomeKind())
        EXTENSIONS.add("custom questions", add_custom_questions)

        RULES.add(
            "annotation",
            Rules(
                labels=blinding.may_see_labels,
                genomes=blinding.not_blind,
                hidden_events=blinding.hidden_events,
                state=blinding.hidden_topics,
            ),
        )

        PAPER_HOOKS.add(
            "annotation",
            PaperHooks(
                refresh=papers.refresh_items,
                merge=papers.drop_repeated_known_items,
                holders=papers.campaigns_holding,
                check=papers.require_items_whole,
                harmless_tasks=[reports.TASK, people.TASK],
            ),
        )

        EXAMPLE_CHECKS.add("gold", check_examples)

        correction_started.connect(lifecycle.lock_campaigns)
        genomes_corrected.connect(corrections.follow_genomes)
        genomes_corrected.connect(audit_carrying.follow_genomes)
        steps_changed.connect(corrections.follow_steps)
        held_steps_wanted.connect(steps_asked_about)
        project_archived.connect(lifecycle.pause_campaigns)
        member_changed.connect(leasing.end_work_of)

        UNDO_STEPS.add(withdrawal.WITHDRAW, withdrawal.withdraw)
        UNDO_STEPS.add(withdrawal.RESTORE, withdrawal.restore)
        UNDO_STEPS.add("items.show_instead", carrying.show_instead)
        UNDO_STEPS.add("campaign.reopen", carrying.reopen_campaign)
        UNDO_STEPS.add("campaign.close", carrying.close_campaign)
        UNDO_STEPS.add(custom_questions.PUT_BACK, custom_questions.put_back)
        UNDO_STEPS.add("steps.take_up", corrections.take_up_steps)
        UNDO_STEPS.add("steps.drop", corrections.drop_steps)

        IMPORT_HOOKS.add("annotation", ImportHooks(audited=imports.audited_series, holds=imports.asked_about))
        readers.READERS.add("IdeaGene releases", readers.FolderReader(archives.holds_release, importer.read_release))

        READERS.add("a release", verification.read_release_corpus)
        READERS.add("IG-Bench lineages", lineage_files.read_lineage_file)

        for name, check in BUILT_IN_CHECKS.items():
            CHECKS.add(name, check)

        COMPARISON.register()
        OFFERED.register()
        GOLD_TO_DRAW.register()
        SCORES.register()

        TASKS.add(audits.TASK, tasks.audit_project)
        RANKING.register()
        SEARCH.register()
        TASKS.add(reports.TASK, tasks.compute_agreement_report)
        TASKS.add(people.TASK, tasks.compute_people_report)
        TASKS.add(builder.TASK, tasks.make_release)
        COMPARING.register()

        NEWS.add("announcements", news_of_announcements)
        NEWS.add("flags", news_of_flags)
        NEWS.add("rulings", news_of_rulings)
        NEWS.add("discussions", news_of_discussions)

        MANUSCRIPT_PARTS.add("Methods", gold.add_methods)
        MANUSCRIPT_PARTS.add("Data", gold.add_data)
        MANUSCRIPT_PARTS.add("Agreement", gold.add_agreement)

        PAGE_PARTS.add(
            "annotation",
            PageParts(
                help_sections=HELP_SECTIONS,
                tabs={
                    "campaigns": Tab(
                        "Campaigns",
                        10,
                        Role.VIEWER,
                        place=Place.CAMPAIGNS,
                        pages="campaign* agreement* answers* flag-* guideline* item* pilot* training*",
                    ),
                    "absences": Tab("Stuck or silent", 11, Role.ADMIN, place=Place.CAMPAIGNS),
                    "own-work": Tab(
                        _("Your work"),
                        12,
                        WORKERS,
                        place=Place.CAMPAIGNS,
                        pages="assignment* conflict* feedback next-* queue",
                    ),
                    "own-flags": Tab(_("Your flags"), 18, WORKERS, place=Place.CAMPAIGNS),
                    "rulings": Tab(
                        _("Rulings"), 13, (*WORKERS, Role.ADMIN), place=Place.CAMPAIGNS, pages="comment pilot-item"
                    ),
                    "casebook": Tab(_("Casebook"), 14, (*WORKERS, Role.ADMIN), place=Place.CAMPAIGNS, pages="case"),
                    "announcements": Tab(_("Announcements"), 15, place=Place.CAMPAIGNS, pages="announcement*"),
                    "audit": Tab("Audit", 48, Role.ADMIN, place=Place.PUBLISH),
                    "releases": Tab("Releases", 50, Role.VIEWER, place=Place.PUBLISH, pages="release*"),
                    "atlas": Tab(_("Atlas"), 52, (Role.CURATOR, Role.VIEWER), place=Place.PUBLISH),
                    "domains": Tab("Domains", 84, Role.ADMIN, place=Place.TEAM, pages="member-domains"),
                    "consents": Tab("Consent", 85, Role.ADMIN, place=Place.TEAM, pages="consents-*"),
                    "pay": Tab("Pay", 86, Role.ADMIN, place=Place.TEAM, pages="pay-*"),
                },
                panels=[
                    Panel("annotation/home/work_panel.html", work_panel, 10),
                    Panel("annotation/home/lead_panel.html", lead_panel, 20, is_translated=False),
                    Panel("annotation/flags/latest.html", latest_flags, 25),
                    Panel("annotation/pay/panel.html", own_records_panel, 90),
                ],
                notices=[consent.notices_about_consent, notices_about_flags, notices_about_cases],
            ),
        )

        NEWS.add("consent", consent.news_about_consent)
        NEWS.add("pay", news_about_pay)
        WAITING_WORK.add("annotation", waiting_work)
        SILENT_MEMBERS.add("annotation", silent_ids)

        PARTS.add("campaign", demo.add_campaign)
        LATE_PARTS.add("closed campaign", demo.add_closed_campaign)
        FIRST_PAGES.add("atlas", demo.atlas_address)

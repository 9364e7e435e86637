from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation import agreement, blinding, leasing
        from annotation.auditing import plugs as auditing
        from annotation.diffs import demo, holds
        from annotation.diffs.kind import DiffKind
        from annotation.genome_audits.kind import GenomeKind
        from annotation.kinds import KINDS
        from annotation.models import Answer, Guideline, Release, Ruling
        from annotation.models.conflicts import RULED_BY_PEOPLE, THIRD_PERSON
        from annotation.models.work import PLACES_WITHIN_OVERLAP
        from annotation.people import reports as people
        from annotation.releases import plugs as release_plugs
        from annotation.views import home
        from genomes.building.editing import STEP_HOLDS
        from genomes.labels import SIGHT_RULES
        from genomes.sight import GENOME_RULES
        from ideagene.db import guards
        from ideagene.demo import PARTS
        from ideagene.jobs.running import TASKS
        from ideagene.models import Role
        from ideagene.projects.log import VEILS
        from ideagene.projects.membership import AFTER_CHANGE
        from ideagene.projects.pages import PANELS, TABS, Panel, Tab
        from ideagene.web import limits

        for model in (Answer, Ruling, Release, Guideline):
            guards.append_only(model)
        for guard in (THIRD_PERSON, RULED_BY_PEOPLE, *PLACES_WITHIN_OVERLAP):
            guards.add(guard)
        guards.add(guards.Guard("an_item_keeps_its_versions", "annotation_item", "UPDATE", "NEW.shown <> OLD.shown"))
        auditing.register()
        KINDS.add(DiffKind.code, DiffKind())
        KINDS.add(GenomeKind.code, GenomeKind())
        GENOME_RULES.add("campaigns", blinding.not_blind)
        SIGHT_RULES.add("campaigns", blinding.in_sight)
        SIGHT_RULES.add("rulings", blinding.not_to_be_ruled_on)
        VEILS.add("items", blinding.telling_events)
        STEP_HOLDS.add("campaigns", holds.asked_about)
        AFTER_CHANGE.add("leases", leasing.free_work_of)
        TASKS.add(agreement.TASK, agreement.compute_report)
        TASKS.add(people.TASK, people.compute_report)
        release_plugs.register()
        PARTS.add("campaign", demo.add_campaign)
        TABS.add("campaigns", Tab("Campaigns", 10, Role.ADMIN))
        TABS.add("releases", Tab("Releases", 50, Role.ADMIN))
        PANELS.add("work", Panel("annotation/work_panel.html", home.work_panel, 10))
        PANELS.add("lead", Panel("annotation/lead_panel.html", home.lead_panel, 20))
        limits.limit_starting("campaign-new", "api-open-campaign", "audit", "api-audit", "releases", "api-releases")
        limits.limit_reading(
            "campaign-export",
            "api-campaign-export",
            "release-download",
            "api-release-download",
            "release-compare",
            "api-release-compare",
        )

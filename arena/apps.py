"""Everything that the arena registers with the lower apps."""

from functools import partial

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

HELP_SECTIONS = {
    "how-to/run-an-arena.md#collect-proposals": "arena arena-* question* system proposal* generation-run*",
    "how-to/run-an-arena.md#judge-battles": "arena-battles battle*",
    "how-to/run-an-arena.md#score-proposals-with-pes": "arena-pes* pes-run*",
    "how-to/run-an-arena.md#read-the-leaderboard": "arena-board*",
    "how-to/mend-mistakes.md#arena-and-exams": "question-merge question-remove system-* proposal-move",
}


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from annotation.atlas.limitations import LIMITATION_ACTIONS, LimitationAction
        from annotation.kinds import KINDS
        from annotation.manuscript.draft import MANUSCRIPT_PARTS
        from annotation.releases.draft import SECTIONS, Section
        from annotation.releases.paper_splits import TOPIC_PAPERS
        from arena import blinding, demo, manuscript, release
        from arena.battles.kind import BattleKind
        from arena.battles.runs import JUDGING
        from arena.leaderboard.reports import BOARD, VOTES
        from arena.models import Question
        from arena.pes.runs import SCORING
        from arena.proposals import effects, import_hooks, imports, questions
        from arena.proposals.generation import GENERATION
        from arena.proposals.submissions import flagged_notices
        from genomes.importing.differences import COMPARERS
        from genomes.importing.hooks import IMPORT_HOOKS, ImportHooks
        from genomes.importing.ingest import import_finished
        from genomes.importing.readers import READERS, FileReader, FolderReader
        from ideagene.blinding import RULES, Rules
        from ideagene.corrections.making import UNDO_STEPS
        from ideagene.demo import PARTS
        from ideagene.models import Role
        from ideagene.projects.pages import PAGE_PARTS, READERS_OF_RESULTS, PageParts, Place, Tab

        KINDS.add(BattleKind.code, BattleKind())

        BOARD.register()
        VOTES.register()

        RULES.add("arena", Rules(releases=blinding.check_releases))

        UNDO_STEPS.add(effects.UNDO_STEP, effects.count_take_back)

        import_finished.connect(questions.sync_after_import)
        IMPORT_HOOKS.add("arena", ImportHooks(undo=import_hooks.undo, lineage_parts=[Question]))
        COMPARERS.add("arena", imports.compare_questions)

        READERS.add("proposals and their questions", FileReader(imports.read_records, is_asked_first=True))
        READERS.add(imports.MARKDOWN_FORMAT, FileReader(imports.read_markdown, is_asked_first=True))
        READERS.add(imports.FOLDER_FORMAT, FolderReader(imports.is_ideas_folder, imports.read_ideas_folder))

        SECTIONS.add("arena", Section(release.write_section, describe=release.describe_contents))
        TOPIC_PAPERS.add("arena", release.papers_by_topic)
        MANUSCRIPT_PARTS.add("Arena", manuscript.add_results)

        LIMITATION_ACTIONS.add("question", LimitationAction(_("Ask the arena"), "question-from-limitation"))

        GENERATION.register()
        SCORING.register()
        JUDGING.register()

        tab = partial(Tab, role=READERS_OF_RESULTS, place=Place.BENCHMARK)
        tabs = {
            "arena": tab(
                _("Proposals"), 60, begins_group=True, pages="arena-* generation-run* proposal* question* system*"
            ),
            "arena-pes": tab("PES", 61, pages="arena-pes-* pes-run*"),
            "arena-battles": tab("Battles", 62, role=Role.ADMIN, pages="battle*"),
            "arena-board": tab(_("Leaderboard"), 63, pages="arena-board-*"),
        }
        PAGE_PARTS.add("arena", PageParts(help_sections=HELP_SECTIONS, tabs=tabs, notices=[flagged_notices]))

        PARTS.add("proposals", demo.add_proposals)
        PARTS.add("pes", demo.add_scores)
        PARTS.add("battles", demo.add_battles)

"""Every page and API route of the arena."""

from django.urls import URLPattern, URLResolver, include, path

from arena.api import battles as battles_api
from arena.api import corrections as corrections_api
from arena.api import leaderboard as leaderboard_api
from arena.api import pes as pes_api
from arena.api import proposals as proposals_api
from arena.views import battles, corrections, leaderboard, pes, proposals
from ideagene.web.throttling import costly, costly_post, costly_unless_polled

project_pages = [
    path("", proposals.overview, name="arena"),
    path("questions/new/", proposals.new_question, name="question-new"),
    path("prompts/", costly(proposals.download_prompts), name="arena-prompts"),
    path("upload/", proposals.upload_proposal, name="arena-upload"),
    path("generate/", costly_post(proposals.generate), name="arena-generate"),
    path("pes/", costly_post(pes.show_report), name="arena-pes"),
    path("pes/scores/", pes.list_scores, name="arena-pes-scores"),
    path("battles/", costly_post(battles.overview), name="arena-battles"),
    path("leaderboard/", costly_unless_polled(leaderboard.show_board), name="arena-board"),
    path("leaderboard/file/", costly(leaderboard.rank_file), name="arena-board-file"),
]

project_api: list[URLPattern | URLResolver] = [
    path("questions/", proposals_api.question_list, name="api-questions"),
    path("prompts/", proposals_api.prompt_list, name="api-prompts"),
    path("proposals/", proposals_api.proposal_list, name="api-proposals"),
    path("systems/", proposals_api.system_list, name="api-systems"),
    path("generation-runs/", proposals_api.generation_runs, name="api-generation-runs"),
    path("pes/", costly(pes_api.project_report), name="api-pes"),
    path("pes/scores/", pes_api.score_list, name="api-pes-scores"),
    path("pes-runs/", costly_post(pes_api.pes_runs), name="api-pes-runs"),
    path("battle-runs/", costly_post(battles_api.battle_runs), name="api-battle-runs"),
    path("leaderboard/", costly(leaderboard_api.leaderboard), name="api-leaderboard"),
    path("leaderboard/votes/", leaderboard_api.vote_list, name="api-leaderboard-votes"),
    path("leaderboard/file/", costly(leaderboard_api.rank_file), name="api-leaderboard-file"),
]

api: list[URLPattern | URLResolver] = [
    path("projects/<slug:slug>/", include(project_api)),
    path("questions/<int:question_id>/", proposals_api.question_detail, name="api-question"),
    path("questions/<int:question_id>/merge/", corrections_api.merge_question, name="api-question-merge"),
    path("genes/<int:gene_id>/question/", proposals_api.limitation_question, name="api-limitation-question"),
    path("proposals/<int:proposal_id>/move/", corrections_api.move_proposal, name="api-proposal-move"),
    path("proposals/<int:proposal_id>/", proposals_api.proposal_detail, name="api-proposal"),
    path("proposals/<int:proposal_id>/replace/", proposals_api.replace_proposal, name="api-proposal-replace"),
    path("proposals/<int:proposal_id>/clear/", proposals_api.clear_flag, name="api-proposal-clear"),
    path("proposals/<int:proposal_id>/withdraw/", proposals_api.withdraw_proposal, name="api-proposal-withdraw"),
    path("proposals/<int:proposal_id>/restore/", proposals_api.restore_proposal, name="api-proposal-restore"),
    path("proposals/<int:proposal_id>/pes/", pes_api.proposal_pes, name="api-proposal-pes"),
    path("systems/<int:system_id>/", corrections_api.system_detail, name="api-system"),
    path("systems/<int:system_id>/merge/", corrections_api.merge_system, name="api-system-merge"),
    path("systems/<int:system_id>/authors/", proposals_api.set_authors, name="api-system-authors"),
    path("battles/<int:battle_id>/", battles_api.battle_detail, name="api-battle"),
]

urlpatterns = [
    path("p/<slug:slug>/arena/", include(project_pages)),
    path("arena/questions/<int:question_id>/", proposals.show_question, name="question"),
    path("arena/questions/<int:question_id>/edit/", corrections.edit_question, name="question-edit"),
    path("arena/questions/<int:question_id>/remove/", corrections.remove_question, name="question-remove"),
    path("arena/questions/<int:question_id>/merge/", corrections.merge_question, name="question-merge"),
    path("genes/<int:gene_id>/question/", proposals.limitation_question, name="question-from-limitation"),
    path("arena/systems/<int:system_id>/", proposals.show_system, name="system"),
    path("arena/systems/<int:system_id>/rename/", corrections.rename_system, name="system-rename"),
    path("arena/systems/<int:system_id>/merge/", corrections.merge_system, name="system-merge"),
    path("arena/systems/<int:system_id>/remove/", corrections.remove_system, name="system-remove"),
    path("arena/proposals/<int:proposal_id>/", proposals.show_proposal, name="proposal"),
    path("arena/proposals/<int:proposal_id>/edit/", corrections.edit_proposal, name="proposal-edit"),
    path("arena/proposals/<int:proposal_id>/move/", corrections.move_proposal, name="proposal-move"),
    path("arena/proposals/<int:proposal_id>/clear/", proposals.clear_flag, name="proposal-clear"),
    path("arena/proposals/<int:proposal_id>/withdraw/", corrections.withdraw_proposal, name="proposal-withdraw"),
    path("arena/proposals/<int:proposal_id>/restore/", corrections.restore_proposal, name="proposal-restore"),
    path("battles/<int:battle_id>/", battles.show_battle, name="battle"),
    path("lineages/<int:lineage_id>/outline/", battles.lineage_outline, name="lineage-outline"),
    *proposals.RUN_PAGES.urls(),
    *pes.RUN_PAGES.urls(),
    *battles.RUN_PAGES.urls(),
    path("api/v1/", include(api)),
    *proposals_api.RUN_API.urls(),
    *pes_api.RUN_API.urls(),
    *battles_api.RUN_API.urls(),
]

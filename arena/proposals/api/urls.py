from django.urls import path

from arena.proposals.api import proposals, questions, runs

urlpatterns = [
    path("projects/<slug:slug>/questions/", questions.collection, name="api-questions"),
    path("projects/<slug:slug>/prompts/", questions.prompts, name="api-prompts"),
    path("projects/<slug:slug>/proposals/", proposals.collection, name="api-proposals"),
    path("projects/<slug:slug>/systems/", proposals.systems, name="api-systems"),
    path("projects/<slug:slug>/generation-runs/", runs.collection, name="api-generation-runs"),
    path("questions/<int:question_id>/", questions.question, name="api-question"),
    path("proposals/<int:proposal_id>/", proposals.proposal, name="api-proposal"),
    path("proposals/<int:proposal_id>/replace/", proposals.replace, name="api-proposal-replace"),
    path("proposals/<int:proposal_id>/clear/", proposals.clear, name="api-proposal-clear"),
    path("proposals/<int:proposal_id>/withdraw/", proposals.withdraw, name="api-proposal-withdraw"),
    path("proposals/<int:proposal_id>/restore/", proposals.restore, name="api-proposal-restore"),
    path("systems/<int:system_id>/authors/", proposals.authors, name="api-system-authors"),
]

from django.urls import include, path

from genomes.views import lineages, papers

urlpatterns = [
    path("p/<slug:slug>/lineages/", lineages.lineages, name="lineages"),
    path("lineages/<int:lineage_id>/", lineages.lineage, name="lineage"),
    path("steps/<int:step_id>/", lineages.step, name="step"),
    path("p/<slug:slug>/papers/", papers.papers, name="papers"),
    path("papers/<int:paper_id>/", papers.paper, name="paper"),
    path("genomes/<int:genome_id>/correct/", papers.correct, name="genome-correct"),
    path("", include("genomes.importing.urls")),
    path("", include("genomes.extraction.urls")),
    path("", include("genomes.building.urls")),
]

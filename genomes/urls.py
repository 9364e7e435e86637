from django.urls import include, path

from genomes import api
from genomes.views import editing, lineages, papers

urlpatterns = [
    path("p/<slug:slug>/lineages/", lineages.lineages, name="lineages"),
    path("lineages/<int:lineage_id>/", lineages.lineage, name="lineage"),
    path("steps/<int:step_id>/", lineages.step, name="step"),
    path("p/<slug:slug>/papers/", papers.papers, name="papers"),
    path("papers/<int:paper_id>/", papers.paper, name="paper"),
    path("texts/<int:text_id>/", papers.text, name="paper-text"),
    path("papers/<int:paper_id>/cites/<int:cited_id>/", papers.citing, name="citing-passages"),
    path("papers/<int:paper_id>/genome/", editing.begin, name="genome-begin"),
    path("genomes/<int:genome_id>/use/", editing.use_in_lineages, name="genome-use"),
    path("genomes/<int:genome_id>/edit/", editing.edit, name="genome-edit"),
    path("api/v1/papers/<int:paper_id>/genomes/", api.paper_genomes, name="api-paper-genomes"),
    path("", include("genomes.importing.urls")),
    path("", include("genomes.extraction.urls")),
    path("", include("genomes.building.urls")),
]

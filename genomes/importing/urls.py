from django.urls import path

from genomes.importing.views import api, duplicates, pdfs, uploads

urlpatterns = [
    path("p/<slug:slug>/import/", uploads.upload, name="upload"),
    path("previews/<int:job_id>/", uploads.preview, name="import-preview"),
    path("p/<slug:slug>/duplicates/", duplicates.duplicates, name="duplicates"),
    path("texts/<int:text_id>/pdf/", pdfs.pdf_file, name="pdf-file"),
    path("texts/<int:text_id>/pages/<int:page>/", pdfs.pdf_page, name="pdf-page"),
    path("api/v1/projects/<slug:slug>/imports/", api.imports, name="api-imports"),
    path("api/v1/projects/<slug:slug>/papers/", api.papers, name="api-papers"),
    path("api/v1/projects/<slug:slug>/duplicates/", api.duplicates, name="api-duplicates"),
]

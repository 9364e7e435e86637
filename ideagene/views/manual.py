"""The manual, which anyone may read without signing in."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe

from ideagene.manual.building import built_manual, files_in
from ideagene.web.http import download

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


@login_not_required
@require_safe
@gzip_page
@conditional_page
def manual_file(request: HttpRequest, file_name: str = "index.html") -> HttpResponse:
    path = files_in(built_manual()).get(file_name)
    if path is None:
        raise Http404
    content_type = CONTENT_TYPES.get(path.suffix, "application/octet-stream")
    if file_name.startswith("examples/"):
        return download(path.name, path.read_bytes(), content_type)
    return HttpResponse(path.read_bytes(), content_type=content_type, headers={"Cache-Control": "no-cache"})

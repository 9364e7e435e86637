"""Serving the OpenAPI schema. It is the same for everyone, so a process writes it once for each format and language."""

from functools import lru_cache
from typing import Any

from django.http import HttpResponse
from django.utils.translation import get_language
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request


class SchemaView(SpectacularAPIView):
    def _get_schema_response(self, request: Request) -> HttpResponse:
        renderer: Any = request.accepted_renderer
        media_type, version = request.accepted_media_type, self._get_version_parameter(request)
        return HttpResponse(
            _write_schema(renderer.__class__, media_type, version, get_language()),
            content_type=renderer.media_type + (f"; charset={renderer.charset}" if renderer.charset else ""),
            headers={"Content-Disposition": f'inline; filename="{self._get_filename(request, version)}"'},
        )


@lru_cache(maxsize=8)
def _write_schema(renderer: Any, media_type: str, version: str | None, _language: str) -> bytes:
    schema = SchemaView.generator_class(api_version=version).get_schema(request=None, public=True)
    return renderer().render(schema, media_type, {})

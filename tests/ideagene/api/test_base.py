import re

import pytest
from django.core.management import call_command
from django.urls import reverse
from drf_spectacular.views import SpectacularAPIView

from tests.support.lab import lease, with_token


def test_the_schema_is_valid_openapi_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/campaigns/{campaign_id}/next/" in (tmp_path / "schema.yml").read_text()


def test_anyone_can_read_the_schema(client):
    schema = client.get(reverse("api-schema"), {"format": "json"}).json()
    assert [scheme["name"] for scheme in schema["components"]["securitySchemes"].values()] == ["Authorization"]


def test_the_kept_schema_is_the_one_that_would_be_written_anew(client, rf):
    anew = SpectacularAPIView.as_view()(rf.get("/", {"format": "json"})).render()

    for _ in range(2):
        kept = client.get(reverse("api-schema"), {"format": "json"})
        assert kept.content == anew.content
        assert all(kept[name] == anew[name] for name in ("Content-Type", "Content-Disposition"))


@pytest.mark.django_db
def test_the_reference_page_loads_everything_from_this_site(client):
    page = client.get(reverse("api-reference"))
    addresses = re.findall('(?:src|href)="([^"]*)"', page.text)
    assert len(addresses) >= 4
    for address in addresses:
        assert re.match("/[a-z]", address)
        assert client.get(address).status_code == 200
    assert "connect-src 'self';" in page["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "parse error"),
        (b"\xff", "parse error"),
        (b'{"a": NaN}', "parse error"),
        (b"[]", "JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 1_000_001, "larger than"),
    ],
    ids=range(6),
)
def test_an_unreadable_body_is_explained(lab, body, cause):
    route = reverse("api-answer", args=[lease(lab.campaign(), lab.ann).pk])
    refused = with_token(lab.ann).post(route, body, content_type="application/json")
    assert refused.status_code == 400 and cause in refused.json()["detail"]


@pytest.mark.parametrize("header", ["", "Token", "Token a b", "Token é", "Token \0", "Bearer abc"])
def test_a_faulty_authorization_header_gets_401(db, client, header):
    assert client.get(reverse("api-campaign", args=[1]), headers={"Authorization": header}).status_code == 401


def test_an_unknown_route_answers_in_json(db, client):
    missing = client.get("/api/v1/nothing/")
    assert missing.status_code == 404 and "nothing at this address" in missing.json()["detail"]

"""The shapes of the API's bodies, for its OpenAPI schema. The kinds, not these, validate an answer."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse

from genomes.vocabulary import Driver, Dynamics, Ecology, Fate, GeneRole, Origin

Schema = dict[str, Any]

INTEGER = {"type": "integer"}
TEXT = {"type": "string"}
NUMBER = {"type": "number", "nullable": True}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _list(of: Schema) -> Schema:
    return {"type": "array", "items": of}


def _map(of: Schema, keys: str) -> Schema:
    return {"type": "object", "additionalProperties": of, "description": f"By {keys}."}


def _code(values: list[str]) -> Schema:
    return {"type": "string", "enum": values}


def _maybe(schema: Schema) -> Schema:
    return schema | {"nullable": True}


_GENE = _object(
    {
        "id": INTEGER,
        "role": _code(GeneRole.values),
        "content": TEXT,
        "constraints": _maybe(TEXT),
        "evidence": _list(_object({"start": INTEGER, "end": INTEGER, "quote": TEXT})),
    }
)
_PAPER = _object({"title": TEXT, "year": _maybe(INTEGER), "text": _maybe(TEXT), "genes": _list(_GENE)})
_ITEM = _object({"id": INTEGER, "sources": _list(_PAPER), "target": _PAPER})
_FATE = _object({"fate": _code(Fate.values)}, {"targets": _list(INTEGER), "addressed_by": _list(INTEGER)})


def _diff(**more: Schema) -> Schema:
    return _object(
        {
            "dynamics": _code(Dynamics.values),
            "driver": _code(Driver.values),
            "ecology": _code(Ecology.values),
            "fates": _map(_FATE, "source gene id"),
        },
        {
            "origins": _map(_code(Origin.values), "the id of each target gene that no fate links to"),
            "rationale": TEXT,
            "driver_gene": INTEGER,
            "confidence": INTEGER | {"minimum": 1, "maximum": 5},
            "donors": _map(TEXT, "external gene id"),
            "missing_parent": TEXT,
            **more,
        },
    )


_FIGURES = _object(
    {
        **dict.fromkeys(["items", "labels", "pairable_items"], INTEGER),
        **dict.fromkeys(["percent_agreement", "alpha", "fleiss_kappa", "gwet_ac1"], NUMBER),
        "alpha_ci": _maybe(_list({"type": "number"})),
        "undefined": _maybe(TEXT),
        "warning": _maybe(TEXT),
    }
)
_REPORT = _object({"fields": _map(_FIGURES, "field"), "is_current": {"type": "boolean"}})
_DETAIL = _object({"detail": TEXT})
_FAULTS = OpenApiResponse({"type": "object"}, "Lists of messages by field, or a `detail`. Nothing was stored.")
_NONE = OpenApiResponse(description="No content.")

CAMPAIGN_FIELDS = {
    "id": INTEGER,
    "name": TEXT,
    "kind": TEXT,
    "status": TEXT,
    "overlap": INTEGER,
    "lease_minutes": INTEGER,
    "must_match": _list(TEXT),
}


def _operation(name: str, responses: dict[int, Any], body: Schema | None = None) -> Schema:
    refusals = {
        401: OpenApiResponse(_DETAIL, "No token, or an unknown one."),
        403: OpenApiResponse(_DETAIL, "The caller lacks the role."),
        404: OpenApiResponse(_DETAIL, "No such thing in the caller's projects."),
    }
    return {
        "operation_id": name,
        "request": body and {"application/json": body},
        "responses": responses | refusals | ({400: _FAULTS} if body else {}),
    }


def _conflict(description: str) -> OpenApiResponse:
    return OpenApiResponse(_DETAIL, description)


NEXT = _operation("next_assignment", {200: _object({"id": INTEGER, "expires_at": TEXT, "item": _ITEM}), 204: _NONE})
ANSWER = _operation(
    "answer",
    {
        200: _object({"id": INTEGER, "revision": INTEGER}),
        409: _conflict("It can no longer count, or it differs from the stored answer and does not revise it."),
    },
    {"oneOf": [_diff(revises=INTEGER), _object({"unsure": TEXT}, {"revises": INTEGER})]},
)
SKIP = _operation("skip", {204: _NONE, 409: _conflict("The item is already answered.")})
FLAG = _operation("flag", {200: _object({"id": INTEGER})}, _object({"note": TEXT}))
NEXT_CONFLICT = _operation(
    "next_conflict",
    {
        200: _object(
            {
                "id": INTEGER,
                "item": _ITEM,
                "answers": _list({"oneOf": [_diff(), _object({"unsure": TEXT})]}),
                "disputed": _list(TEXT),
                "reopened_because": _maybe(TEXT),
            }
        ),
        204: _NONE,
    },
)
RULING = _operation(
    "ruling",
    {
        200: _object({"id": INTEGER}),
        409: _conflict("The conflict is settled, withdrawn or held by someone else."),
    },
    {"oneOf": [_diff(), _object({"exclude": TEXT})]},
)
CAMPAIGN = _operation("campaign", {200: _object(CAMPAIGN_FIELDS | {"counts": _map(INTEGER, "state, and `answers`")})})
AGREEMENT = _operation(
    "agreement",
    {200: _REPORT, 202: OpenApiResponse(_REPORT, "The job is not done. This is the last report, if any.")},
)

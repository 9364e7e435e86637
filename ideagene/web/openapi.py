"""Short ways to write the OpenAPI description of a route."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse

Schema = dict[str, Any]

INTEGER = {"type": "integer"}
BOOLEAN = {"type": "boolean"}
TEXT = {"type": "string"}
NUMBER = {"type": "number", "nullable": True}


def an_object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {})} | (
        {"required": list(required)} if required else {}
    )


def a_list(of: Schema) -> Schema:
    return {"type": "array", "items": of}


def a_map(of: Schema, keys: str) -> Schema:
    return {"type": "object", "additionalProperties": of, "description": f"By {keys}."}


def a_code(values: list[str]) -> Schema:
    return {"type": "string", "enum": values}


def maybe(schema: Schema) -> Schema:
    return schema | {"nullable": True}


_DETAIL = an_object({"detail": TEXT})
_FAULTS = OpenApiResponse({"type": "object"}, "Lists of messages by field, or a `detail`. Nothing was stored.")
NO_CONTENT = OpenApiResponse(description="No content.")


def operation(name: str, responses: dict[int, Any], body: Any = None) -> Schema:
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


def refusal(description: str) -> OpenApiResponse:
    return OpenApiResponse(_DETAIL, description)

"""How a route is described in the OpenAPI schema."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar, get_type_hints, is_typeddict

from django.conf import settings
from drf_spectacular import openapi
from drf_spectacular.plumbing import is_higher_order_type_hint, resolve_type_hint
from drf_spectacular.utils import (
    Direction,
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    extend_schema_field,
    inline_serializer,
)
from rest_framework import serializers

from ideagene.api.reports import PREFER, RETRY_AFTER, PendingReport

View = TypeVar("View", bound=Callable[..., Any])

_REFUSALS = {
    401: "No token, or an unknown one.",
    403: "The caller lacks the role.",
    404: "No such thing in the caller's projects.",
}
_FAULTS = OpenApiResponse({"type": "object"}, "Lists of messages by field, or a `detail`. Nothing was stored.")


class Detail(TypedDict):
    detail: str


@dataclass(frozen=True)
class Page:
    """The reply of `paged`: rows under `key`, and beside them the keys of the TypedDict `extra`."""

    key: str
    row: Any
    extra: Any = None


class TypedField(serializers.Field):
    """A value of a reply that is given as it is, such as a JSON column, and described by a type hint."""

    def __init__(self, hint: Any, **options: Any) -> None:
        super().__init__(**options)
        extend_schema_field(schema_of(hint))(self)  # type: ignore[type-var]

    def to_representation(self, value: Any) -> Any:
        return value


class TextOrNullField(serializers.CharField):
    """Text that is given as null when it is empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, allow_null=True, **options)

    def get_attribute(self, instance: Any) -> Any:
        return super().get_attribute(instance) or None


def serializer_for(row: type) -> type[serializers.Serializer]:
    """A serializer that gives the fields of a dataclass as they are."""
    fields = {name: TypedField(hint) for name, hint in get_type_hints(row).items()}
    return type(f"{row.__name__}Serializer", (serializers.Serializer,), {**fields, "__module__": row.__module__})


def operation(
    name: str,
    responses: Any,
    *,
    body: Any = None,
    method: str | None = None,
    parameters: Sequence[OpenApiParameter | type[serializers.Serializer]] = (),
    gives_report: bool = False,
) -> Callable[[View], View]:
    """Describe a view, or one `method` of it, with the refusals that every route shares.

    `responses` is the reply with status 200, or a dict of replies by status. A reply is a serializer, a type hint,
    a `Page`, None for no content, or a sentence that says when the route refuses with a `detail`.
    `gives_report` says that the route asks for a `SlowReport`, and so heeds `Prefer: respond-async`.
    """
    replies = responses if isinstance(responses, Mapping) else {200: responses}
    if any(isinstance(reply, Page) for reply in replies.values()):
        parameters = [OpenApiParameter("page", int), *parameters]
    if gives_report:
        parameters = [*parameters, PREFER, RETRY_AFTER]
        replies = {202: PendingReport, 409: "The report's job failed. A new request starts another.", **replies}
    replies = _REFUSALS | ({400: _FAULTS} if body else {}) | dict(replies)
    return extend_schema(
        operation_id=name,
        methods=[method] if method else None,
        parameters=parameters,
        request={"application/json": schema_of(body)} if _is_hint(body) else body,
        responses={status: _describe_reply(name, replies[status]) for status in sorted(replies, key=str)},
    )


def schema_of(hint: Any) -> dict[str, Any]:
    """The OpenAPI schema of a type hint, such as a TypedDict."""
    return dict(_allow_overlap(resolve_type_hint(hint)))


def _allow_overlap(schema: Any) -> Any:
    """drf-spectacular writes a union as `oneOf`, which refuses a value that fits two of its members."""
    if isinstance(schema, dict):
        return {"anyOf" if key == "oneOf" else key: _allow_overlap(value) for key, value in schema.items()}
    return [_allow_overlap(each) for each in schema] if isinstance(schema, list) else schema


def _is_hint(described: Any) -> bool:
    return is_typeddict(described) or is_higher_order_type_hint(described)


def _describe_reply(name: str, reply: Any) -> Any:
    if reply is None:
        return OpenApiResponse(description="No content.")
    if isinstance(reply, str):
        return OpenApiResponse(schema_of(Detail), reply)
    if isinstance(reply, Page):
        return _describe_page(name, reply)
    return schema_of(reply) if _is_hint(reply) else reply


def _describe_page(name: str, page: Page) -> serializers.Serializer:
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.CharField(allow_null=True),
        page.key: TypedField(list[page.row]) if _is_hint(page.row) else page.row(many=True),  # type: ignore[name-defined]
    }
    for key, hint in (get_type_hints(page.extra) if page.extra else {}).items():
        fields[key] = TypedField(hint, required=key in page.extra.__required_keys__)
    return inline_serializer(f"{name.title().replace('_', '')}Page", fields)


class AutoSchema(openapi.AutoSchema):
    def get_serializer_name(self, serializer: serializers.Serializer, direction: Direction) -> str:
        """A component is named after its app too, so that two apps can each have a `RunSerializer`."""
        app = type(serializer).__module__.partition(".")[0]
        prefix = app.title() if app in settings.PRODUCT_APPS and app != "ideagene" else ""
        return prefix + type(serializer).__name__

    def _map_basic_serializer(self, serializer: serializers.Serializer, direction: Direction) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        if direction == "response" and isinstance(serializer, serializers.ModelSerializer):
            # A reply has every column, also those that a request could leave to their defaults.
            schema["required"] = sorted(schema["properties"])
        return schema

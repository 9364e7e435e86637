"""What this version offers to programs, as one fact a line.

At a release, `python -m tests.released.interface` records the facts in a folder named after the version.
"""

import argparse
import ast
import inspect
import os
import re
from importlib import import_module
from pathlib import Path

import django

ROOT = Path(__file__).resolve().parents[2]
# The Python names in the manual. They, and all of `ideagene.stats`, keep their parameters and attributes too.
MANUAL_NAMES = """
    annotation.auditing.corpus:Corpus annotation.auditing.running:Check annotation.kinds:Kind annotation.kinds:NewItem
    annotation.kinds:OpinionKind annotation.releases.draft:Draft annotation.validation:clean_note
    ideagene.llm.client:Client ideagene.llm.runs:start_run ideagene.llm.working:do_unit ideagene.registry:Registry
""".split()  # noqa: SIM905


def sources(pattern):
    from django.conf import settings

    return sorted(path for app in settings.PRODUCT_APPS for path in (ROOT / app).rglob(pattern))


def commands():
    from django.conf import settings
    from django.core.management import get_commands, load_command_class

    for name, app in get_commands().items():
        if app in settings.PRODUCT_APPS:
            yield from _arguments(f"command {name}", load_command_class(app, name).create_parser("ideagene", name))


def _arguments(command, parser):
    yield command
    positional = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, own in action.choices.items():
                yield from _arguments(f"{command} {name}", own)
        elif action.help != argparse.SUPPRESS and action.dest != "help":
            for flag in action.option_strings or [f"argument {positional.index(action)}"]:
                yield f"{command} {flag} dest={action.dest} nargs={action.nargs} default={action.default}"
                yield from [] if action.required else [f"{command} {flag} is optional"]
                yield from (f"{command} {flag} accepts {choice}" for choice in action.choices or ())


def url_patterns():
    from tests.support.routes import routes

    return (f"url {route.name} {route.pattern}" for route in routes())


def operations():
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            name = f"api {operation['operationId']}"
            yield f"{name} {method.upper()} {path}"
            yield from (f"{name} parameter {each['name']}" for each in operation.get("parameters", []))
            for part, body in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                if part == "request" or part.startswith("2"):
                    yield from [f"{name} {part}"] if body else []
                    for content in body.get("content", {}).values():
                        keys = _keys(content.get("schema", {}), schema["components"].get("schemas", {}), "")
                        yield from (f"{name} {part} {key}" for key in keys)


def _keys(schema, components, path):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    for variant in (each for word in ("allOf", "anyOf", "oneOf") for each in schema.get(word, [])):
        yield from _keys(variant, components, path)
    for key, inner in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from _keys(inner, components, f"{path}.{key}")
    for word, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(word), dict):
            yield from _keys(schema[word], components, path + step)


def settings_and_variables():
    yield from (f"setting {name}" for name in vars(import_module("ideagene.settings")) if name.isupper())
    for path in sources("*.py"):
        names = re.findall(r"\b(?:IDEAGENE_[A-Z0-9_]*[A-Z0-9]|DATABASE_URL|REDIS_URL)\b", path.read_text("utf-8"))
        yield from (f"variable {name}" for name in names)


def registered_names():
    from annotation.auditing.running import CHECKS
    from annotation.kinds import KINDS
    from ideagene.celery import app
    from ideagene.jobs.running import TASKS

    for word, registry in (("task", TASKS), ("kind", KINDS), ("check", CHECKS)):
        yield from (f"{word} {name}" for name in registry.names())
    yield from (f"celery task {name}" for name in app.tasks if not name.startswith("celery."))
    yield from (f"prompt {path.stem}" for path in sources("*.v*.txt"))


def models():
    from django.apps import apps
    from django.conf import settings

    for model in (model for app in settings.PRODUCT_APPS for model in apps.get_app_config(app).get_models()):
        own = {name for base in model.__mro__ if base.__module__.split(".")[0] != "django" for name in vars(base)}
        own -= {"DoesNotExist", "MultipleObjectsReturned", "Meta"}
        yield from (f"model {model._meta.label} {name}" for name in own if not name.startswith(("_", "get_next_by_")))


def public_names():
    """Each public function and class, and each name that a package offers, as `module:name`."""
    for path in sources("*.py"):
        # The files for Inspect are copied beside an exam, and are not imported here.
        if "migrations" in path.parts or path.match("harness/inspect_*.py"):
            continue
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        body = ast.parse(path.read_text("utf-8")).body
        names = [getattr(node, "name", "_") for node in body]
        if path.stem == "__init__":
            names += [alias.name for node in body if isinstance(node, ast.ImportFrom) for alias in node.names]
        yield from (f"{module}:{name}" for name in names if not name.startswith("_"))


def find(name):
    module, _, attribute = name.partition(":")
    return getattr(__import__(module, fromlist=[attribute]), attribute)


def signatures(names):
    for name in (name for name in names if name in MANUAL_NAMES or name.startswith("ideagene.stats.")):
        thing = find(name)
        yield from _parameters(name, thing)
        for key in {*dir(thing), *getattr(thing, "__dataclass_fields__", ())} if inspect.isclass(thing) else ():
            if not key.startswith("_"):
                yield f"python {name}.{key}"
                yield from _parameters(f"{name}.{key}", getattr(thing, key, None))


def _parameters(name, thing):
    if inspect.isfunction(thing) or (inspect.isclass(thing) and inspect.isfunction(thing.__init__)):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            where = "keyword" if each.kind == each.KEYWORD_ONLY else place
            yield f"python {name}({where} {each.name})"
            if isinstance(each.default, str | int | float | tuple | None):
                yield f"python {name}({each.name}={each.default!r})"


def facts(names):
    parts = [commands(), url_patterns(), operations(), settings_and_variables(), registered_names(), models()]
    return {fact for part in [*parts, signatures(names)] for fact in part}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    folder = Path(__file__).with_name(import_module("ideagene").__version__)
    folder.mkdir()
    names = set(public_names())
    for file, lines in (("names.txt", names), ("facts.txt", facts(names))):
        (folder / file).write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")

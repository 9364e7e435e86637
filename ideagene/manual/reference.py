"""The reference of commands and settings as Markdown, from the commands' parsers and the declared variables."""

import argparse
import re
from collections.abc import Iterable, Iterator

from django.core.management import load_command_class

from ideagene import variables
from ideagene.cli import product_commands

# Every command has these, and the page's introduction describes them.
_SHARED_OPTIONS = ("help", "json")


def parsers() -> Iterator[tuple[str, argparse.ArgumentParser]]:
    """Each command with its parser, followed by its subcommands, which are named like "exam build"."""
    for name, app in product_commands().items():
        parser = load_command_class(app, name).create_parser("ideagene", name)
        yield name, parser
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                yield from ((f"{name} {word}", own) for word, own in action.choices.items())


def arguments_of(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """The arguments and options that `--help` shows, with the arguments first."""
    shown = [
        action
        for action in parser._actions
        if action.help != argparse.SUPPRESS
        and action.dest not in _SHARED_OPTIONS
        and not isinstance(action, argparse._SubParsersAction)
    ]
    return sorted(shown, key=lambda action: bool(action.option_strings))


def commands_reference() -> str:
    commands = dict(parsers())
    overview = [(f"[`{name}`](#{name})", _prose(own.description)) for name, own in commands.items() if " " not in name]
    parts = [_table(("Command", "What it does"), overview)]
    for name, parser in commands.items():
        first, _, word = name.partition(" ")
        required = [_synopsis(each) for each in arguments_of(parser) if each.required or not each.option_strings]
        before = [_synopsis(each) for each in arguments_of(commands[first])] if word else []
        has_subcommands = any(other.startswith(f"{name} ") for other in commands)
        usage = ["ideagene", first, *before, word, *required, "ACTION ..." if has_subcommands else ""]
        rows = [(f"`{_synopsis(action)}`", _meaning(action)) for action in arguments_of(parser)]
        parts += [
            f"{'###' if word else '##'} {name}",
            _prose(parser.description),
            f"```\n{' '.join(filter(None, usage))}\n```",
            _table(("Argument", "Meaning"), rows) if rows else "",
            "" if word else _prose(parser.epilog),
        ]
    return "\n\n".join(filter(None, parts))


def settings_reference() -> str:
    parts = []
    for group in variables.GROUPS:
        rows = [(f"`{variable.name}`", variable.meaning, variable.default) for variable in group.variables]
        parts += [f"## {group.title}", group.introduction, _table(("Variable", "Meaning", "Default"), rows)]
    return "\n\n".join(parts)


# By the path of the page under docs/ whose introduction they follow.
GENERATED = {"reference/commands.md": commands_reference, "reference/settings.md": settings_reference}


def _synopsis(action: argparse.Action) -> str:
    """Such as `--out DIR` or `PAPER [PAPER ...]`."""
    names = action.metavar or action.dest.upper()
    value = names if isinstance(names, str) else " ".join(names)
    if isinstance(action.nargs, int) and isinstance(names, str):
        value = " ".join([value] * action.nargs)
    forms: dict[object, str] = {"?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} [{value} ...]"}
    return " ".join([*action.option_strings[-1:], forms.get(action.nargs, value)]).strip()


def _meaning(action: argparse.Action) -> str:
    meaning = _prose((action.help or "") % vars(action))
    if action.choices:
        meaning += f" One of {', '.join(f'`{choice}`' for choice in action.choices)}."
    return meaning + (" Required." if action.required and action.option_strings else "")


def _prose(text: str | None) -> str:
    """Make a sentence of a help text, with the options that it names set as code."""
    if not text:
        return ""
    text = re.sub(r"(`[^`]*`)|(--[a-z][a-z-]*)", lambda found: found[1] or f"`{found[2]}`", text)
    return text[0].upper() + text[1:].removesuffix(".") + "."


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ("---",) * len(header), *rows])

"""The `ideagene` command: Django's command line, with the product's own commands first."""

import difflib
import io
import os
import sys

from ideagene import __version__, environment
from ideagene.errors import Refusal
from ideagene.interpreter import long_lived_objects, with_large_stack


def main() -> None:
    arguments = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "ideagene.settings"
    os.environ[environment.DEMO_FLAG] = "1" if arguments[:1] == ["demo"] else ""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A title may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(arguments)
    except Refusal as refusal:
        sys.exit(f"Error: {refusal}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


@with_large_stack
def _run(arguments: list[str]) -> None:
    import django
    from django.core import management

    if arguments in (["--version"], ["version"]):
        print(__version__)
        return
    with long_lived_objects():
        django.setup()
    commands = management.get_commands()
    if arguments in ([], ["--help"], ["-h"], ["help"]):
        print(_overview())
    elif arguments[0] in commands or arguments[0] == "help":
        management.execute_from_command_line(["ideagene", *arguments])
    else:
        near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(arguments[0], commands, 1))
        raise Refusal(f"There is no command {arguments[0]!r}.{near} `ideagene --help` lists them.")


def product_commands() -> dict[str, str]:
    """The app of each command that is not Django's own, in the order of their names."""
    from django.conf import settings
    from django.core.management import get_commands

    return {name: app for name, app in sorted(get_commands().items()) if app in settings.PRODUCT_APPS}


def _overview() -> str:
    from django.core.management import load_command_class

    return "\n".join(
        [
            "usage: ideagene COMMAND [options]",
            "",
            *(f"  {name:<12}{load_command_class(app, name).help}" for name, app in product_commands().items()),
            "",
            "`ideagene COMMAND --help` describes one. `ideagene help --commands` also lists Django's own.",
        ]
    )

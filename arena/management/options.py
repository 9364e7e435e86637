"""The options with which `generate` and `prompts` choose questions and settings."""

from argparse import ArgumentParser

from arena.models import Setting
from arena.proposals.generation import DEFAULT_SEED
from ideagene.management.base import add_project


def add_prompt_options(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--question", action="append", default=[], metavar="KEY", help="only this question; may repeat")
    parser.add_argument(
        "--setting",
        action="append",
        default=[],
        type=str.lower,
        choices=Setting.values,
        help="only this setting; may repeat",
    )
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED, help="for the library's order (default: %(default)s)")

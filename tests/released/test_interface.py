"""A program that was written against a release keeps working."""

import re
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from ideagene import moved
from tests.released import interface

# Importing the WSGI application prepares the database.
pytestmark = [pytest.mark.django_db, pytest.mark.laptop_only]

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/facts.txt"))


def lines_of(path):
    return {line for line in (HERE / path).read_text(encoding="utf-8").splitlines() if line and line[0] != "#"}


def is_importable(name):
    try:
        interface.find(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_there_is_a_release_to_compare_with():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_commands_routes_keys_settings_models_and_registered_names_stay(release):
    facts = lines_of(f"{release}/facts.txt")
    missing = facts - interface.facts(lines_of(f"{release}/names.txt"))
    removed_methods = {f"python {name}" for name in lines_of("removed.txt") if "." in name.partition(":")[2]} & facts

    # A method has one fact for itself, and one for each parameter.
    assert {re.sub(r"^(python .*?)\(.*", r"\1", fact) for fact in missing} == removed_methods


@pytest.mark.parametrize("release", RELEASES)
def test_a_public_function_or_class_is_importable_from_its_old_place_unless_it_is_listed_as_removed(release):
    names = lines_of(f"{release}/names.txt")
    missing, removed = {name for name in names if not is_importable(name)}, lines_of("removed.txt") & names

    assert missing == removed, "\n".join(sorted(missing ^ removed))


def test_each_line_of_the_table_of_moved_names_leads_to_the_thing_at_its_new_place():
    for old, places in moved.TABLE.items():
        for name, (module, attribute) in places.items():
            new = import_module(module)
            if name:
                assert interface.find(f"{old}:{name}") == attrgetter(attribute)(new), f"{old}:{name}"


def test_an_old_path_works_as_a_programs_first_import():
    program = "from genomes.similarity.lexical import terms_of; print(terms_of.__module__)"
    done = subprocess.run([sys.executable, "-c", program], cwd=interface.ROOT, capture_output=True, text=True)

    assert (done.stderr, done.stdout.strip()) == ("", "genomes.similarity")


@pytest.mark.parametrize("name", ["ideagene.decoding:never_there", "ideagene.never_there:decode"])
def test_a_name_that_no_release_had_is_not_importable(name):
    assert not is_importable(name)

"""The demo's exam. It is built from the gold of the simulated annotators, and its items are marked so."""

from exam.building.builds import build, record
from exam.building.options import Options
from ideagene.models import Project

OPTIONS = Options(name="Sample exam", per_type=2)


def add_exam(project: Project) -> None:
    record(project, build(project, OPTIONS), by=None)

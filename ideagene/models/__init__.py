"""The tables of accounts, projects, corrections, jobs and model runs."""

from ideagene.models.accounts import ApiToken, Identity, Link, User
from ideagene.models.corrections import Correction, UndoStep
from ideagene.models.jobs import Job, StoredReport
from ideagene.models.llm import ModelReply, ModelRun, ModelUnit
from ideagene.models.mail import Mail
from ideagene.models.projects import Event, Member, Project, Role, Source

from annotation.auditing import checks, reports
from annotation.auditing.files import READERS, lineages, releases
from ideagene.jobs.running import TASKS
from ideagene.models import Role
from ideagene.projects.pages import TABS, Tab


def register() -> None:
    checks.register()
    READERS.add("a release", releases.read)
    READERS.add("IG-Bench lineages", lineages.read)
    TASKS.add(reports.TASK, reports.audit_job)
    TABS.add("audit", Tab("Audit", 48, Role.ADMIN))

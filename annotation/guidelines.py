from django.db import transaction
from django.db.models import QuerySet

from annotation.kinds import KINDS
from annotation.models import Guideline
from annotation.people.news import note_look
from ideagene.db.prepared import first, prepared
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member


@prepared
def _newest(project_id: int, kind: str) -> QuerySet[Guideline]:
    return Guideline.objects.filter(project=project_id, kind=kind).defer("text").order_by("-version")[:1]


def current_guideline(project_id: int, kind: str) -> Guideline:
    """The newest version. The first is the kind's default."""
    if newest := first(_newest(project_id, kind)):
        return newest
    text = KINDS[kind].default_guidelines()
    return Guideline.objects.get_or_create(project_id=project_id, kind=kind, version=1, defaults={"text": text})[0]


@transaction.atomic
def publish_guideline(*, kind: str, text: str, after_version: int, note: str = "", by: Member) -> Guideline:
    """Work that is already handed out keeps the version that it was handed out with."""
    current = current_guideline(by.project_id, kind)
    if text.strip() == current.text.strip():
        raise Refusal("Nothing was changed.")
    if after_version == current.version:
        guideline, is_new = Guideline.objects.get_or_create(
            project_id=by.project_id, kind=kind, version=after_version + 1, defaults={"text": text, "note": note}
        )
        if is_new:
            note_look(guideline=guideline, member=by)
            Event.record(by.project_id, by, "guidelines.published", kind=kind, version=guideline.version)
            return guideline
    raise Outdated("Someone published a newer version meanwhile. Copy your text, then reload to start from theirs.")

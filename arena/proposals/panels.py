"""The sections that other parts of the arena add to a proposal's page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from arena.models.proposals import Proposal
from arena.sight import proposals_in_sight
from ideagene.models import Member
from ideagene.projects.pages import Notice
from ideagene.registry import Registry
from ideagene.text import count_of


@dataclass(frozen=True)
class ProposalPanel:
    """Shown only to a member who has the proposal in sight. The template also gets `member` and `proposal`."""

    template: str
    context: Callable[[Member, Proposal], dict[str, Any]]


PROPOSAL_PANELS: Registry[ProposalPanel] = Registry()


def flagged_notices(admin: Member) -> Iterator[Notice]:
    """For the project's home page."""
    if flagged := proposals_in_sight(admin).filter(is_withdrawn=False).exclude(self_naming="").count():
        text = f"{count_of(flagged, 'proposal')} may give away who wrote {'it' if flagged == 1 else 'them'}."
        yield Notice(text, reverse("arena", args=[admin.project.slug]), "Review")

"""The sections that other parts of the arena add to a proposal's page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arena.models.proposals import Proposal
from ideagene.models import Member
from ideagene.registry import Registry


@dataclass(frozen=True)
class ProposalPanel:
    """Shown only to a member who has the proposal in sight. The template also gets `member` and `proposal`."""

    template: str
    context: Callable[[Member, Proposal], dict[str, Any]]


PROPOSAL_PANELS: Registry[ProposalPanel] = Registry()

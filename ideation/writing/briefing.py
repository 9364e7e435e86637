"""What the writer and the reviewers are told about an idea."""

from ideation.models.ideas import IdeaDraft


def background_of(draft: IdeaDraft) -> str:
    """What every reviewer of the draft is told: the stages that it builds on, and the core paper."""
    parts, earlier = [], draft.builds_on
    while earlier:
        parts.append(f"The idea's {earlier.stage}:\n{earlier.text}")
        earlier = earlier.builds_on
    core = (draft.idea.sources or {})["core"]
    return "\n\n".join([*parts, f"The paper that the idea grew from: {core['title']}\n{core['abstract']}"])

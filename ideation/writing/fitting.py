"""Cutting what a model is given down to the room in its window."""

from collections.abc import Sequence

from ideagene.llm.prompts import estimate_tokens


def cut(text: str, tokens: int) -> str:
    """The text's beginning, up to the end of a word."""
    if estimate_tokens(text) <= tokens:
        return text
    head = text.encode()[: max(0, (tokens - 3) * 3)].decode(errors="ignore")
    whole_words = head.rpartition(" ")[0]
    return f"{whole_words if 2 * len(whole_words) > len(head) else head} …" if head else ""


def shares(sizes: Sequence[int], room: int, weights: Sequence[int]) -> list[int]:
    """Room for each part by its weight. What a small part leaves goes to the others."""
    given, room, weight_left = [0] * len(sizes), max(0, room), sum(weights)
    for part in sorted(range(len(sizes)), key=lambda part: sizes[part] / weights[part]):
        given[part] = min(sizes[part], room * weights[part] // weight_left)
        room, weight_left = room - given[part], weight_left - weights[part]
    return given


def fit(room: int, **parts: tuple[str, int]) -> dict[str, str]:
    """Texts with their weights, cut so that together they take at most `room` tokens."""
    texts, weights = zip(*parts.values(), strict=True)
    allowed = shares([estimate_tokens(text) for text in texts], room, weights)
    return {name: cut(text, tokens) for name, text, tokens in zip(parts, texts, allowed, strict=True)}

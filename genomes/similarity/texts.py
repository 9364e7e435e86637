"""What is compared of a paper."""

MAX_CHARACTERS = 3000


def text_to_compare(title: str, abstract: str | None) -> str:
    return f"{title}. {abstract or ''}"[:MAX_CHARACTERS].strip()

"""Taking from a reply what is no part of its answer: thinking, markup, and whatever repeats the prompt."""

import re
import unicodedata
from itertools import pairwise

_THINKING = r"(?:think|thinking|thought|reasoning|scratchpad)>"
_THOUGHT_ENDS = re.compile(f"</{_THINKING}", re.I)
_THOUGHT_STARTS = re.compile(f"<{_THINKING}", re.I)
_BREAK = re.compile(r"<br ?/?>|\\\\|\\n(?![a-z])|</?(?:p|li|answer|final|final_answer)>", re.I)
_STRUCK = re.compile(r"~~[^~\n]{1,200}~~")
_ARROW = re.compile(r"\\(?:to|rightarrow)\b")
_COMMAND = re.compile(r"\\(?:boxed|text[a-z]{0,2}|math[a-z]{2})\{([^{}\n]{0,400})\}")
_MARKUP = re.compile(r"</(?:b|i|u|em|strong|code)>|<(?:em|strong|code)>|<[biu]>(?=[\w\[])|[*`$\"“”‘’'\\]")
_BULLET = re.compile(r"(?:[-+•>#]+ |\d{1,2}[.)] )+")
_RULE = re.compile(r"\|[ :|-]+")


def answer_lines(reply: str, prompt: str) -> list[str]:
    text = _THOUGHT_STARTS.split(_THOUGHT_ENDS.split(reply)[-1], maxsplit=1)[0]
    return _with_lists_joined(_with_tables_turned(_without_echo(_plain(text), _plain(prompt))))


def _plain(text: str) -> list[str]:
    text = _ARROW.sub("→", _STRUCK.sub("", _BREAK.sub("\n", unicodedata.normalize("NFKC", text))))
    for _nesting in range(2):
        text = _COMMAND.sub(r"\1", text)
    lines = (re.sub(r"^\s*\* ", "- ", line) for line in text.splitlines())
    return [words for line in lines if (words := " ".join(_MARKUP.sub("", line).replace("_", " ").split()))]


def _without_echo(lines: list[str], prompt: list[str]) -> list[str]:
    """One line alone may be an answer that the prompt happens to hold, unless it offers a choice."""
    runs = set(pairwise(prompt))
    echoed = {index + each for index, run in enumerate(pairwise(lines)) if run in runs for each in (0, 1)}
    templates = {line for line in prompt if "|" in line or "#" in line or len(prompt) == 1}
    return [line for index, line in enumerate(lines) if index not in echoed and line not in templates]


def _with_tables_turned(lines: list[str]) -> list[str]:
    """A row becomes `first cell: second cell`. A table with a single row may have the names in its header."""
    turned = []
    for index, line in enumerate(lines):
        if not line.startswith("|"):
            turned.append(line)
        elif not _RULE.fullmatch(line) and not _RULE.fullmatch("".join(lines[index + 1 : index + 2])):
            cells = _cells(line)
            turned += [f"{cells[0]}: {cell}" for cell in cells[1:2]]
            is_last = not "".join(lines[index + 1 : index + 2]).startswith("|")
            if index > 1 and is_last and _RULE.fullmatch(lines[index - 1]):
                turned += [f"{name}: {cell}" for name, cell in zip(_cells(lines[index - 2]), cells, strict=False)]
    return turned


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip("|").split("|")]


def _with_lists_joined(lines: list[str]) -> list[str]:
    """Bullets go. Those that name no field, under a line that ends in a colon, are that line's list."""
    joined: list[list[str]] = []
    for line in lines:
        bullet = _BULLET.match(line)
        words = line[bullet.end() :] if bullet else line
        is_entry = bullet and len(words) < 30 and not re.search("[=:#]", line)
        if is_entry and joined and joined[-1][0].endswith((":", "=")):
            joined[-1].append(words)
        else:
            joined.append([words])
    return [f"{head} {', '.join(entries)}".rstrip() for head, *entries in joined]

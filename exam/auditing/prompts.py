"""The parts of a prompt, found from its layout alone: lists of options, and the lines that it asks for."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

# What opens an entry of a list: "A.", "(B)", "[3]", "[Genome 2]", "G1.", "D4:", "Paper A:".
_MARK = re.compile(
    r"[ \t]*(?:\[(?P<noun>\w{1,12} )?(?P<boxed>G?\d{1,2}|[A-Z])\]"
    r"|(?P<word>(?:Genome|Paper|Option|Candidate|Context|Passage) )(?P<named>\d{1,2}|[A-Z])[.:]"
    r"|\(?(?P<bare>[A-Z]|[A-Z]\d{1,2}|GenomeField\d)[.:)])(?:\s+|$)"
)
_ASKS = re.compile(
    r"[ \t]*(\w{1,30}) ?(?:= ?(?=[\[<(#]|\w+#|\w+ ?\|)|: ?(?=[A-Z]#|\[[\w ]+\|)|(?<=\d): ?(?=\w+ \|))(.*)"
)
_CAPTION = re.compile(r"^[ \t]*(?:- |[A-Z]\w{1,14}:)", re.MULTILINE)


@dataclass
class Entry:
    mark: str
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Without captions such as "Mechanism:", or quotation marks."""
        return " ".join(_CAPTION.sub("", "\n".join(self.lines)).replace('"', " ").split())


@dataclass
class Layout:
    lists: list[list[Entry]]
    # By answer line: the shape that the prompt gives for it.
    asked: dict[str, str]
    # Every other line, without its mark.
    lines: list[str]

    def lettered(self) -> list[list[Entry]]:
        return [entries for entries in self.lists if entries[0].mark == "A"]


def layout_of(prompt: str) -> Layout:
    asked, rest = {}, []
    for line in prompt.splitlines():
        if match := _ASKS.match(line):
            asked[match[1]] = match[2].strip()
        rest.append("" if match else line)
    marks = [_mark(line) for line in rest]
    lists: defaultdict[str, list[list[Entry]]] = defaultdict(list)
    # The latest entry of each style, while lines still belong to it. A list may stand inside another's entry.
    growing: dict[str, Entry] = {}
    is_after_gap = False
    for line, (style, mark, text) in zip(rest, marks, strict=True):
        if not line.strip():
            is_after_gap = True
            continue
        if (is_after_gap and not line[0].isspace()) or (not mark and line.rstrip().endswith(":") and growing):
            growing = {name: entry for name, entry in growing.items() if line[0].isspace() and not entry.lines}
        is_after_gap = False
        if style in growing:
            growing = {name: growing[name] for name in list(growing)[: list(growing).index(style)]}
        elif not mark and not line[0].isspace():
            growing = {name: entry for name, entry in growing.items() if not entry.lines}
        for entry in growing.values():
            entry.lines.append(text)
        if mark:
            if not lists[style] or _rank(mark) <= _rank(lists[style][-1][-1].mark):
                lists[style].append([])
            growing[style] = Entry(mark, [text] if text else [])
            lists[style][-1].append(growing[style])
    found = [entries for some in lists.values() for entries in some if len(entries) > 1]
    return Layout(found, asked, [text for _, _, text in marks if text])


def offered_by(shape: str) -> list[str]:
    """The values of a shape such as `[A|B|C]`. None are listed by one such as `[#, #]`."""
    match = re.fullmatch(r"[\[<(]?([\w -]+(?:\|[\w -]+)+)[\]>)]?", shape)
    return [value.strip() for value in match[1].split("|")] if match else []


def _mark(line: str) -> tuple[str, str, str]:
    """The style of the line's mark, the mark, and what follows it."""
    if not (match := _MARK.match(line)):
        return "", "", line.strip()
    mark = match["boxed"] or match["named"] or match["bare"]
    style = f"{match.lastgroup} {match['word']} {mark.rstrip('0123456789') if mark[-1].isdigit() else 'letter'}"
    return style, mark, line[match.end() :].strip()


def _rank(mark: str) -> tuple[int, str]:
    return len(mark), mark

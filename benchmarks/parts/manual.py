"""The tables in docs/measurements.md. Each stands between two comments that carry its name."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "measurements.md"


def show(name: str, table: str, *, write: bool) -> None:
    print(table, flush=True)
    if not write:
        return
    mark = f"<!-- {name} -->"
    text, found = re.subn(f"(?s){mark}.*{mark}", lambda _: f"{mark}\n{table}\n{mark}", PAGE.read_text(encoding="utf-8"))
    if not found:
        raise SystemExit(f"{PAGE} has no place marked {mark}.")
    PAGE.write_text(text, encoding="utf-8")

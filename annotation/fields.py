"""Comparing answers field by field."""

from collections.abc import Sequence
from typing import Any

from annotation.kinds import Fields


def compare(answers: Sequence[Fields]) -> tuple[Fields, dict[str, list[Any]]]:
    """The fields on which all answers match, and the others with their distinct values. A gap is None.

    The values are sorted, so that their order tells nothing of who answered first.
    """
    agreed, differing = {}, {}
    for path in sorted({path for fields in answers for path in fields}):
        distinct: list[Any] = []
        for fields in answers:
            if fields.get(path) not in distinct:
                distinct.append(fields.get(path))
        if len(distinct) == 1:
            agreed[path] = distinct[0]
        else:
            differing[path] = sorted(distinct, key=repr)
    return agreed, differing

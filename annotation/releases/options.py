"""What an admin chooses for a release. The page, the API and the command pass the same words."""

import re
from dataclasses import dataclass

from ideagene.errors import Invalid
from ideagene.text import clean_line

SPLITS = ("train", "dev", "test")
DEFAULT_SPLIT = "80/10/10"
LONGEST = {"name": 100, "license": 200, "waive": 2_000}
MAX_SEED = 2**31 - 1


@dataclass
class Options:
    name: str = ""
    license: str = ""
    # The reason for releasing despite the audit's errors.
    waive: str = ""
    include_single: bool = False
    include_full_text: bool = False
    split: str = DEFAULT_SPLIT
    seed: int = 0

    def __post_init__(self) -> None:
        errors = {}
        for field, limit in LONGEST.items():
            setattr(self, field, clean_line(getattr(self, field)))
            if len(getattr(self, field)) > limit:
                errors[field] = [f"`{field}` may have {limit:,} characters at most."]
        match = re.fullmatch(r"[/,: ]+".join([r"([0-9]{1,3})%?"] * 3), self.split.strip() or DEFAULT_SPLIT)
        if match and sum(map(int, match.groups())) == 100:
            self.split = "/".join(match.groups())
        else:
            errors["split"] = ["The split needs percentages for train, dev and test that sum to 100, as in 80/10/10."]
        if not 0 <= self.seed <= MAX_SEED:
            errors["seed"] = [f"The seed must be from 0 to {MAX_SEED}."]
        if errors:
            raise Invalid(errors)

    @property
    def shares(self) -> dict[str, int]:
        return dict(zip(SPLITS, map(int, self.split.split("/")), strict=True))

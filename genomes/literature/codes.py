"""The codes that citation lists are stored under."""

from django.db import models


class Kinship(models.TextChoices):
    """What one paper might be to another: a reference is a possible parent, a citing paper a possible child."""

    PARENT = "parent"
    CHILD = "child"


class Coverage(models.TextChoices):
    """How much of a list a service gave. Only an empty list that is whole means "none on record"."""

    WHOLE = "whole"
    CUT = "cut"
    WITHHELD = "withheld"
    # The service does not know the paper.
    UNKNOWN = "unknown"

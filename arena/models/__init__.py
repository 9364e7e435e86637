from arena.models import battles, pes, proposals

__all__ = ["battles", "pes", "proposals"]

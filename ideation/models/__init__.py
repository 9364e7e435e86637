from ideation.models import ideas, knowledge, rubrics

__all__ = ["ideas", "knowledge", "rubrics"]

from exam.models import builds, items, reviews, runs

__all__ = ["builds", "items", "reviews", "runs"]

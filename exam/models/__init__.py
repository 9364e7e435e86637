from exam.models import items, reviews, runs

__all__ = ["items", "reviews", "runs"]

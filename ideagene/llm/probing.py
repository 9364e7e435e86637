"""Whether a model's server answers, found out without spending a token."""

from ideagene.llm.config import Model
from ideagene.llm.failures import Cause, ModelFailure

PATIENCE_SECONDS = 3


def trouble_with(model: Model) -> str:
    """Empty when the server lists its models."""
    from ideagene.llm import transport

    try:
        response = transport.send(model, "GET", "models", None, seconds=PATIENCE_SECONDS)
    except ModelFailure as failure:
        return f"The server of {model} is slow to answer." if failure.cause == Cause.TIMEOUT else str(failure)
    if response.status in (401, 403):
        return str(transport.failure_of(model, response))
    if response.status != 200 or not response.body:
        return f"The server of {model} lists no models (HTTP {response.status}). Its base URL usually ends in /v1."
    return ""

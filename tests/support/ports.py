import socket
from contextlib import contextmanager


@contextmanager
def closed_port():
    """A loopback port that refuses connections. It stays bound, so that nothing else can listen there."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]

"""A TLS proxy on loopback that passes requests on unchanged, as the least helpful real one would."""

import select
import shlex
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as browser,
            socket.create_connection(("127.0.0.1", self.server.site_port)) as site,
        ):
            while ready := select.select([browser, site], [], [], 60)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                (site if ready[0] is browser else browser).sendall(data)


@contextmanager
def tls_proxy(folder):
    """Yield the proxy. Set its `site_port`; reach it at its `origin`, trusting its `trust`."""
    openssl = shutil.which("openssl") or pytest.skip("needs openssl on PATH, to make a certificate")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = shlex.split("req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1")
    subprocess.run([openssl, *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as proxy:
        proxy.daemon_threads = True
        proxy.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        proxy.tls.load_cert_chain(certificate, key)
        proxy.trust = ssl.create_default_context(cafile=certificate)
        proxy.origin = f"https://127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()

"""A real RFC 3161 authority on loopback: `openssl ts`, under a certificate made for the test."""

import shutil
import subprocess
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.loopback import serving

_CONFIG = """[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""


def _certificate(name, key, issuer_key, extension):
    def called(words):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, words)])

    lifetime = datetime(2020, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(
        called("Test root"), called(name), key.public_key(), x509.random_serial_number(), *lifetime
    )
    signed = builder.add_extension(extension, critical=True).sign(issuer_key, hashes.SHA256())
    return signed.public_bytes(serialization.Encoding.PEM)


class Authority:
    """`answer` turns a request into the reply's bytes, or into None for an error."""

    def __init__(self, folder):
        if not shutil.which("openssl"):
            pytest.skip("needs the openssl command")
        self.folder, self.roots, self.requests, self.answer = folder, folder / "root.pem", [], self.sign
        folder.mkdir(parents=True)
        root, signer = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        self.roots.write_bytes(_certificate("Test root", root, root, x509.BasicConstraints(ca=True, path_length=None)))
        usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
        (folder / "signer.pem").write_bytes(_certificate("Test authority", signer, root, usage))
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (folder / "signer.key").write_bytes(signer.private_bytes(*form))
        (folder / "serial").write_text("01\n")
        (folder / "tsa.cnf").write_text(_CONFIG)

    def openssl(self, *arguments):
        return subprocess.run(["openssl", "ts", *arguments], cwd=self.folder, capture_output=True, check=True).stdout

    def sign(self, request):
        (self.folder / "query").write_bytes(request)
        return self.openssl("-reply", "-config", "tsa.cnf", "-queryfile", "query")

    def token_for(self, message):
        (self.folder / "message").write_text(message)
        return self.sign(self.openssl("-query", "-data", "message", "-sha256", "-cert"))

    def serving(self):
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                authority.requests.append(self.rfile.read(int(self.headers["Content-Length"])))
                reply = authority.answer(authority.requests[-1])
                self.send_response(200 if reply else 503)
                self.end_headers()
                self.wfile.write(reply or b"")

        return serving(Handler)

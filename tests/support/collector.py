"""A loopback stand-in for Langfuse, which decodes what the real SDK sends."""

import gzip
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Collector:
    def __init__(self, hang=False):
        self.spans, self.scores, self.bodies = [], [], []
        self._hang, self._closing = hang, threading.Event()

    def __enter__(self):
        receive = self._receive

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receive(self)

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def dotenv(self):
        # The SDK keeps one client for each public key.
        url = f"http://127.0.0.1:{self._http.server_port}"
        return f"LANGFUSE_PUBLIC_KEY=pk-{uuid.uuid4()}\nLANGFUSE_SECRET_KEY=sk-lf-planted\nLANGFUSE_BASE_URL={url}\n"

    def _receive(self, http):
        if self._hang:
            self._closing.wait()
            return
        body = http.rfile.read(int(http.headers["content-length"]))
        body = gzip.decompress(body) if http.headers.get("content-encoding") == "gzip" else body
        self.bodies.append(body)
        if http.path.endswith("/traces"):
            resources = ExportTraceServiceRequest.FromString(body).resource_spans
            self.spans += [span for resource in resources for scope in resource.scope_spans for span in scope.spans]
            answer = b""
        else:
            sent = json.loads(body)
            self.scores += (
                sent if isinstance(sent, list) else [e["body"] for e in sent["batch"]] if "batch" in sent else [sent]
            )
            answer = b'{"id": "1", "successes": [], "errors": []}'
        http.send_response(200)
        http.send_header("content-length", str(len(answer)))
        http.end_headers()
        http.wfile.write(answer)


def attributes(span):
    return {attribute.key: attribute.value.string_value for attribute in span.attributes}

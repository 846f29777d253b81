"""A service for posts and alerts, on loopback."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

TOKEN = "hook-0123456789"


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"])
        self.server.on_message()
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def listening():
    with HTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.messages, server.status, server.on_message = [], 200, lambda: None
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def posting(fund, hook):
    url = f"json://127.0.0.1:{hook.server_port}/{TOKEN}"
    fund.write(".env", f"APPRISE_POSTS={url}\nAPPRISE_ALERTS={url}\nANTHROPIC_API_KEY=sk-test-0123456789\n")
    fund.configure(publish={"posts": True})
    return fund

"""A receiver of webhooks on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import wait_for


class Receiver(ThreadingHTTPServer):
    """Replies with each of `replies` in turn, then with 204. For "hang" it says nothing until it is closed."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies, self.closing = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def messages(self, **about):
        bodies = (json.loads(body) for _, _, body in self.requests)
        return [message for message in bodies if about.items() <= message["data"].items()]

    def wait(self, type, **about):
        return wait_for(lambda: next((m for m in self.messages(**about) if m["type"] == type), None), type)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            (self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"])))
        )
        reply = self.server.replies.pop(0) if self.server.replies else 204
        if reply == "hang":
            self.server.closing.wait()
            return
        self.send_response(reply)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass

"""A file server on the loopback address, which can cut transfers short and limit requests."""

import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.requests[name] += 1
        if name not in self.server.files:
            self.send_error(404)
            return
        if self.server.refusals[name]:
            self.server.refusals[name] -= 1
            self.send_response(429)
            if self.server.retry_after:
                self.send_header("Retry-After", self.server.retry_after)
            self.end_headers()
            return
        content = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Content-Type", "text/html" if name.endswith("/") else "text/plain")
        self.end_headers()
        cut = self.server.requests[name] <= self.server.truncations
        self.wfile.write(content[: len(content) // 2] if cut else content)

    do_HEAD = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(files):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.truncations = files, Counter(), 0
        server.refusals = Counter()  # how many more times each file is answered with 429
        server.retry_after = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

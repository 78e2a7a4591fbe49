"""A file server on the loopback address, which can truncate transfers and limit requests."""

import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """A handler that serves `server.files`, with the faults that the test has set on `server`."""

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
        if self.server.requests[name] <= self.server.truncations:
            content = content[: len(content) // 2]
        self.wfile.write(content)

    do_HEAD = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(files):
    """Yield a running server for `files`, which maps each path to its bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = files
        server.requests = Counter()  # how many times each file has been requested
        server.truncations = 0  # this many first requests for each file get only half of it
        server.refusals = Counter()  # how many more times each file is answered with 429
        server.retry_after = None  # the Retry-After header that is sent with a 429
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

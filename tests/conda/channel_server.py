"""Serves a folder on loopback, and prints its port.

The file `trouble` in it may say "busy", "cut", "junk" or "stall", and then the end of the paths that this befalls.
A stalled download leaves the file `stalled`, and any request the file `asked`.
"""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        (FOLDER / "asked").touch()
        file, note = FOLDER / self.path.lstrip("/"), FOLDER / "trouble"
        kind, _, end = (note.read_text() if note.exists() else "").partition(" ")
        trouble = kind if self.path.endswith(end) else ""
        if trouble == "busy" or not file.is_file():
            return self.send_error(503 if trouble == "busy" else 404)
        content = b"<html>Log in</html>" if trouble == "junk" else file.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:10] if trouble in ("cut", "stall") else content)
        if trouble == "stall":
            (FOLDER / "stalled").touch()
            threading.Event().wait()

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()

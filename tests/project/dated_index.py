"""A package index on loopback, whose made-up packages broke things on known days. It prints its port."""

import hashlib
import io
import json
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Dict, List

FILES: Dict[str, bytes] = {}
PAGES: Dict[str, List[Dict[str, Any]]] = {}

# A build backend whose editable install has a module that it generates, as a compiler would.
MAKER = """
import os, zipfile
def build_editable(folder):
    open("src/made.py", "w").write("BY = %r" % VERSION)
    with zipfile.ZipFile(folder + "/shop-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.0.dist-info/METADATA", "Name: shop\\nVersion: 1.0\\n")
        wheel.writestr("shop-1.0.dist-info/entry_points.txt", "[console_scripts]\\nshop = shop:main\\n")
    return "shop-1.0-py3-none-any.whl"
"""
# The same before it could build editable wheels.
OLD_MAKER = """
import zipfile
def build_wheel(folder):
    with zipfile.ZipFile(folder + "/shop-1.0-py3-none-any.whl", "w") as wheel:
        wheel.write("src/shop.py", "shop.py")
        wheel.writestr("made.so.txt", "")
        wheel.writestr("shop-1.0.dist-info/METADATA", "Name: shop\\nVersion: 1.0\\n")
    return "shop-1.0-py3-none-any.whl"
"""


def publish(name: str, version: str, day: str, code: str = "", needs: str = "", program: str = "") -> None:
    out, info = io.BytesIO(), f"{name}-{version}.dist-info"
    with zipfile.ZipFile(out, "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n{code}\n")
        wheel.writestr(
            f"{info}/METADATA", f"Name: {name}\nVersion: {version}\n" + (needs and f"Requires-Dist: {needs}\n")
        )
        wheel.writestr(f"{info}/entry_points.txt", program and f"[console_scripts]\n{program} = {name}:main\n")
    file = f"{name}-{version}-py3-none-any.whl"
    FILES[file] = out.getvalue()
    hashes = {"sha256": hashlib.sha256(FILES[file]).hexdigest()}
    entry = {"filename": file, "url": f"/files/{file}", "hashes": hashes, "upload-time": f"{day}T00:00:00Z"}
    PAGES.setdefault(name, []).append(entry)


for package in ["core", "second"]:
    publish(package, "1.0", "2019-01-01", "def old(): pass")
    publish(package, "1.1", "2020-09-01", "def old(): pass")
    publish(package, "2.0", "2021-01-01")
    publish(package, "2.1", "2021-06-01")
publish("calm", "1.0", "2019-01-01")
publish("calm", "2.0", "2021-01-01")
publish("front", "1.0", "2020-01-01", needs="core")
publish("front", "2.0", "2021-02-01", needs="core>=2")
publish("late", "1.0", "2022-01-01")
publish("checker", "1.0", "2020-01-01", "import runpy\ndef main(): runpy.run_path('check.py')", program="checker")
publish("maker", "0.9", "2019-01-01", OLD_MAKER)
publish("maker", "1.0", "2020-01-01", MAKER)
publish("maker", "1.1", "2020-09-01", MAKER)
publish("maker", "2.0", "2023-01-01", "raise RuntimeError('this project is too old')")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        name = self.path.rstrip("/").rpartition("/")[2]
        page = json.dumps({"meta": {"api-version": "1.1"}, "files": PAGES.get(name)}).encode()
        body = FILES.get(name, page)
        self.send_response(200 if name in FILES or name in PAGES else 404)
        self.send_header("Content-Type", "application/zip" if name in FILES else "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_: Any) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()

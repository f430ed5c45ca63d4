"""Writes an OCI layout, `image`, from folders: make_image.py ARCH LAYER-FOLDER...

Its index lists the same layers for another architecture first, so that a reader has to choose.
With LAYER_URL set, each layer is a foreign one whose address is that and its digest.
"""

import hashlib
import io
import json
import os
import sys
import tarfile
from pathlib import Path

BLOBS = Path("image/blobs/sha256")


def blob(kind, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    digest = hashlib.sha256(data).hexdigest()
    (BLOBS / digest).write_bytes(data)
    return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}", "size": len(data)}


def layer(folder):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        tar.add(folder, ".")
    entry = blob("layer.v1.tar", data.getvalue())
    return {**entry, "urls": [os.environ["LAYER_URL"] + entry["digest"]]} if "LAYER_URL" in os.environ else entry


def manifest(arch, layers):
    platform = {"os": "linux", "architecture": arch}
    config = {
        **platform,
        "config": {"Env": ["PATH=/opt/bin:/usr/sbin:/usr/bin:/bin", f"MADE_FOR=a={arch}"]},
        "rootfs": {"type": "layers", "diff_ids": [entry["digest"] for entry in layers]},
    }
    content = {"schemaVersion": 2, "config": blob("config.v1+json", config), "layers": layers}
    return {**blob("manifest.v1+json", content), "platform": platform}


BLOBS.mkdir(parents=True, exist_ok=True)
stack = [layer(folder) for folder in sys.argv[2:]]
index = blob(
    "index.v1+json", {"schemaVersion": 2, "manifests": [manifest("s390x", stack), manifest(sys.argv[1], stack)]}
)
Path("image/index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [index]}))
Path("image/oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')

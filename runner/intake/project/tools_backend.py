"""The build backend of the package that stands for a project. Its wheel holds the build tools that it was given."""

import json
import os
import sys
import zipfile


def build_wheel(folder: str, *_: object) -> str:
    with open("project.json", encoding="utf-8") as text:
        project = json.load(text)
    stem = "{}-{}".format(project["name"].replace("-", "_"), project["version"])
    name = f"{stem}-py3-none-any.whl"
    sites = [path for path in sys.path if path.endswith("/tools/lib/python/site-packages")]
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        for tools in (os.path.normpath(f"{site}/../../..") for site in sites[:1]):
            for parent, _folders, files in os.walk(tools):
                for path in (f"{parent}/{file}" for file in files):
                    entry = zipfile.ZipInfo(f"{stem}.data/data/share/reprobox/tools{path[len(tools) :]}")
                    entry.external_attr = os.stat(path).st_mode << 16
                    with open(path, "rb") as content:
                        wheel.writestr(entry, content.read())
        for file, lines in {
            "METADATA": "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".format(**project),
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
            "REPROBOX": "",
        }.items():
            wheel.writestr(zipfile.ZipInfo(f"{stem}.dist-info/{file}"), lines)
    return name

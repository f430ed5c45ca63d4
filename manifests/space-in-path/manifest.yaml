# A resource's URL is used as a file name, which breaks in a folder with a space (as in levigo/jbig2-imageio#25).
name: space-in-path
os: debian:bookworm
packages:
  apt: [python3]
system: {workdir: /home/dev/My Projects/codec, umask: "002"}
files:
  sample.bin: {text: abc}
script: |
  #!/usr/bin/python3
  from pathlib import Path
  from urllib.parse import urlparse
  open(urlparse(Path("sample.bin").absolute().as_uri()).path)

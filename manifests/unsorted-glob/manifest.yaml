# Files are loaded in the order in which their folder lists them (as in sethdeckard/m3u8#7).
name: unsorted-glob
os: debian:bookworm
packages:
  apt: [python3]
system: {dir_order: reversed, umask: "002"}
files:
  shapes/base.py: {text: "class Base: pass"}
  shapes/circle.py: {text: "class Circle(Base): pass"}
script: |
  #!/usr/bin/python3
  import glob
  for name in glob.glob("shapes/*.py"):
      exec(open(name).read())
baseline:
  system: {dir_order: sorted, umask: null}

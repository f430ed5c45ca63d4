# Text tools match a pattern several times more slowly in a multi-byte locale.
name: utf8-slowdown
os: debian:12
env: {LC_ALL: C.UTF-8, TZ: UTC}
setup: seq 300000 | sed 's/$/ déjà vu/' > lines
script: sed -E 's/[^ ]+/x/g' lines > /dev/null
expect: {slower: 1.5}
baseline:
  env: {LC_ALL: C, TZ: null}

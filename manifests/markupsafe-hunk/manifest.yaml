# Jinja2 2.11 imports a function that a later MarkupSafe removed.
name: markupsafe-hunk
os: debian:12
packages:
  as_of: 2022-03-01
  pip: [jinja2==2.11.3]
command: [python, -c, "import jinja2"]
baseline:
  packages: {as_of: 2022-01-01}

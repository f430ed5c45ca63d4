# The shell reads 08 as an octal number, and expr does not. Run ./prepare first: it makes the repository.
name: octal-month
os: debian:12
files:
  app: {git: history, rev: main}
script: sh app/quarter.sh 08
baseline:
  files:
    app: {git: history, rev: v1.0}

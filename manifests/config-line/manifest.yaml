# Two copies of a settings file differ in several lines, and one of them matters.
name: config-line
os: debian:12
files:
  app.conf: {text: "name=shop\nport=8081\nworkers=0\nlog=debug\njobs=64\n"}
script: |
  . ./app.conf
  echo "$name gives each worker $((jobs / workers)) jobs"
baseline:
  files:
    app.conf: {text: "name=shop\nport=8080\nworkers=4\nlog=info\njobs=32\n"}

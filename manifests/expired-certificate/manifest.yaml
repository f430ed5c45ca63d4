# An unchanged commit starts to fail once a test certificate runs out (as in cloudflare/cfssl#1110).
name: expired-certificate
os: debian:bookworm
packages:
  apt: [openssl]
env: {TZ: UTC}
setup: |
  printf '[ca]\ndefault_ca=c\n[c]\ndatabase=index\nserial=serial\nnew_certs_dir=.\npolicy=p\n[p]\ncommonName=supplied\n' > ca.cnf
  touch index
  openssl req -newkey ed25519 -nodes -keyout key.pem -subj /CN=test -out request.pem
  openssl ca -batch -config ca.cnf -selfsign -keyfile key.pem -in request.pem -md default -rand_serial \
    -startdate 20240301000000Z -enddate 20250301120000Z -out fixture.pem
command: [openssl, verify, -CAfile, fixture.pem, fixture.pem]
baseline:
  env: {TZ: null}
  system: {clock: 2024-06-01}

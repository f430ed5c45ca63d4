# A program reserves far more memory than it uses, as the JVM and Go do, and a server's strict accounting refuses it.
name: strict-overcommit
os: debian:bookworm
script: |
  perl -e 'my ($mmap, $read_write, $private_anonymous_unreserved) = (9, 3, 0x4022);
           syscall($mmap, 0, 8 << 30, $read_write, $private_anonymous_unreserved, -1, 0) != -1 or die "mmap: $!"'
machine:
  sysctl: {vm.overcommit_memory: 2}
baseline:
  machine: {sysctl: null}

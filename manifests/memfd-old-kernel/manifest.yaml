# A flag of memfd_create that came with Linux 6.3 is refused by Debian 12's kernel.
name: memfd-old-kernel
os: debian:12
script: |
  perl -e 'my ($name, $noexec_seal) = ("buffer", 8); syscall(319, $name, $noexec_seal) >= 0 or die "memfd_create: $!"'
machine: {kernel: "debian:12", memory: 512M}
baseline:
  machine: {kernel: "debian:13", memory: 1G}

# The changes that `reprobox explore` tries, likeliest first. docs/explore.md explains the keys.
format: 1
topics:
  allocators:
    - {name: tcmalloc, preload: libtcmalloc.so.4, needs: [libgoogle-perftools4]}
    - {name: minimal tcmalloc, preload: libtcmalloc_minimal.so.4, needs: [libtcmalloc-minimal4]}
    - {name: jemalloc, preload: libjemalloc.so.2, needs: [libjemalloc2]}
    - {name: scribbled heap, steadies: true, seeks: failure, change: {env: {MALLOC_PERTURB_: 165}}}
    - {name: no malloc cache, steadies: true, change: {env: {GLIBC_TUNABLES: glibc.malloc.tcache_count=0}}}
    - {name: one malloc arena, steadies: true, seeks: pass, change: {env: {MALLOC_ARENA_MAX: 1}}}
    - {name: Python on malloc, change: {env: {PYTHONMALLOC: malloc}}}
  loader:
    - {name: libstdc++ first, seeks: pass, preload: libstdc++.so.6, needs: [libstdc++6]}
    - {name: libgcc first, seeks: pass, preload: libgcc_s.so.1}
    - {name: eager binding, change: {env: {LD_BIND_NOW: 1}}}
  threads:
    - {name: one OpenBLAS thread, steadies: true, seeks: pass, change: {env: {OPENBLAS_NUM_THREADS: 1}}}
    - {name: one OpenMP thread, steadies: true, seeks: pass, change: {env: {OMP_NUM_THREADS: 1}}}
    - {name: one MKL thread, steadies: true, seeks: pass, change: {env: {MKL_NUM_THREADS: 1}}}
    - {name: one CPU, steadies: true, seeks: pass, change: {limits: {cpus: 1}}}
    - {name: large OpenMP stacks, seeks: pass, change: {env: {OMP_STACKSIZE: 64M}}}
    - {name: many OpenBLAS threads, steadies: true, seeks: failure, change: {env: {OPENBLAS_NUM_THREADS: 16}}}
    - {name: many OpenMP threads, steadies: true, seeks: failure, change: {env: {OMP_NUM_THREADS: 16}}}
    - {name: one Go thread, steadies: true, seeks: pass, change: {env: {GOMAXPROCS: 1}}}
    - {name: many Go threads, steadies: true, seeks: failure, change: {env: {GOMAXPROCS: 16}}}
    - {name: one Rust thread, steadies: true, seeks: pass, change: {env: {RAYON_NUM_THREADS: 1, RUST_TEST_THREADS: 1}}}
  seeds:
    - {name: Python's hash seed, seeds: [PYTHONHASHSEED]}
    - {name: Perl's hash seed, seeds: [PERL_HASH_SEED]}
    - {name: Perl's random seed, seeds: [PERL_RAND_SEED]}
    - {name: Minitest's order, seeds: [SEED]}
    - {name: GoogleTest's order, seeds: [GTEST_RANDOM_SEED]}
    - {name: Qt without a hash seed, steadies: true, seeks: pass, change: {env: {QT_HASH_SEED: 0}}}
    - {name: Go without a random seed, steadies: true, seeks: pass, change: {env: {GODEBUG: randautoseed=0}}}
  locales:
    - {name: C locale, change: {env: {LC_ALL: C}}}
    - {name: UTF-8 locale, seeks: pass, change: {env: {LC_ALL: C.UTF-8}}}
    - {name: no LANG, seeks: failure, change: {env: {LANG: null}}}
    - {name: a locale that is not installed, seeks: failure, change: {env: {LC_ALL: en_US.UTF-8}}}
    - {name: all locales installed, seeks: pass, needs: [locales-all]}
    - {name: German locale, seeks: failure, change: {env: {LC_ALL: de_DE.UTF-8}}, needs: [locales-all]}
    - {name: Turkish locale, seeks: failure, change: {env: {LC_ALL: tr_TR.UTF-8}}, needs: [locales-all]}
  time:
    - {name: UTC, seeks: pass, change: {env: {TZ: UTC}}}
    - {name: time zones installed, seeks: pass, needs: [tzdata]}
    - {name: Los Angeles time, seeks: failure, change: {env: {TZ: America/Los_Angeles}}, needs: [tzdata]}
    - {name: Kathmandu time, seeks: failure, change: {env: {TZ: Asia/Kathmandu}}, needs: [tzdata]}
  dates:
    - {name: after 2038, seeks: failure, change: {system: {clock: 2040-06-15T12:00:00Z}}}
    - {name: a leap day, seeks: failure, change: {system: {clock: 2028-02-29T12:00:00Z}}}
    - {name: the last day of a leap year, seeks: failure, change: {system: {clock: 2024-12-31T12:00:00Z}}}
    # In New York the night before these days has 23 hours, and 25.
    - {name: daylight saving time starts, seeks: failure, needs: [tzdata],
       change: {system: {clock: 2027-03-14T07:30:00Z}, env: {TZ: America/New_York}}}
    - {name: daylight saving time ends, seeks: failure, needs: [tzdata],
       change: {system: {clock: 2026-11-01T06:30:00Z}, env: {TZ: America/New_York}}}
    - {name: the year 2024, seeks: pass, change: {system: {clock: 2024-06-12T12:00:00Z}}}
    - {name: the year 2020, seeks: pass, change: {system: {clock: 2020-06-10T12:00:00Z}}}
  folders:
    - {name: a space in the path, seeks: failure, change: {system: {workdir: /srv/my project}}}
    - {name: a path that is not ASCII, seeks: failure, change: {system: {workdir: /srv/café}}}
    - name: a long path
      seeks: failure
      change:
        system:
          workdir: /srv/builds/0123456789abcdef0123456789abcdef01234567/workspace/0123456789abcdef0123456789abcdef01234567/checkout/sources/project
    - {name: a plain path, seeks: pass, change: {system: {workdir: null}}}
    - {name: folders listed in order, change: {system: {dir_order: sorted}}}
    - {name: folders listed in reverse, change: {system: {dir_order: reversed}}}
  account:
    - {name: an empty home, change: {env: {HOME: /var/tmp}}}
    - {name: no HOME, seeks: failure, change: {env: {HOME: null}}}
    - {name: a HOME that is not there, seeks: failure, change: {env: {HOME: /nonexistent}}}
    - {name: a user without an account, seeks: failure, change: {system: {uid: 4242}}}
    - {name: the user nobody, seeks: pass, change: {system: {uid: 65534}}}
    - {name: a strict umask, seeks: failure, change: {system: {umask: "077"}}}
    - {name: a terminal, change: {system: {tty: true}}}
  limits:
    - {name: a small stack, seeks: failure, change: {limits: {stack: 1M}}}
    - {name: a large stack, seeks: pass, change: {limits: {stack: 256M}}}
    - {name: an unlimited stack, change: {limits: {stack: unlimited}}}
    - {name: few open files, seeks: failure, change: {limits: {nofile: 256}}}
    - {name: many open files, change: {limits: {nofile: 16384}}}
    - {name: a small address space, seeks: failure, change: {limits: {address_space: 2G}}}
    - {name: a small /dev/shm, seeks: failure, change: {limits: {shm: 1M}}}
    - {name: a large /dev/shm, seeks: pass, change: {limits: {shm: 2G}}}
    - {name: no ASLR, steadies: true, change: {system: {aslr: false}}}
  containers:
    # Older Docker and Podman answer calls that they do not know with EPERM, where glibc expects ENOSYS.
    - {name: clone3 refused, seeks: failure, change: {syscalls: {clone3: EPERM}}}
    - {name: faccessat2 refused, seeks: failure, change: {syscalls: {faccessat2: EPERM}}}
    - {name: close_range refused, seeks: failure, change: {syscalls: {close_range: EPERM}}}
    - {name: statx refused, seeks: failure, change: {syscalls: {statx: EPERM}}}
    - {name: NUMA calls refused, seeks: failure, change: {syscalls: {mbind: EPERM, get_mempolicy: EPERM, set_mempolicy: EPERM}}}
    - {name: no programs in /tmp, seeks: failure, change: {system: {tmp_exec: false}}}
  cpus:
    - {name: OpenBLAS without AVX, seeks: pass, arch: amd64, change: {env: {OPENBLAS_CORETYPE: Nehalem}}}
    - {name: a CPU without AVX-512, arch: amd64, change: {cpu: Haswell}}
    - {name: a CPU without AVX, arch: amd64, change: {cpu: Nehalem}}
    - {name: QEMU's default CPU, seeks: failure, arch: amd64, change: {cpu: qemu64}}
    - {name: an ARMv8.0 CPU, arch: arm64, change: {cpu: cortex-a53}}
  machines:
    # These are tried only where the trials run in a virtual machine.
    - {name: Linux 6.12, change: {machine: {kernel: "debian:trixie"}}}
    - {name: Linux 6.1, change: {machine: {kernel: "debian:bookworm"}}}
    - {name: Linux 5.10, change: {machine: {kernel: "debian:bullseye"}}}
    - {name: 16K pages, seeks: failure, arch: arm64, change: {machine: {kernel: "debian:trixie", page_size: 16K}}}
    - {name: a machine with little memory, seeks: failure, change: {machine: {memory: 512M}}}
    - {name: a machine with more memory, seeks: pass, change: {machine: {memory: 8G}}}
    - {name: a machine with one core, change: {machine: {cores: 1}}}
    - {name: a machine with eight cores, change: {machine: {cores: 8}}}
    - {name: 32 random address bits, seeks: failure, arch: amd64, change: {machine: {sysctl: {vm.mmap_rnd_bits: 32}}}}
    - {name: no overcommit, seeks: failure, change: {machine: {sysctl: {vm.overcommit_memory: 2}}}}
    - {name: many mappings, seeks: pass, change: {machine: {sysctl: {vm.max_map_count: 1048576}}}}
  systems:
    - {name: Debian 13, change: {os: "debian:trixie"}}
    - {name: Debian 12, change: {os: "debian:bookworm"}}
    - {name: Debian 11, change: {os: "debian:bullseye"}}
    - {name: Ubuntu 24.04, change: {os: "ubuntu:noble"}}
    - {name: Ubuntu 22.04, change: {os: "ubuntu:jammy"}}

# shellcheck shell=bash
# What the tasks of ./dev need, in groups, and how to install it. Only apt runs under sudo.

# Linters, their verdicts and fuzzing corpora live outside the checkout, so that a fresh clone finds them.
dev_cache=${XDG_CACHE_HOME:-$HOME/.cache}/reprobox-dev

# A newer compiler's new warning must not stop a user's build. pip's build reads this variable too.
export CMAKE_ARGS=-DREPROBOX_WERROR=OFF
[[ ${CI:-} != true ]] || CMAKE_ARGS=-DREPROBOX_WERROR=ON

# Names for Debian 12 and 13 and Ubuntu 24.04. Of A|B, the first that the system offers is taken.
declare -A apt_groups=(
  [build]='g++ cmake ninja-build ccache pkg-config libseccomp-dev libcap-dev libyaml-cpp-dev nlohmann-json3-dev
           libboost-dev libcli11-dev libtomlplusplus-dev libfmt-dev libarchive-dev libssl-dev
           libdw-dev libelf-dev libre2-dev zlib1g-dev liblzma-dev libzstd-dev libbz2-dev liblz4-dev libacl1-dev
           libxml2-dev libexpat1-dev libdtl-dev nettle-dev'
  [run]='ca-certificates debian-archive-keyring debootstrap'
  [test]='libgtest-dev libgmock-dev libgoogle-perftools4|libgoogle-perftools4t64 busybox-static qemu-user-static|qemu-user
          skopeo python3-pip python3-venv python3-jsonschema python3-yaml git gpg gpg-agent cmark-gfm man-db zsh
          qemu-system-x86 qemu-system-arm erofs-utils e2fsprogs cpio xz-utils patch python3-pytest'
  # Installing these starts daemons, so no task does it unasked. Without them, their tests are skipped.
  [servers]='slurmctld slurmd munge slurm-client docker-registry podman runc catatonit'
  [browser]='chromium-headless-shell fonts-dejavu-core'
  [lint]='git python3 shellcheck'
  [sanitize]='clang libclang-rt-dev llvm mold'
  [packages]='git file dpkg-dev python3-pip python3-venv man-db'
  [bench]='bubblewrap mmdebstrap python3-venv time'
)

die() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# The first of A|B that is installed or that apt can install, else the last, so that apt says what is wrong.
available() {
  local name
  for name in ${1//|/ }; do
    [[ $1 != *'|'* ]] || ! apt-cache show "$name" 2>/dev/null | grep -E '^(Filename:|Status:.* installed)' >/dev/null ||
      break
  done
  echo "$name"
}

install_apt() {
  command -v apt-get >/dev/null || die "this installs with apt. Elsewhere, see docs/install.md."
  local installed choices missing=() names=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for choices in $1; do
    # The headers of any Boost will do, and the packages of two versions push each other out.
    [[ $choices != libboost-dev || ! -e /usr/include/boost/version.hpp ]] || continue
    grep -qxF "installed $(available "$choices")" <<<"$installed" || missing+=("$choices")
  done
  ((${#missing[@]} > 0)) || return 0
  as_root apt-get update -qq
  for choices in "${missing[@]}"; do names+=("$(available "$choices")"); done
  echo "Installing ${names[*]}" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove \
    -o DPkg::Lock::Timeout=300 "${names[@]}" ||
    die "apt cannot install these without removing a package, or at all. To see why: apt-get -s install ${names[*]}"
}

# install_conda NAME SPEC...: puts a prefix first on PATH. Formatters and linters judge alike only at one version.
install_conda() {
  local prefix=$dev_cache/$1
  if [[ $(cat "$prefix/specs" 2>/dev/null) != "${*:2}" ]]; then
    command -v micromamba >/dev/null || die "the linters come from conda-forge: put micromamba on PATH"
    echo "Installing ${*:2}" >&2
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${@:2}"
    echo "${*:2}" >"$prefix/specs"
  fi
  PATH=$prefix/bin:$PATH
}

install_groups() {
  local group wanted=
  for group in "$@"; do
    [[ -v apt_groups[$group] ]] || die "there is no group \`$group\`. The groups are: ${!apt_groups[*]}"
    wanted+=" ${apt_groups[$group]}"
  done
  install_apt "$wanted"
  for group in "$@"; do
    case $group in
      test)
        command -v micromamba >/dev/null || echo "micromamba is not on PATH, so the conda tests are skipped." >&2
        ;;
      lint)
        # From version 22 clang-tidy passes over system headers, which makes it three times quicker.
        install_conda linters clang-tools=22 clang-22 ruff=0.16 mypy=2.3
        install_conda formatter clang-format=16
        install_conda actionlint actionlint=1.7
        ;;
      bench)
        [[ -x $dev_cache/bench/bin/uv ]] || {
          /usr/bin/python3 -m venv "$dev_cache/bench"
          "$dev_cache/bench/bin/pip" install --quiet picire==21.8 'setuptools<80' uv
        }
        ;;
    esac
  done
}

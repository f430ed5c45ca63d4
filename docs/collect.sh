#!/bin/sh
# Prints this environment for a bug report, with secrets hidden. `reprobox import` reads the result.
# Run it in the shell where the bug appears, and read the output before you post it. It changes and sends nothing.
# A variable that is not known to be harmless is listed by name only. `sh collect.sh NAME...` shows its value too.

show() {
  command -v "$1" >/dev/null 2>&1 || return 0
  printf '$ %s\n' "$*"
  "$@" 2>/dev/null </dev/null
}

# With `shown`, prints the variables whose values are known to be harmless or were asked for, and the names of secrets.
# With `named`, prints the names of all others. The two lists are those of reprobox's own rules.
variables() {
  awk -v wanted="$1" -v asked=" $asked " 'BEGIN {
    names = "PATH|HOME|PWD|SHELL|USER|LOGNAME|TERM|COLORTERM|TZ|TMPDIR|EDITOR|PAGER|LANG|LANGUAGE"
    names = names "|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|XDG_(CACHE|CONFIG|DATA)_(HOME|DIRS)"
    names = names "|LD_(PRELOAD|LIBRARY_PATH|AUDIT)|GLIBC_TUNABLES|MALLOC_(CONF|[A-Z_]*_)|(A|L|M|T|UB)SAN_OPTIONS"
    names = names "|CC|CXX|FC|CPATH|LIBRARY_PATH|PKG_CONFIG_PATH|CMAKE_PREFIX_PATH|(JAVA|CUDA|CARGO|RUSTUP)_HOME|GO(PATH|ROOT)"
    names = names "|PYTHON(PATH|HOME|HASHSEED|IOENCODING|MALLOC|WARNINGS)|VIRTUAL_ENV|CONDA_(PREFIX|DEFAULT_ENV)|MPLBACKEND"
    names = names "|CLASSPATH|NODE_(ENV|PATH)|PERL5LIB|RUBYLIB|R_LIBS|RUST_BACKTRACE|QT_QPA_PLATFORM"
    names = names "|OMP_(STACKSIZE|PROC_BIND|PLACES|SCHEDULE|WAIT_POLICY)|KMP_AFFINITY|MKL_THREADING_LAYER|OPENBLAS_CORETYPE"
    names = names "|CUDA_VISIBLE_DEVICES|PYTORCH_CUDA_ALLOC_CONF|NCCL_DEBUG|JAX_PLATFORMS|KERAS_BACKEND"
    values = "[0-9]?[0-9]?[0-9]?[0-9]?[0-9]?|[0-9][0-9]?([.][0-9][0-9]?)+"
    values = values "|true|True|TRUE|false|False|FALSE|yes|YES|no|NO|on|ON|off|OFF"
    for (name in ENVIRON) {
      value = ENVIRON[name]
      if (name ~ /^(AWK(LIB)?PATH|LS_COLORS|SSH_.*|_)$/) continue
      harmless = name ~ "^(" names ")$"
      secret = !harmless && toupper(name) ~ /PASS|PWD|_PW|SECRET|CRED|TOKEN$|KEY$|_PAT$|(^|_)(PIN|OTP)$/ && name != "OLDPWD"
      if (value ~ "^(" values ")$" && (!secret || value !~ /[0-9][0-9]|[2-9]/)) harmless = 1
      if ((harmless || index(asked, " " name " ")) && value !~ /\n/) line = name "=" value
      else line = secret ? name "=<redacted>" : ""
      if (wanted == "shown" && line != "") print line
      if (wanted == "named" && line == "") print name
    }
  }' | sort
}

asked=$*
python=$(command -v python >/dev/null 2>&1 && echo python || echo python3)
conda=conda
for client in micromamba mamba conda; do command -v $client >/dev/null 2>&1 && conda=$client; done
[ -x "${CONDA_EXE:-}" ] && conda=$CONDA_EXE

echo '```'
{
  show uname -sm
  show cat /etc/os-release
  show "$python" --version
  show umask
  show ulimit -a
  echo '$ env'
  variables shown
  [ -n "${CONDA_PREFIX:-}" ] && show "$conda" list
  show "$python" -m pip list --format=freeze
  # shellcheck disable=SC2016 # the fields are dpkg's
  show dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Version} ${Architecture}\n'
} | sed -E -e 's#(://[^/@: ]*:)[^/ ]*@#\1<redacted>@#g' -e 's#://[^/@: ]{16,}@#://<redacted>@#g' \
  -e 's#(://[^ ]*/t/)[^/ ]+/#\1<redacted>/#g' -e 's#([?&][A-Za-z_-]*(oken|ecret|assword|[Kk]ey|sig)[a-z]*=)[^& ]+#\1<redacted>#g'
echo '```'
echo "Also set, with their values left out: $(variables named | tr '\n' ' ')"

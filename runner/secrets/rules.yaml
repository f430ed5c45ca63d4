# What counts as a secret. docs/sharing.md describes the result.
# Every entry is an RE2 pattern over bytes, and a list matches where any of its entries does.

# Sought anywhere in a name that has been put in lower case with _ between its words: db.apiKey is db_api_key.
names:
  # A name in a text is looked at only if it holds one of these, in any letter case.
  stems: ['pass|pw|pin|secret|cred|token|key|pat|auth|cookie|sess|dsn|hook|salt|pepper|sig|jwt|bearer|otp']
  # Any value is a secret.
  certain:
    - 'pass_?(word|wort|wd|phrase|code)'
    - '_(pass|pwd|pw)\d*$|^pwd$|^(ssh|db|pg|require|store|key|root|admin|user|smtp|mail|ftp)_?(pass|pwd|pw)$|^masterauth$'
    - 'secret|credential|(^|_)creds$|sentry_dsn'
    - '(api|access|auth|private|signing|encryption|licen[cs]e|master|account|subscription|client)_?key'
    - '(api|access|auth|bearer|refresh|session|private)_?token'
  # A secret as a variable. In a text, only if the value is more than a word, since programs have tokens and keys too.
  likely: ['token', '_keys?\d*$', '_pat$', '(^|_)(auth|authorization|jwt|bearer)$']
  # A secret only if the value looks random.
  possible: ['(^|_)(keys?|pass|pw|pin|otp|salt|pepper|sig|signature|cookies?)(\d*$|_)', 'sess(ion)?_?id$', 'webhook']
  # These say something about a secret, or use the same word for another thing.
  never:
    - '_(file|filename|path|dir|folder|name|type|kind|length|len|size|count|limit|min|max|re|regex|pattern|format)s?$'
    - '_(prompt|label|message|msg|error|help|hint|field|column|env|var|variable|prefix|suffix|ref|class|provider)s?$'
    - '_(ttl|timeout|lifetime|expiry|expires|expires_in|policy|hasher|validator|backend|algorithm|method|mode)s?$'
    - '_(required|enabled|command|cmd|helper|stdin|fd|reset|version|arn)$'
    - '\w_(py|js|ts|c|h|cpp|go|rs|rb|java|sh|txt|yaml|yml|toml|ini|html|md)$'
    - '^(no|has|is|use|ask|show|hide|need|needs|allow|enable|disable|skip|check|keep)_'
    - 'tokeni[sz]|secretar|secreti|secrets_?manager|token_(ids?|url|uri|endpoint)$|^oldpwd$'
    - '(^|_)(max|min|num|n|total|input|output|prompt|completion|special)_(\w+_)?tokens?(_|$)'
    - '(^|_)(pad|eos|bos|unk|cls|sep|mask|stop|start|end)_tokens?$'
    - '(^|_)(sort|primary|foreign|public|pub|cache|partition|lookup|group|row|object|hot|gpg|host)_keys?$'
    - '(^|_)(first|second|last|forward|backward|render|single|multi|one|two|low|high|band|must|should|n|num|proxy)_pass$'
  # The file that such a variable names is private.
  of_private_files: ['(pass_?(word|wd|phrase)?|secrets?|credentials?|token|key)_?(file|path)$', '^(kubeconfig|netrc)$']

# Each matches a whole value.
values:
  # No secret under any name.
  switches:
    - '(?i)|[01]|true|false|yes|no|on|off|none|null|nil|undefined|unset|auto|default|(en|dis)abled?|required|optional'
    - '(?i)basic|bearer|digest|include|omit|inherit|same-origin'
  # No secret, unless the name is certain.
  quantities: ['-?\d{1,7}(\.\d{1,7}){0,3}[kKmMgG]?']
  # No secret in a text, unless the name is certain: names of files, URLs, colours, addresses and patterns.
  data:
    - '[\w./~-]*\.(pem|crt|pub|key|json|txt|csv|parquet|ya?ml|toml|ini|py|js|sh|png|jpg|html|gz|zip)'
    - '\w+://.*|#[0-9a-fA-F]{6}|0x[0-9a-fA-F]{1,16}[UL]*|.*(\[.-.|\\[dwx]).*'
  # The same, in source code and JSON alone.
  numbered_words: ['[a-z_.+-]+\d{1,2}[a-z_.+-]*']
  # No secret in a text, under any name. A package may be called passwd or secretstorage.
  paths_and_versions: ['(~|\.\.?)?(/[a-z_.][a-z0-9_.-]*)+/?', '(\d+:)?\d+\.\d+([.+~=-][\w.+~=:-]*)?']
  # These stand for a secret without being one.
  placeholders:
    - '(?s)\$[A-Z_][A-Z0-9_]*(\W.*)?|\$[\d@*]|[$#]\{.*|\$\$?\(.*|`.*|\{[{%].*|\{[\w.\[\]()''"]*\}'
    - '(?s)%[sdrv]|%\(\w+\)s|%\w+%|@\w+@|<[\w -]*>|(<|&lt;)redacted.*|\*+|[xX]{3,}|\.\.\.|\?'
  # Without quotes, in a script or in output, these are source code.
  code:
    - '[$@]?[A-Za-z_][\w.:>-]*[(\[].*|[A-Za-z_]\w*((\.|->|::)[A-Za-z_]+)+|[A-Za-z]*(_[A-Za-z]*)+|[(\[{].*|[&*][a-z_]+'
    - '(new|await|yield|lambda|not|raise|return) .*|\S+ ([-+*/%|=]|\|\||&&|\?\??|or|and|if|in|is|for) .*'
    - '(?i)str|string|bytes|int|bool|any|text|secret(str|bytes)|return|continue|break|pass|raise|self|this|value|args?'
    - '(?i)pw|pwd|passwd|password|secret|token|key'
  # These are code even after NAME= in capitals.
  calls: ['[A-Za-z_]\w*(\.\w+)+[(\[].*|[A-Za-z_]\w*\([''")].*|process\.env\..*']
  # A password that is one of these is hidden where it is set, and nowhere else.
  common_words:
    - '(?i)test(ing)?|pass(word|wd)?|secret|token|admin(istrator)?|root|user(name)?|guest|example|changeme|dummy|demo'
    - '(?i)postgres(ql)?|mysql|mariadb|redis|mongo(db)?|rabbitmq|elastic(search)?|minio(admin)?|oracle|database|airflow'
    - '(?i)localhost|development|production|staging|debian|ubuntu|docker|python3?|unittest|password1?|continue|function'

# Variables whose values may be shared although nothing shows that they matter. Each matches a whole name or value.
# docs/collect.sh holds a copy of both lists, which a test compares, so they keep to what every awk understands.
harmless:
  names:
    - 'PATH|HOME|PWD|SHELL|USER|LOGNAME|TERM|COLORTERM|TZ|TMPDIR|EDITOR|PAGER|LANG|LANGUAGE'
    - 'LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|XDG_(CACHE|CONFIG|DATA)_(HOME|DIRS)'
    - 'LD_(PRELOAD|LIBRARY_PATH|AUDIT)|GLIBC_TUNABLES|MALLOC_(CONF|[A-Z_]*_)|(A|L|M|T|UB)SAN_OPTIONS'
    - 'CC|CXX|FC|CPATH|LIBRARY_PATH|PKG_CONFIG_PATH|CMAKE_PREFIX_PATH|(JAVA|CUDA|CARGO|RUSTUP)_HOME|GO(PATH|ROOT)'
    - 'PYTHON(PATH|HOME|HASHSEED|IOENCODING|MALLOC|WARNINGS)|VIRTUAL_ENV|CONDA_(PREFIX|DEFAULT_ENV)|MPLBACKEND'
    - 'CLASSPATH|NODE_(ENV|PATH)|PERL5LIB|RUBYLIB|R_LIBS|RUST_BACKTRACE|QT_QPA_PLATFORM'
    - 'OMP_(STACKSIZE|PROC_BIND|PLACES|SCHEDULE|WAIT_POLICY)|KMP_AFFINITY|MKL_THREADING_LAYER|OPENBLAS_CORETYPE'
    - 'CUDA_VISIBLE_DEVICES|PYTORCH_CUDA_ALLOC_CONF|NCCL_DEBUG|JAX_PLATFORMS|KERAS_BACKEND'
  values:
    - '[0-9]?[0-9]?[0-9]?[0-9]?[0-9]?|[0-9][0-9]?([.][0-9][0-9]?)+'
    - 'true|True|TRUE|false|False|FALSE|yes|YES|no|NO|on|ON|off|OFF'

# Secrets that are known without a name. The one group of a pattern is what is hidden.
shapes:
  a token:
    - '\b((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})\b'
    - '\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|dt|rt|ptt|cbt)-[\w-]{16,})'
    - '\b(xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,})'
    - '\b([sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/]{20,})'
    - '\b(sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|sk-[A-Za-z0-9]{20,})'
    - '\b((?:hf|npm|gsk|r8|shpat|shpss|lin_api|do[opr]_v1|sbp|ntn)_[A-Za-z0-9]{24,})'
    - '\b(pypi-Ag[\w-]{20,}|rubygems_[0-9a-f]{40,}|dckr_pat_[\w-]{20,}|dapi[0-9a-f]{32}|hv[sb]\.[\w-]{24,})'
    - '\b(AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})'
    - '\b(SG\.[\w-]{16,}\.[\w-]{16,}|xai-[A-Za-z0-9]{40,}|glsa_\w{32,}|sntry[su]_[\w+/=]{40,}|tskey-[\w-]{20,})'
    - '(?:\b|bot)(\d{8,10}:AA[\w-]{30,})'
    - '\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)'
    - '(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{12,})'
  a private key:
    - '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+([A-Za-z0-9+/](?:[\w\s+/=:,.\\]|-\w)*[\w+/=])(?:\s|\\[rn])+-----END'
    # One whose end was cut off, or whose lines are strings of a program.
    - '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"'',+]|\\[rn])+([A-Za-z0-9+/]{12,}(?:(?:[\s"'',+]|\\[rn])+[A-Za-z0-9+/=]{12,})*)'
    - '\b(AGE-SECRET-KEY-1[A-Z0-9]{20,})'
    - '\b(LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBS)[A-Za-z0-9+/=]+)'
  a login in a header:
    - '(?i)authorization\\?["'']?\]?[ \t]*(?:[:=,]|=>)[ \t]*\\?["'']?(?:bearer|basic|token|negotiate|ntlm|api-?key|bot|oauth) +([\w.~+/=:-]{4,})'
    - '\bBearer +([\w.~+/-]{4,}\d[\w.~+/=-]*)'
    - '(?i)\bcookie\\?["'']?:[ \t]*\\?["'']?([\w.-]+=[\w%+/.:-][^\x00-\x1f"''\\]*)'
  the password in a URL:
    - '://[^\x00-\x20:/"''<>]*:([^\x00-\x20/"<>]+|[^\x00-\x20/"<>0-9][^\x00-\x20"''<>@]*)@[\w\[]'
    - 'https?://([\w.~%-]{20,})(?::|:x-oauth-basic)?@'
    - '://[\w.:-]+/t/(\w+-[\w-]{12,})/'
    - '\b\w+:([^\x00-\x20:/"''<>@]+)@tcp\('
  a password in a command:
    - '\bcurl\b[^\n|;]*?(?:\\\n[^\n|;]*?)*[ \t](?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])["'']?[^\s:"'']*:([^\s"'']+)'
    - '\b(?:mysql|mariadb)[\w-]*(?: [^\n|;]*?)? -p["'']?([^\s"'';|]+)'
    - '\b(?:sshpass|(?:docker|podman|oc|az|helm registry) login|mongo(?:sh|dump|restore)?|twine upload)(?: [^\n|;]*?)?? -p ?["'']?([^\s"'';|-][^\s"'';|]*)'
    - '\bredis-cli(?: [^\n|;]*?)? -a ["'']?([^\s"'';|]+)'
    - ' -pass(?:in|out)? ["'']?pass:([^\s"'';|]+)'
    - '\becho ["'']?([^\s"''|]+)["'']? *\|[^\n|;]*(?:--password-stdin|--with-token|sudo -S)'
    - '(?i)\b(?:user|grant) [^\n;]*? identified (?:with \w+ )?by \\?["'']([^\n"''\\]+)'
    - '\b(?:set|with)_?(?i:password|passphrase|(?:client_?)?secret(?:_?key)?|api_?key|(?:access|auth)_?token)\(["'']([^\n"''\\]+)["'']\)'
    - '\.login\(["''][^\n"'']*["''], ?["'']([^\n"'']+)["'']'
    - '\blogin\s+\S+\s+password[ \t]+([^\s"''\\]+)'
    - '\b(?:HTTP(?:Basic|Digest)Auth|auth ?= ?)\(["''][^\n"'']*["''], ?["'']([^\n"'']+)["'']'

files:
  # Sought in a path in lower case that starts with a slash.
  private:
    - '/\.(ssh|gnupg|aws|azure|kube|oci|kaggle|pki|globus|mozilla|thunderbird|password-store)(/|$)'
    - '/\.config/(gcloud|gh|hub|glab-cli|rclone|sops|op|doctl|chromium|google-chrome)(/|$)'
    - '/(\.subversion/auth|\.local/share/keyrings|etc/(ssh|ssl/private|munge|wireguard|sudoers\.d))(/|$)'
    - '/([._]netrc|\.(authinfo|pgpass|my\.cnf|mylogin\.cnf|pypirc|npmrc|s3cfg|boto|dockercfg|databrickscfg))$'
    - '/\.(git-credentials|gitconfig|vault-token|vault[_-]pass\w*(\.txt)?|xauthority|iceauthority|envrc|htpasswd)$'
    - '/(\.docker/config\.json|containers/auth\.json|\.m2/settings(-security)?\.xml|huggingface/(stored_)?tokens?)$'
    - '/etc/(g?shadow-?|sudoers)$|/(kubeconfig|kaggle\.json|pgpass\.conf|credentials\.tfrc\.json)$'
    - '/(id_(rsa|dsa|ecdsa|ed25519)|\.env\.|krb5cc_|x509up_)[^/]*$|/\.[^/]*_history$'
    - '\.(env|key|p12|pfx|jks|keystore|kdbx|keytab|ppk|tfstate)$'
  # The same, but source code is often called so too.
  private_unless_code:
    - '/\.?(credentials|secrets)(/[^/]*)?$|/run/secrets/'
    - '/\.?(credentials?|secrets?|client_secret[^/]*|passwords?)\.(json|toml|ya?ml|txt|ini|csv|xml)$'
    - '/\.?(token|password|api[_-]?key)(\.txt)?$'
  never_private: ['\.env\.(example|sample|template|dist)$']
  # Sought in the start of a file that is not source code.
  private_content:
    - '-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----|---- BEGIN SSH2 ENCRYPTED PRIVATE KEY'
    - '^PuTTY-User-Key-File|AGE-SECRET-KEY-1|"type":\s*"(service_account|authorized_user)"'
    - '(?m)^kind: *Secret\s*$'
    - '"kty":[^{}]*"[dk]":|"[dk]":[^{}]*"kty":'
  # Keys in DER, PKCS #12, Java's key stores and KeePass.
  private_binary:
    - '(?s)^\x30(\x82..|\x81.|[\x2e-\x7f])\x02\x01(\x00\x30.\x06|\x00\x02[\x81\x82]|\x01\x04[\x20\x30\x42]|\x03\x30\x82)'
    - '^(\xfe\xed\xfe\xed|\xce\xce\xce\xce|\x03\xd9\xa2\x9a)'
  # gzip, zip, xz, bzip2, zstd, 7z, a .deb, and git's objects and packs.
  compressed: ['^(\x1f\x8b|PK\x03\x04|\xfd7zXZ|BZh[1-9]1AY|\x28\xb5\x2f\xfd|7z\xbc\xaf|!<arch>\ndebian|\x78[\x01\x9c\xda]|PACK\x00)']
  # By the end of the path. A file of no kind may hold anything.
  kinds:
    code:
      - '\.(py[ix]?|[cm]?[jt]sx?|vue|c|cc|cpp|cxx|cu|h|hh|hpp|go|rs|rb|java|kts?|scala|groovy|gradle|cs|swift|dart)$'
      - '\.(php|p[lm]|lua|r|jl|m|f|f90|hs|ml|exs?|erl|zig|tf|sql)$'
    shell: ['\.(sh|bash|zsh|ksh|bashrc|zshrc|profile|bash_profile|envrc|sbatch)$']
    settings: ['\.(ini|cfg|cnf|conf|properties|ya?ml|env|service|npmrc|pypirc|condarc)$|/\.env\.[^/]*$|/credentials$']
    json: ['\.(jsonl?|toml|ipynb)$']
    xml: ['\.(xml|config|plist|csproj|xsl|svg)$']

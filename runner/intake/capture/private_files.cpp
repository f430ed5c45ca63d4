#include "runner/intake/capture/private_files.hpp"

#include <algorithm>
#include <array>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::capture {
namespace {

// Each matches whole names anywhere in a path.
constexpr auto private_places = std::to_array<std::string_view>({".ssh",
                                                                 ".gnupg",
                                                                 ".aws",
                                                                 ".azure",
                                                                 ".kube",
                                                                 ".docker",
                                                                 ".oci",
                                                                 ".kaggle",
                                                                 ".pki",
                                                                 ".globus",
                                                                 ".mozilla",
                                                                 ".thunderbird",
                                                                 ".password-store",
                                                                 ".subversion/auth",
                                                                 ".config/gcloud",
                                                                 ".config/gh",
                                                                 ".config/hub",
                                                                 ".config/rclone",
                                                                 ".config/sops",
                                                                 ".config/containers/auth.json",
                                                                 ".config/chromium",
                                                                 ".config/google-chrome",
                                                                 ".local/share/keyrings",
                                                                 ".netrc",
                                                                 ".authinfo",
                                                                 ".pgpass",
                                                                 ".my.cnf",
                                                                 ".pypirc",
                                                                 ".npmrc",
                                                                 ".s3cfg",
                                                                 ".boto",
                                                                 ".git-credentials",
                                                                 ".gitconfig",
                                                                 ".vault-token",
                                                                 ".xauthority",
                                                                 ".iceauthority",
                                                                 ".envrc",
                                                                 ".htpasswd",
                                                                 ".m2/settings.xml",
                                                                 "huggingface/token",
                                                                 "huggingface/stored_tokens",
                                                                 "etc/shadow",
                                                                 "etc/shadow-",
                                                                 "etc/gshadow",
                                                                 "etc/sudoers",
                                                                 "etc/sudoers.d",
                                                                 "etc/ssh",
                                                                 "etc/ssl/private",
                                                                 "etc/munge",
                                                                 "etc/wireguard",
                                                                 "credentials",
                                                                 "credentials.json",
                                                                 "credentials.toml",
                                                                 "secrets",
                                                                 "secrets.json",
                                                                 "secrets.toml",
                                                                 "secrets.yaml",
                                                                 "secrets.yml"});

constexpr auto private_starts =
    std::to_array<std::string_view>({"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".env.", "krb5cc_", "x509up_"});
constexpr auto private_ends =
    std::to_array<std::string_view>({".env", ".key", ".p12", ".pfx", ".jks", ".kdbx", ".keytab", "_history"});

}  // namespace

bool has_private_name(const std::string& path) {
  const std::string lower = to_lower(path) + "/";
  const std::string name = to_lower(fs::path(path).filename().native());
  const auto is_in = [&](std::string_view place) {
    // Code may be called secrets/ or credentials/ too.
    return contains(lower, "/" + std::string(place) + "/") &&
           (contains(place, ".") || contains(place, "/") || !name.ends_with(".py"));
  };
  return std::ranges::any_of(private_places, is_in) ||
         std::ranges::any_of(private_starts, [&](std::string_view start) { return name.starts_with(start); }) ||
         std::ranges::any_of(private_ends, [&](std::string_view end) { return name.ends_with(end); });
}

bool holds_private_key(std::string_view content) {
  return contains(content, "PRIVATE KEY-----") || contains(content, "PRIVATE KEY BLOCK-----") ||
         content.starts_with("PuTTY-User-Key-File") || contains(content, "AGE-SECRET-KEY-");
}

}  // namespace reprobox::capture

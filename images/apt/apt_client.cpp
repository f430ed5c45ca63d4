#include "images/apt/apt_client.hpp"

#include <algorithm>
#include <cstdlib>

#include "images/apt/retirement.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

// The rest of the host's configuration holds hooks and preferences that are meant for the host's own packages.
std::string network_settings_in(const std::string& dump) {
  std::string settings;
  for (const std::string& line : split_lines(dump)) {
    const std::string key = to_lower(line);
    for (const char* wanted :
         {"acquire::http", "acquire::ftp", "acquire::socks", "acquire::retries", "acquire::forceipv",
          "acquire::check-valid-until", "acquire::check-date", "acquire::queue-mode"}) {
      if (key.starts_with(wanted)) settings += line + '\n';
    }
  }
  return settings;
}

Reply call_in_image(const Call& call, const Image& image, const Context& context,
                    const std::vector<fs::path>& folders) {
  sandbox::Spec spec = spec_for(image, context);
  spec.command = call.command;
  for (const auto& [name, value] : call.variables) {
    if (value) spec.variables.push_back(name + '=' + *value);
  }
  for (const char* name : {"http_proxy", "https_proxy", "no_proxy"}) {
    if (const char* value = std::getenv(name)) spec.variables.push_back(fmt::format("{}={}", name, value));
  }
  for (const fs::path& folder : folders) spec.mounts.push_back({folder, folder, true});
  // An outcome keeps only the ends of long output.
  const fs::path output = folders.at(0) / "output";
  spec.command.insert(spec.command.begin(), {"sh", "-c", R"(exec "$@" >"$0")", output});
  spec.network = true;
  spec.installing = true;
  spec.timeout = std::chrono::hours(6);
  const sandbox::Outcome outcome = context.launcher.run(spec);
  sandbox::require_started(outcome);
  return {outcome.exit.value_or(-1), read_file(output), outcome.err};
}

}  // namespace

Mirrors mirrors_on_host(const DebianRelease& release, const std::string& arch) {
  return find_mirrors(release, arch, [] { return find_program("apt-get") ? call({list_sources_command()}).out : ""; });
}

std::optional<Error> obstacle_to_host_apt(const DebianRelease& release, const std::string& arch) {
  // skopeo comes first since it works everywhere: a distribution may not package another's keyring, or only an old one.
  const auto obstacle = [&](const std::string& what, const std::string& alternative) {
    return Error(Fault::machine, fmt::format("cannot get {}: this machine has {}", release.os(), what),
                 fmt::format("Install skopeo, which fetches the official image{}.", alternative));
  };
  const std::string setting = "REPROBOX_" + to_upper(release.vendor);
  if (!find_program("apt-get")) return obstacle("no apt", "");
  const Mirrors mirrors = mirrors_on_host(release, arch);
  if (mirrors.main.empty()) {
    return obstacle("no mirror for it",
                    fmt::format(", or debootstrap for its default mirror, or set {}_MIRROR", setting));
  }
  if (fs::exists(mirrors.keyring)) return std::nullopt;
  if (configured(release.vendor + "_keyring")) {
    throw Error(Fault::input,
                fmt::format("{}_keyring is {}, which does not exist", release.vendor, mirrors.keyring.native()));
  }
  return obstacle("no " + mirrors.keyring.native(),
                  fmt::format(", or name a copy of that file in {}_KEYRING", setting));
}

void AptClient::write_if_different(const fs::path& file, const std::string& content) {
  if (!fs::exists(file) || read_file(file) != content) write_file(file, content, 0600, Durability::cache);
}

AptClient::AptClient(Context& context, DebianRelease release, std::string arch, OfficialImage official)
    : context_(context),
      release_(std::move(release)),
      arch_(std::move(arch)),
      official_(std::move(official)),
      scratch_(context.store.scratch()) {
  if (find_program("apt-get")) mirrors_ = mirrors_on_host(release_, arch_);
  if (mirrors_.main.empty() || !fs::exists(mirrors_.keyring)) {
    const std::optional<Error> obstacle = obstacle_to_host_apt(release_, arch_);
    if (obstacle && !find_program("skopeo")) throw Error(*obstacle);
    image_ = official_(release_);
    mirrors_ = find_mirrors(release_, arch_, [&] { return start({list_sources_command()}).out; });
    if (mirrors_.main.empty()) throw Error(obstacle.value());
  }
  set_up();
}

void AptClient::set_up() {
  mirrors_.retirement = {};
  // A keyring's own path may hold spaces, or lie outside the sandbox.
  const std::string keys = configured(release_.vendor + "_keyring") ? read_file(mirrors_.keyring) : "";
  const std::string identity =
      sha256(sources_list(mirrors_, release_, "") + keys + (image_ ? image_->layers.at(0) : ""));
  lists_ =
      context_.store.client_cache("apt") / fmt::format("{}-{}-{}", release_.codename, arch_, identity.substr(0, 12));
  fs::create_directories(lists_);  // the lists in it belong to whoever holds the lock
  if (!keys.empty()) {
    mirrors_.keyring = lists_ / (keys.starts_with("-----") ? "keyring.asc" : "keyring.gpg");
    write_if_different(mirrors_.keyring, keys);
  }
  recall_retirement(context_.store, mirrors_, release_);
  write_configuration(image_ ? "" : network_settings_in(call({{"apt-config", "dump"}}).out));
}

void AptClient::write_configuration(const std::string& network_settings) {
  for (const char* name : {"empty", "archives/partial"}) fs::create_directories(folder() / name);
  write_file(folder() / "status", "", 0644, Durability::cache);
  write_file(folder() / "apt.conf",
             fmt::format(R"(
Dir::Etc {{ main "{0}/none"; parts "{0}/empty"; sourcelist "{1}/sources.list"; sourceparts "{0}/empty";
            preferences "{0}/preferences"; preferencesparts "{0}/empty"; trusted "{0}/none"; trustedparts "{0}/empty"; }};
Dir::State "{0}";
Dir::State {{ lists "{1}/lists"; status "{0}/status"; }};
Dir::Cache "{0}";
Dir::Cache {{ pkgcache ""; srcpkgcache "{1}/lists.bin"; }};
Dir::Log "{0}";
APT {{ Architecture "{2}"; Architectures {{ "{2}"; }}; System "Debian dpkg interface"; Install-Recommends "false";
       Install-Suggests "false"; Sandbox::User "root"; Cmd::Pattern-Only "true"; Update::Error-Mode "any"; }};
Acquire {{ Languages "none"; ForceHash "SHA256"; Retries "3"; PDiffs "false"; }};
APT::Get::Always-Include-Phased-Updates "true";  // else this machine's id has a say in Ubuntu's versions
Debug::NoLocking "true";
{3})",
                         folder().native(), lists_.native(), arch_, network_settings),
             0600, Durability::cache);
}

Reply AptClient::run(const Strings& command, const std::function<void(std::string_view)>& on_line) {
  Reply reply = start({.command = command,
                       .variables = {{"APT_CONFIG", folder() / "apt.conf"},
                                     {"LC_ALL", "C"},
                                     {"LANGUAGE", std::nullopt},
                                     {"TMPDIR", folder()}},
                       .on_line = on_line});
  if (reply.status != 0) expect_free_space(reply.err, folder());
  // Its silence would otherwise read as "there is no such package".
  if (reply.status < 0) {
    throw Error(Fault::machine, fmt::format("{} was killed: {}", command.at(0), apt_reason(reply)),
                "Check that this machine has free memory, and try again.");
  }
  return reply;
}

Reply AptClient::start(const Call& call) {
  if (!image_) return images::call(call);
  return call_in_image(call, *image_, context_, lists_.empty() ? std::vector{folder()} : std::vector{folder(), lists_});
}

std::string apt_reason(const Reply& reply) {
  const std::size_t unmet = reply.out.find("The following packages have unmet dependencies");
  const std::string text = (unmet == std::string::npos ? "" : reply.out.substr(unmet)) + reply.err;
  if (trim(text).empty()) return fmt::format("it ended with status {}", reply.status);
  return without_logins(trim(last_lines(text, 20)));
}

}  // namespace reprobox::images

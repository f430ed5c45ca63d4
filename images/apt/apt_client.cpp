#include "images/apt/apt_client.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "images/store/free_space.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

constexpr auto lists_stay_fresh = std::chrono::hours(1);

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

std::string state_of_lists(const fs::path& folder) {
  std::string state;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (!fs::is_regular_file(file)) continue;
    state += fmt::format("{} {} {}\n", file.filename().native(), fs::file_size(file),
                         fs::last_write_time(file).time_since_epoch().count());
  }
  return state;
}

void write_if_different(const fs::path& file, const std::string& content) {
  if (!fs::exists(file) || read_file(file) != content) write_file(file, content, 0600);
}

std::string remedy_for_lists(const std::string& errors, const std::string& vendor) {
  // gpgv's words, and those of sqv, which apt 3 uses.
  if (contains(errors, "NO_PUBKEY") || contains(errors, "Missing key")) {
    return fmt::format(
        "This machine's keyring may be older than that release. Update it, or name a newer one in REPROBOX_{}_KEYRING.",
        to_upper(vendor));
  }
  if (contains(errors, "not valid yet")) return "Check this machine's clock.";
  const bool retired = contains(errors, "have a Release file") || contains(errors, "has a Release file") ||
                       contains(errors, "is expired");
  return fmt::format("{} another mirror in REPROBOX_{}_MIRROR{}.",
                     retired ? "An old release moves to its distribution's archive. Name that or"
                             : "Check the network and the proxy, or name",
                     to_upper(vendor), retired && vendor == "debian" ? " and REPROBOX_DEBIAN_SECURITY_MIRROR" : "");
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
  const auto obstacle = [&](const std::string& what, const std::string& remedy) {
    return Error(Fault::machine, fmt::format("cannot get {}: this machine has {}", release.os(), what),
                 remedy + " skopeo, which fetches the official image.");
  };
  if (!find_program("apt-get")) return obstacle("no apt", "Install");
  const Mirrors mirrors = mirrors_on_host(release, arch);
  if (mirrors.main.empty()) {
    return obstacle("no mirror for it",
                    fmt::format("Install debootstrap for its default, set {}_mirror, or install", release.vendor));
  }
  if (fs::exists(mirrors.keyring)) return std::nullopt;
  if (configured(release.vendor + "_keyring")) {
    throw Error(Fault::input,
                fmt::format("{}_keyring is {}, which does not exist", release.vendor, mirrors.keyring.native()));
  }
  return obstacle(
      "no " + mirrors.keyring.native(),
      fmt::format("Install {}, or", release.vendor == "debian" ? "debian-archive-keyring" : "ubuntu-keyring"));
}

AptClient::AptClient(Context& context, DebianRelease release, std::string arch, const OfficialImage& official)
    : context_(context), release_(std::move(release)), arch_(std::move(arch)), scratch_(context.store.scratch()) {
  if (find_program("apt-get")) mirrors_ = mirrors_on_host(release_, arch_);
  if (mirrors_.main.empty() || !fs::exists(mirrors_.keyring)) {
    const std::optional<Error> obstacle = obstacle_to_host_apt(release_, arch_);
    if (obstacle && !find_program("skopeo")) throw Error(*obstacle);
    image_ = official(release_);
    mirrors_ = find_mirrors(release_, arch_, [&] { return start({list_sources_command()}).out; });
    if (mirrors_.main.empty()) throw Error(obstacle.value());
  }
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
  write_configuration(image_ ? "" : network_settings_in(call({{"apt-config", "dump"}}).out));
}

void AptClient::write_configuration(const std::string& network_settings) {
  for (const char* name : {"empty", "archives/partial"}) fs::create_directories(folder() / name);
  write_file(folder() / "status", "");
  // apt's cache of the lists is valid only while this file keeps its time.
  write_if_different(
      lists_ / "sources.list",
      sources_list(mirrors_, release_, "signed-by=" + replace_all(mirrors_.keyring.native(), " ", "%20")));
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
             0600);
}

void AptClient::load_lists(bool fresh) {
  if (!lists_lock_) lists_lock_ = context_.store.lock(lists_.native());
  const fs::path stamp = lists_ / "updated";
  if (fs::exists(stamp) && read_file(stamp) == state_of_lists(lists_ / "lists")) {
    const auto age = fs::file_time_type::clock::now() - fs::last_write_time(stamp);
    if (context_.offline || (!fresh && age < lists_stay_fresh)) return;
  } else {
    // apt checks a list only when it arrives, so it would go on using a damaged one.
    remove_tree(lists_ / "lists");
  }
  if (context_.offline) {
    throw Error(Fault::machine, fmt::format("the store has no package lists of {} for {}", release_.os(), arch_),
                "Run once without --offline, or use a bundle made with `reprobox pack --full`.");
  }
  progress::note(fmt::format("Reading the package lists of {} ({})", release_.os(), arch_));
  fs::create_directories(lists_ / "lists/partial");
  const Reply reply = run({"apt-get", "update", "-q", "--allow-releaseinfo-change"},
                          [](std::string_view line) { progress::status(without_logins(std::string(line))); });
  progress::status("");
  // Before 2.2, apt only warns of a list that it could not get.
  if (reply.status != 0 || contains(reply.err, "Failed to fetch")) {
    throw Error(Fault::machine,
                fmt::format("apt cannot get the package lists of {}:\n{}", release_.os(), apt_reason(reply)),
                remedy_for_lists(reply.err, release_.vendor));
  }
  write_file(stamp, state_of_lists(lists_ / "lists"));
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

// AptClient::load_lists
#include <set>

#include "images/apt/apt_client.hpp"
#include "images/apt/retirement.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images {
namespace {

constexpr auto lists_stay_fresh = std::chrono::hours(1);

std::string state_of_lists(const fs::path& folder, const Mirrors& mirrors, const DebianRelease& release) {
  std::string state = mirrors.retirement == Retirement{} ? "" : sha256(sources_list(mirrors, release, "")) + '\n';
  std::error_code missing;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder, missing), {})) {
    if (!fs::is_regular_file(file)) continue;
    state += fmt::format("{} {} {}\n", file.filename().native(), fs::file_size(file),
                         fs::last_write_time(file).time_since_epoch().count());
  }
  return state;
}

// Before 2.2, apt only warns of a list that it could not get.
bool update_failed(const Reply& reply) { return reply.status != 0 || contains(reply.err, "Failed to fetch"); }

// gpgv's words, and those of sqv, which apt 3 uses.
bool lacks_key(const Reply& reply) { return contains(reply.err, "NO_PUBKEY") || contains(reply.err, "Missing key"); }

std::string remedy_for_lists(const Reply& reply, const std::string& vendor, bool image_would_help) {
  const std::string setting = "REPROBOX_" + to_upper(vendor);
  if (lacks_key(reply)) {
    return fmt::format("The keyring may be older than that release. {} a newer keyring in {}_KEYRING.",
                       image_would_help ? "Install skopeo, which fetches the official image, or name" : "Name",
                       setting);
  }
  if (contains(reply.err, "not valid yet")) return "Check this machine's clock.";
  if (contains(reply.err, "have a Release file") || contains(reply.err, "has a Release file") ||
      contains(reply.err, "is expired")) {
    return fmt::format(
        "An old release moves to its distribution's archive. Name that in {0}_ARCHIVE_MIRROR, or another mirror in "
        "{0}_MIRROR{1}.",
        setting, vendor == "debian" ? " and REPROBOX_DEBIAN_SECURITY_MIRROR" : "");
  }
  return fmt::format("Check the network and the proxy, or name another mirror in {}_MIRROR.", setting);
}

}  // namespace

void AptClient::write_sources() {
  std::string options = "signed-by=" + replace_all(mirrors_.keyring.native(), " ", "%20");
  if (release_.is_past_support() || mirrors_.retirement.main_archived) {
    // Nobody signs its lists again, and its keys have left the usual keyring.
    const fs::path removed = fmt::format("/usr/share/keyrings/{}-archive-removed-keys.gpg", release_.vendor);
    if (uses_host_keys() && fs::exists(removed)) options += ',' + removed.native();
    options += " check-valid-until=no";
  }
  // apt's cache of the lists is valid only while this file keeps its time.
  write_if_different(lists_ / "sources.list", sources_list(mirrors_, release_, options));
}

Reply AptClient::update_lists() {
  const progress::Step step("Reading the package lists");
  fs::create_directories(lists_ / "lists/partial");
  mirrors_.retirement = {};
  Reply reply;
  do {
    write_sources();
    reply = run({"apt-get", "update", "-q", "--allow-releaseinfo-change"},
                [](std::string_view line) { progress::status(without_logins(std::string(line))); });
  } while (update_failed(reply) && follow_retirement(mirrors_, release_, reply.out));
  progress::status("");
  return reply;
}

bool AptClient::try_to_load_lists(bool fresh) {
  if (!lists_lock_) lists_lock_ = context_.store.lock(lists_.native());
  recall_retirement(context_.store, mirrors_, release_);
  const fs::path stamp = lists_ / "updated";
  if (fs::exists(stamp) && read_file(stamp) == state_of_lists(lists_ / "lists", mirrors_, release_)) {
    write_sources();
    const auto age = fs::file_time_type::clock::now() - fs::last_write_time(stamp);
    if (context_.offline || (!fresh && age < lists_stay_fresh)) return true;
  } else {
    // apt checks a list only when it arrives, so it would go on using a damaged one.
    remove_tree(lists_ / "lists");
  }
  if (context_.offline) {
    throw Error(Fault::machine, fmt::format("the store has no package lists of {} for {}", release_.os(), arch_),
                "Run once without --offline, or use a bundle made with `reprobox pack --full`.");
  }
  progress::note(fmt::format("Reading the package lists of {} ({})", release_.os(), arch_));
  if (const Reply reply = update_lists(); update_failed(reply)) {
    // A keyring that the user named is the only one to trust.
    if (lacks_key(reply) && uses_host_keys() && find_program("skopeo")) return false;
    throw Error(Fault::machine,
                fmt::format("apt cannot get the package lists of {}:\n{}", release_.os(), apt_reason(reply)),
                remedy_for_lists(reply, release_.vendor, uses_host_keys()));
  }
  if (mirrors_.retirement.updates_gone && !mirrors_.retirement.main_archived && !release_.is_past_support()) {
    progress::warn(fmt::format("the mirror has no {}-updates, so those versions are left out", release_.codename));
  }
  remember_retirement(context_.store, mirrors_, release_);
  write_file(stamp, state_of_lists(lists_ / "lists", mirrors_, release_), 0644, Durability::cache);
  return true;
}

void AptClient::load_lists(bool fresh) {
  if (try_to_load_lists(fresh)) return;
  progress::note(
      fmt::format("Using the official image's apt, as this machine's keyring lacks the keys of {}", release_.os()));
  lists_lock_.reset();
  image_ = official_(release_);
  set_up();
  try_to_load_lists(fresh);
}

}  // namespace reprobox::images

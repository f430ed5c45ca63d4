// apt, set up for one release and architecture. It needs no privilege, and reads and writes nothing of the host's
// packages. It takes only the host's settings for proxies, certificates and logins.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "images/apt/mirrors.hpp"
#include "images/client/client.hpp"
#include "images/manager/manager.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {

// A release's official image for this machine's architecture, whose apt stands in where the host's cannot.
using OfficialImage = std::function<Image(const DebianRelease&)>;

// Why the host's apt cannot serve this release, if it cannot.
std::optional<Error> obstacle_to_host_apt(const DebianRelease& release, const std::string& arch);

// The release's mirrors as the host knows them. `main` is empty if it knows none.
Mirrors mirrors_on_host(const DebianRelease& release, const std::string& arch);

class AptClient {
 public:
  AptClient(Context& context, DebianRelease release, std::string arch, OfficialImage official);

  const DebianRelease& release() const { return release_; }
  const Mirrors& mirrors() const { return mirrors_; }
  // For files that apt is to read or write: "status" says what is installed, and "preferences" pins versions.
  const fs::path& folder() const { return scratch_.path(); }

  // Gets the package lists, checked against the archive's keys, unless they are recent. They stay locked from then on.
  // Where the host's keyring is older than the release, the official image's apt takes over.
  void load_lists(bool fresh = false);
  // The same, but returns false instead of turning to that image.
  bool try_to_load_lists(bool fresh);

  Reply run(const Strings& command, const std::function<void(std::string_view)>& on_line = {});

 private:
  static void write_if_different(const fs::path& file, const std::string& content);

  bool uses_host_keys() const { return !image_ && !configured(release_.vendor + "_keyring"); }
  void set_up();
  void write_configuration(const std::string& network_settings);
  void write_sources();
  Reply update_lists();
  Reply start(const Call& call);

  Context& context_;
  DebianRelease release_;
  std::string arch_;
  OfficialImage official_;
  TemporaryFolder scratch_;
  std::optional<Image> image_;
  Mirrors mirrors_;
  fs::path lists_;
  Fd lists_lock_;
};

// apt's errors and warnings, with no password in them.
std::string apt_reason(const Reply& reply);

}  // namespace reprobox::images

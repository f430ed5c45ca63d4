#include "images/roots/registry_access.hpp"

#include <algorithm>

#include "images/client/client.hpp"

namespace reprobox::images {
namespace {

Strings trusted_registries() {
  Strings hosts{"docker.io", "index.docker.io", "registry-1.docker.io"};
  for (const std::string& entry : split(to_lower(configured("registries").value_or("")), ", \t")) {
    const std::size_t scheme = entry.find("://");
    const std::string host = scheme == std::string::npos ? entry : entry.substr(scheme + 3);
    hosts.push_back(host.substr(0, host.find_last_not_of('/') + 1));
  }
  for (const char* key : {"debian_image", "ubuntu_image"}) {
    if (const auto image = configured(key)) hosts.push_back(read_reference(*image).registry());
  }
  return hosts;
}

// skopeo is written in Go, which takes a key in any letter case, and a long s for an s.
std::string key_as_go_reads_it(const std::string& key) { return to_lower(replace_all(key, "\u017f", "s")); }

}  // namespace

void require_grant_for_registry(const ImageReference& reference, const Grants& grants) {
  if (grants.has("network") || std::ranges::count(trusted_registries(), reference.registry()) > 0) return;
  throw Error(
      Fault::input,
      fmt::format("contacting {} for the image {} needs --allow network", reference.registry(), reference.text()),
      fmt::format("If you trust where this came from, run the command again with --allow network. To trust that "
                  "registry from now on, set REPROBOX_REGISTRIES={}, or `registries` in the configuration file.",
                  reference.registry()));
}

void require_grant_for_addresses(const ImageReference& reference, const std::string& manifest, const Grants& grants) {
  // Every key is seen as it is read, since of two with one name a tree would keep the last and Go might use the first.
  std::string key;
  const auto look = [&](int, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::key) key = key_as_go_reads_it(value.get<std::string>());
    if (key == "manifests") {
      throw Error(Fault::input, fmt::format("{} is pinned to a list of images, not to one", reference.text()),
                  "Write the lock again with `reprobox lock`.");
    }
    if (key == "urls" && event == Json::parse_event_t::value && value.is_string()) {
      grants.require("network", fmt::format("the image {}, which has a layer at {},", reference.text(),
                                            printable_line(without_logins(value.get<std::string>()), 120)));
    }
    return true;
  };
  parse_json(manifest, "the image's manifest");  // refuses what is malformed or nested too deeply
  [[maybe_unused]] const Json parsed = Json::parse(manifest, look);
}

}  // namespace reprobox::images

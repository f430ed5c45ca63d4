// Which channels a request may use, and how a lock names them without naming a host.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "images/conda/micromamba.hpp"

namespace reprobox::images::conda {

// A lock's label for a channel is its name, or "url-" and a hash for one that has only a URL. The URL itself comes
// from the request or the user's configuration. Any thread may call it.
class Channels {
 public:
  Channels(Context& context, Micromamba& client) : context_(context), client_(client) {}

  // Notes the URLs among these specs, so that their labels can be read back. Runs no client.
  void learn(const Strings& specs);

  // The channels that these specs name, else the user's own, else conda-forge. Asks for the grants that they need.
  Strings of_request(const Strings& specs);
  // What to try as well if those cannot meet the specs: the user's own and conda-forge, unless the specs say
  // nodefaults.
  Strings fallback_for(const Strings& specs);
  // The user's own channels, and those that these packages came from.
  Strings of_packages(const Packages& packages);

  // conda-forge, or the user's mirror of it.
  std::string forge();
  // Whether it is conda-forge or among the user's own.
  bool is_trusted(const std::string& channel);
  void require_grants(const std::string& channel);

  std::string label_of(const std::string& base, const std::string& name = {});
  // The name or URL behind a label, or a name. One that is not known here is an environment fault.
  std::string channel_of(const std::string& label);
  // Asks for the grants that it needs.
  std::string download_address(const Package& package);

 private:
  bool is_forge(const std::string& base);
  Strings known_urls();

  Context& context_;
  Micromamba& client_;
  std::mutex mutex_;
  std::set<std::string> urls_;
};

// The label in a package's details.
std::string label_in(const Package& package);

// A package file's URL is BASE/PLATFORM/NAME.
std::string base_of_file(const std::string& url);

}  // namespace reprobox::images::conda

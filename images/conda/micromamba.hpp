// micromamba, with the user's mirrors, proxies and credentials but none of their caches or solver settings.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "images/conda/settings.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images::conda {

// A package as a channel lists it.
struct Listing {
  Package package;
  std::string base;     // the channel's URL
  std::string channel;  // what the client calls it
  std::string md5;
  std::string track_features;
  std::uint64_t build_number = 0;
  std::uint64_t timestamp = 0;  // in seconds; 0 if the channel has none
};

using Listings = std::vector<Listing>;

struct Sources {
  Strings channels;  // highest priority first
  std::string platform;
};

using VirtualPackages = std::map<std::string, std::string>;  // GLIBC -> 2.36; empty for one that is absent

// Any thread may call it.
class Micromamba {
 public:
  explicit Micromamba(Context& context) : context_(context) {}

  // The channels that the user's configuration lists, if any.
  const Strings& configured_channels() { return settings().channels; }
  // A channel's URLs, without credentials: one, or several for a name such as "defaults".
  Strings bases_of(const std::string& channel);
  // conda-forge's URL for someone with no configuration.
  std::string default_base();
  // `url` as the user's configuration, or one of `known`, would have it fetched: with credentials, from a mirror.
  std::string download_address(const std::string& url, Strings known);

  // Specs that cannot be met are an environment fault, whose message is the client's explanation.
  Listings solve(const Sources& sources, const Strings& specs, const VirtualPackages& present);
  // All that match any of the specs.
  Listings search(const Sources& sources, const Strings& specs);
  // Fetches each URL#HASH to somewhere beneath `folder`. Returns what went wrong, if anything.
  std::optional<std::string> download(const Strings& urls, const fs::path& folder);

 private:
  struct Question;
  struct Answer;

  const Settings& settings();
  Answer ask(const Question& question);
  // Throws unless the client saw every index. What complaint remains is the solver's.
  Answer ask_channels(const Question& question);
  Strings bases_in_info(const Question& question);

  Context& context_;
  std::recursive_mutex mutex_;
  std::optional<Settings> settings_;
  std::map<std::string, Strings> bases_;
};

}  // namespace reprobox::images::conda

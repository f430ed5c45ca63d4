#include "images/conda/local_channel.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include "images/conda/version.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::conda {
namespace {

std::uint64_t end_of_day(const std::string& day) {
  std::tm time{};
  const char* rest = ::strptime(day.c_str(), "%Y-%m-%d", &time);
  if (rest == nullptr || *rest != '\0')
    throw Error(Fault::input, "as_of: " + day + " is not a day", "Write YYYY-MM-DD.");
  ++time.tm_mday;
  return std::max<std::time_t>(::timegm(&time), 0);
}

// A package with no date was there by the time that the same or a later version was, or else is among the newest.
void estimate_missing_dates(Listings& builds) {
  std::uint64_t newest = 0;
  for (const Listing& build : builds) newest = std::max(newest, build.timestamp);
  if (std::all_of(builds.begin(), builds.end(), [](const Listing& build) { return build.timestamp != 0; })) return;
  std::sort(builds.begin(), builds.end(), [](const Listing& one, const Listing& other) {
    const int order = compare_versions(one.package.version, other.package.version);
    return order != 0 ? order > 0 : one.timestamp > other.timestamp;
  });
  std::uint64_t earliest = newest;
  for (Listing& build : builds) {
    if (build.timestamp == 0) build.timestamp = earliest;
    earliest = std::min(earliest, build.timestamp);
  }
}

// Walks from the specs through the dependencies of everything that meets them, one search of the channels a round.
class DatedWalk {
 public:
  DatedWalk(Micromamba& client, const Sources& sources, const std::string& day)
      : client_(client), sources_(sources), cutoff_(end_of_day(day)) {}

  Listings run(const std::vector<MatchSpec>& specs) {
    for (const MatchSpec& spec : specs) want(spec, spec.is_pinned());
    while (!open_.empty()) {
      const std::vector<Wanted> round = std::exchange(open_, {});
      look_up(round);
      for (const Wanted& wanted : round) admit(wanted);
    }
    Listings listings;
    for (auto& [name, builds] : builds_) {
      for (Listing& build : builds) {
        if (admitted_.contains(&build)) listings.push_back(std::move(build));
      }
    }
    return listings;
  }

 private:
  struct Wanted {
    MatchSpec spec;
    bool may_be_later = false;
  };

  void want(const MatchSpec& spec, bool may_be_later) {
    if (spec.name.starts_with("__") || !seen_.emplace(spec.text(), may_be_later).second) return;
    open_.push_back({spec, may_be_later});
  }

  void look_up(const std::vector<Wanted>& round) {
    Strings names;
    for (const Wanted& wanted : round) {
      if (builds_.try_emplace(wanted.spec.name).second) names.push_back(wanted.spec.name);
    }
    for (Listing& build : client_.search(sources_, names)) builds_[build.package.name].push_back(std::move(build));
    for (const std::string& name : names) estimate_missing_dates(builds_[name]);
  }

  void admit(const Wanted& wanted) {
    const Listings& builds = builds_[wanted.spec.name];
    const auto is_in_time = [&](const Listing& build) { return build.timestamp < cutoff_; };
    const bool later = wanted.may_be_later && std::none_of(builds.begin(), builds.end(), [&](const Listing& build) {
                         return is_in_time(build) && wanted.spec.matches(build.package);
                       });
    for (const Listing& build : builds) {
      if (admitted_.contains(&build) || !(later || is_in_time(build)) || !wanted.spec.matches(build.package)) continue;
      admitted_.insert(&build);
      for (const std::string& dependency : build.package.depends) {
        if (const auto spec = parse_spec(dependency)) want(*spec, !is_in_time(build));
      }
    }
  }

  Micromamba& client_;
  const Sources& sources_;
  std::uint64_t cutoff_;
  std::map<std::string, Listings> builds_;
  std::set<const Listing*> admitted_;
  std::set<std::pair<std::string, bool>> seen_;
  std::vector<Wanted> open_;
};

Json index_entry(const Listing& listing) {
  const Package& package = listing.package;
  Json entry = package.details;
  entry.update({{"name", package.name},
                {"version", package.version},
                {"build", package.build},
                {"build_number", listing.build_number},
                {"depends", package.depends},
                {"sha256", package.sha256},
                {"size", package.size},
                {"timestamp", listing.timestamp}});
  if (!listing.track_features.empty()) entry["track_features"] = listing.track_features;
  return entry;
}

}  // namespace

std::string write_local_channel(const fs::path& folder, const std::string& platform, const Listings& listings) {
  Strings entries;
  for (std::size_t index = 0; index < listings.size(); ++index) {
    entries.push_back(fmt::format("\"{}.conda\":{}", index, json_text(index_entry(listings[index]))));
  }
  write_file(folder / platform / "repodata.json", "{\"packages.conda\":{" + join(entries, ",") + "}}", 0644,
             Durability::cache);
  write_file(folder / "noarch/repodata.json", "{\"packages.conda\":{}}", 0644, Durability::cache);
  return folder.string();
}

Listings listings_as_of(Micromamba& client, const Sources& sources, const std::vector<MatchSpec>& specs,
                        const std::string& day) {
  return DatedWalk(client, sources, day).run(specs);
}

}  // namespace reprobox::images::conda

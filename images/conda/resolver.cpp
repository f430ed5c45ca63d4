#include "images/conda/resolver.hpp"

#include <algorithm>

#include "images/conda/local_channel.hpp"
#include "images/conda/nearest.hpp"
#include "images/conda/package_file.hpp"
#include "images/conda/version.hpp"
#include "images/conda/virtual_packages.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::conda {
namespace {

// Specs may come from a record, which no reader has checked.
std::vector<MatchSpec> parse_all(const Strings& lines) {
  std::vector<MatchSpec> specs;
  for (const std::string& line : lines) {
    if (channel_in_option(line)) continue;
    const auto spec = parse_spec(line);
    if (!spec) throw Error(Fault::input, fmt::format("\"{}\" is not a conda spec", printable_line(line, 200)));
    specs.push_back(*spec);
  }
  return specs;
}

bool names_one_build(const MatchSpec& spec) { return spec.version.starts_with("==") && is_word(spec.build, "._+"); }

bool has_hash(const Listing& listing, const std::string& hash) {
  return hash.empty() || hash == listing.md5 || hash == listing.package.sha256;
}

}  // namespace

struct Resolver::Problem {
  std::vector<MatchSpec> specs;
  Listings files;  // of the specs that name a file
  Sources sources;
  Strings fallback_channels;
  std::string as_of;
  VirtualPackages present;
};

Packages Resolver::resolve(const Strings& lines, const std::string& as_of, const Beneath& beneath) {
  channels_.learn(lines);
  Problem problem{.specs = parse_all(lines), .sources = {.platform = platform_of(beneath.pins.arch)}, .as_of = as_of};
  std::vector<MatchSpec> files = problem.specs;
  std::erase_if(files, [](const MatchSpec& spec) { return spec.file.empty(); });
  if (files.size() < problem.specs.size()) problem.sources.channels = channels_.of_request(lines);
  progress::status("Resolving conda packages");
  Listings listings = problem.files = listings_of_files(files, problem.sources.platform);
  if (files.size() < problem.specs.size()) {
    problem.fallback_channels = channels_.fallback_for(lines);
    problem.present = virtual_packages(context_, beneath, problem.specs);
    listings = solve_or_explain(problem);
  }
  progress::status("");

  std::map<std::string, Package> by_name;
  for (Listing& listing : listings) {
    const std::string name = listing.package.name;
    for (const MatchSpec& spec : problem.specs) {
      if (spec.name != name || !spec.file.empty() || has_hash(listing, spec.hash)) continue;
      throw Error(Fault::environment, fmt::format("{} does not have the hash {}", listing.package.file, spec.hash));
    }
    if (!by_name.emplace(name, pinned(std::move(listing))).second) {
      throw Error(Fault::input, "two conda package files are both " + name, "Keep one of them.");
    }
  }
  Packages packages;
  for (auto& [name, package] : by_name) packages.push_back(std::move(package));
  return packages;
}

Package Resolver::pinned(Listing listing) {
  Package& package = listing.package;
  if (!listing.base.empty()) package.details["channel"] = channels_.label_of(listing.base, listing.channel);
  if (!is_sha256(package.sha256)) package.sha256 = downloader_.fetch_unlisted(package, listing.md5);
  return std::move(package);
}

// A channel's index has the dependencies as they were corrected after the release, and tells the size beforehand.
Listings Resolver::listings_of_files(const std::vector<MatchSpec>& files, const std::string& platform) {
  std::map<std::string, Strings> specs_by_base;
  for (const MatchSpec& file : files) {
    if (read_stored_file(file.file)) continue;
    if (!is_channel(file.file) || !contains(file.file, "://")) {
      throw Error(Fault::input, file.file + " is not an https, http or file URL");
    }
    specs_by_base[without_credentials(base_of_file(file.file))].push_back(file.text());
  }
  Listings listed;
  for (const auto& [base, specs] : specs_by_base) {
    channels_.require_grants(base);
    if (!channels_.is_trusted(base)) continue;
    for (Listing& listing : client_.search({{channels_.channel_of(channels_.label_of(base))}, platform}, specs)) {
      listing.base = base;
      listed.push_back(std::move(listing));
    }
  }
  Listings listings;
  for (const MatchSpec& file : files) {
    const std::string folder = fs::path(file.file).parent_path().filename();
    if ((folder.starts_with("linux-") || folder.starts_with("osx-") || folder.starts_with("win-")) &&
        folder != platform) {
      throw Error(Fault::environment, fmt::format("{} is built for {}, not {}", file.name, folder, platform),
                  "List names and versions instead of URLs, or set `arch`.");
    }
    listings.push_back(listing_of_file(file, listed));
  }
  return listings;
}

Listing Resolver::listing_of_file(const MatchSpec& file, const Listings& listed) {
  if (const auto stored = read_stored_file(file.file)) {
    Listing listing{describe_package_file(context_.store, stored->sha256, stored->name)};
    listing.package.file = file.file;
    return listing;
  }
  const std::string url = without_credentials(file.file);
  for (const Listing& listing : listed) {
    if (listing.base + "/" + listing.package.file == url && has_hash(listing, file.hash)) return listing;
  }
  Listing listing{.base = base_of_file(url)};
  const Package place{.name = file.name,
                      .file = url.substr(listing.base.size() + 1),
                      .details = {{"channel", channels_.label_of(listing.base)}}};
  try {
    listing.package = describe_package_file(context_.store, downloader_.fetch_unlisted(place, file.hash), url);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment || !channels_.is_trusted(listing.base)) throw;
    const std::string platform = split(place.file, "/").front();
    throw no_such_package(file, client_.search({{channels_.channel_of(label_in(place))}, platform}, {file.name}));
  }
  listing.package.file = place.file;
  return listing;
}

Listings Resolver::solve_or_explain(Problem problem) {
  try {
    return solve(problem);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    // A manifest was written for conda-forge, whatever its reader has configured.
    Strings& channels = problem.sources.channels;
    const std::size_t tried = channels.size();
    for (const std::string& channel : problem.fallback_channels) add_once(channels, channel);
    if (channels.size() > tried) return solve_or_explain(std::move(problem));
    if (auto listings = take_as_listed(problem)) {
      progress::warn(
          fmt::format("the conda packages are installed as listed, though they disagree:\n{}", error.what()));
      return std::move(*listings);
    }
    explain(problem, error.what());
  }
}

// The files that specs name come first. With a day, each channel gives way to a list of what it had by then.
Listings Resolver::solve(const Problem& problem) {
  const TemporaryFolder folder = context_.store.scratch();
  Sources sources{.platform = problem.sources.platform};
  std::vector<Listings> local;
  const auto add_local = [&](Listings listings) {
    const fs::path path = folder.path() / fmt::format("reprobox-{}", local.size());
    sources.channels.push_back(write_local_channel(path, sources.platform, listings));
    local.push_back(std::move(listings));
  };
  if (!problem.files.empty()) add_local(problem.files);
  if (problem.as_of.empty()) {
    sources.channels.insert(sources.channels.end(), problem.sources.channels.begin(), problem.sources.channels.end());
  } else {
    for (Listings& listings : dated_channels(problem)) add_local(std::move(listings));
  }
  Strings specs;
  for (const MatchSpec& spec : problem.specs) {
    const bool is_bound = !spec.channel.empty() && problem.as_of.empty() && sources.channels.size() > 1;
    specs.push_back((is_bound ? without_credentials(channels_.channel_of(spec.channel)) + "::" : "") + spec.text());
  }
  Listings solution = solve_with_claims(sources, specs, problem.present);
  for (Listing& listing : solution) {
    for (std::size_t index = 0; index < local.size(); ++index) {
      if (!listing.base.ends_with(fmt::format("/{}/reprobox-{}", folder.path().filename().string(), index))) continue;
      listing = local[index].at(*parse_number(fs::path(listing.package.file).stem().native()));
      break;
    }
  }
  return solution;
}

std::vector<Listings> Resolver::dated_channels(const Problem& problem) {
  const auto is_from = [&](const Listing& listing, const std::string& channel) {
    const Strings bases = client_.bases_of(channel);
    return listing.channel == channel || std::find(bases.begin(), bases.end(), listing.base) != bases.end();
  };
  std::vector<MatchSpec> wanted = problem.specs;
  for (const Listing& file : problem.files) {
    for (const std::string& dependency : file.package.depends) wanted.push_back(parse_all({dependency}).front());
  }
  const Strings& channels = problem.sources.channels;
  std::vector<Listings> dated(channels.size());
  for (Listing& listing : listings_as_of(client_, problem.sources, wanted, problem.as_of)) {
    const auto forbids = [&](const MatchSpec& spec) {
      return spec.name == listing.package.name && !spec.channel.empty() &&
             !is_from(listing, channels_.channel_of(spec.channel));
    };
    if (std::any_of(problem.specs.begin(), problem.specs.end(), forbids)) continue;
    std::size_t index = 0;
    while (index + 1 < channels.size() && !is_from(listing, channels[index])) ++index;
    dated[index].push_back(std::move(listing));
  }
  return dated;
}

Listings Resolver::solve_with_claims(const Sources& sources, const Strings& specs, VirtualPackages present) {
  try {
    return client_.solve(sources, specs, present);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    if (claim_more(present, error.what())) return solve_with_claims(sources, specs, present);
    for (const VirtualPackages& older : older_drivers(present, error.what())) {
      try {
        return client_.solve(sources, specs, older);
      } catch (const Error& other) {
        if (other.fault() == Fault::interrupt) throw;  // otherwise the first complaint says it best
      }
    }
    throw;
  }
}

// An export of a real environment may break rules that were added to the index since, and still be what ran.
std::optional<Listings> Resolver::take_as_listed(const Problem& problem) {
  if (!problem.files.empty() || !std::all_of(problem.specs.begin(), problem.specs.end(), names_one_build)) return {};
  Strings texts;
  for (const MatchSpec& spec : problem.specs) texts.push_back(spec.text());
  std::map<std::string, Listing> found;
  for (Listing& listing : client_.search(problem.sources, texts)) found.try_emplace(listing.package.name, listing);
  if (found.size() != problem.specs.size()) return {};
  Listings listings;
  for (auto& [name, listing] : found) {
    for (const std::string& text : listing.package.depends) {
      const auto dependency = parse_spec(text);
      if (!dependency || dependency->name == "pip") continue;
      const bool is_met = dependency->name == "__glibc"
                              ? dependency->matches({.version = problem.present.at("GLIBC")})
                              : dependency->name.starts_with("__") || found.contains(dependency->name);
      if (!is_met) return {};
    }
    listings.push_back(listing);
  }
  return listings;
}

void Resolver::explain(const Problem& problem, const std::string& complaint) {
  for (const std::string& line : split_lines(complaint)) {
    if (!contains(line, "does not exist")) continue;
    for (const MatchSpec& spec : problem.specs) {
      if (!contains(line, " " + spec.name + " ") && !contains(line, "::" + spec.name)) continue;
      const Listings builds = client_.search(problem.sources, {spec.name});
      if (std::none_of(builds.begin(), builds.end(),
                       [&](const Listing& build) { return spec.matches(build.package); })) {
        throw no_such_package(spec, builds);
      }
    }
  }
  const bool is_dated = !problem.as_of.empty();
  throw Error(Fault::environment,
              fmt::format("the conda specs cannot be met{}: {}", is_dated ? " as of " + problem.as_of : "", complaint),
              is_dated ? "Choose a later day, or pin what must be newer." : "Loosen the specs that it names.");
}

}  // namespace reprobox::images::conda

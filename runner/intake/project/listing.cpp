#include "runner/intake/project/listing.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "images/pip/line.hpp"
#include "runner/intake/import/package_list.hpp"
#include "runner/intake/locks/lock_file.hpp"
#include "runner/intake/project/days.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/json.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {
namespace {

std::set<fs::path> entries_in(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), {}};
}

std::string text_if_there(const fs::path& file) {
  return fs::is_regular_file(file) ? read_text_file(file, 64 * mebibyte) : "";
}

std::string field_in(const std::string& text, const std::string& start) {
  std::string value;
  RE2::PartialMatch(text, RE2("(?m)^" + start + " *(.+)$", RE2::Latin1), &value);
  return trim(value);
}

void warn_of_repository(const std::string& name) {
  progress::warn(
      fmt::format("{} came from a repository, which cannot be pinned, so it is left out. "
                  "--with {} takes it from the index, and --with FOLDER from a clone.",
                  name, name));
}

void add_distribution(const fs::path& info, const fs::path& project, Listing& listing) {
  const std::string metadata =
      text_if_there(info / "METADATA") + text_if_there(info / "PKG-INFO") + text_if_there(info);
  const std::string name = field_in(metadata, "Name:");
  const std::string version = field_in(metadata, "Version:");
  if (name.empty() || version.empty()) return;
  listing.day = std::max(listing.day, day_of_last_change(info));
  const Json origin = Json::parse(text_if_there(info / "direct_url.json"), nullptr, false);
  const std::string url = origin.is_object() ? origin.value("url", "") : "";
  const fs::path path = url.starts_with("file://") ? images::pip::percent_decoded(url.substr(7)) : "";
  std::error_code absent;
  if (fs::equivalent(path, project, absent)) {
    listing.has_a_copy = !origin.value(Json::json_pointer("/dir_info/editable"), false);
  } else if (origin.contains("vcs_info")) {
    warn_of_repository(name);
  } else if (fs::exists(path, absent) || images::pip::is_web_address(url)) {
    listing.pip.push_back(name + " @ " + url);
  } else {
    listing.pip.push_back(name + "==" + version);
  }
}

// Returns the first parts of the paths that conda has put into site folders.
std::set<std::string> add_conda_packages(const fs::path& folder, Listing& listing) {
  static const RE2 in_site(R"(site-packages/([^/]+-info))");
  static const RE2 channel_in(R"(conda\.anaconda\.org/([^/]+))");
  std::set<std::string> owned;
  for (const fs::path& file : entries_in(folder / "conda-meta")) {
    if (file.extension() != ".json") continue;
    const Json package = parse_json(text_if_there(file), file.native());
    std::string channel;
    RE2::PartialMatch(package.value("url", ""), channel_in, &channel);
    const std::string name = package.value("name", "");
    listing.conda.push_back(fmt::format("{}{}={}={}", channel.empty() || channel == "conda-forge" ? "" : channel + "::",
                                        name, package.value("version", ""), package.value("build", "*")));
    if (name == "python") listing.python = package.value("version", "");
    for (const std::string& path : package.value("files", Strings())) {
      if (std::string info; RE2::PartialMatch(path, in_site, &info)) owned.insert(info);
    }
  }
  return owned;
}

// With --copies, bin/python is no link.
fs::path interpreter_of_venv(const fs::path& folder, const std::string& config, const std::string& version) {
  Strings numbers = split(version, ".");
  numbers.resize(2);
  for (const fs::path& candidate : {folder / "bin/python", fs::path(field_in(config, "executable *=")),
                                    field_in(config, "home *=") / fs::path("python" + join(numbers, "."))}) {
    std::error_code absent;
    const fs::path real = fs::canonical(candidate, absent);
    const bool was_replaced = RE2::FullMatch(real.filename().native(), R"(python3\.\d+)") && !version.empty() &&
                              real.filename() != "python" + join(numbers, ".");
    if (!absent && !was_replaced && !is_beneath(real, folder)) return real;
  }
  return {};
}

Listing listing_of_lock(const locks::LockFile& lock, const fs::path& folder) {
  using enum locks::Package::Source;
  Listing listing{.python = lock.python};
  for (locks::Package package : lock.pip) {
    if (package.optional || package.source == project) continue;
    if (package.source == path) package.location = (fs::path(".") / folder / package.location).native();
    if (package.source == git) {
      warn_of_repository(package.name);
    } else {
      listing.pip.push_back(package.requirement());
    }
  }
  for (const locks::CondaPackage& package : lock.conda) {
    const bool is_usual = package.channel.empty() || package.channel == "conda-forge";
    listing.conda.push_back((is_usual ? "" : package.channel + "::") + package.spec());
  }
  return listing;
}

}  // namespace

bool is_virtual_environment(const fs::path& folder) { return fs::is_regular_file(folder / "pyvenv.cfg"); }
bool is_conda_environment(const fs::path& folder) { return fs::is_directory(folder / "conda-meta"); }

Listing read_environment(const fs::path& folder, const fs::path& project) {
  Listing listing;
  const std::set<std::string> of_conda = add_conda_packages(folder, listing);
  if (const std::string config = text_if_there(folder / "pyvenv.cfg"); !config.empty()) {
    RE2::PartialMatch(field_in(config, "version(?:_info)? *="), R"(\A(\d+\.\d+(?:\.\d+)?))", &listing.python);
    listing.interpreter = interpreter_of_venv(fs::canonical(folder), config, listing.python);
    if (to_lower(field_in(config, "include-system-site-packages *=")) == "true")
      progress::warn(fmt::format("{} also sees its Python's own packages, and the trials do not", folder.native()));
  }
  for (const fs::path& library : entries_in(folder / "lib")) {
    if (fs::is_symlink(library)) continue;
    for (const fs::path& info : entries_in(library / "site-packages")) {
      if (info.native().ends_with("-info") && !of_conda.contains(info.filename()))
        add_distribution(info, project, listing);
    }
  }
  return listing;
}

std::optional<Listing> read_listing(const fs::path& file, const std::string& text) {
  Listing listing;
  if (const std::optional<locks::LockFile> lock = locks::read_lock_file(file, text)) {
    listing = listing_of_lock(*lock, file.parent_path());
  } else {
    pasted::PackageList list = pasted::read_package_list(file, text);
    if (list.specs["pip"].empty() && list.specs["conda"].empty()) return std::nullopt;
    for (const std::string& line : list.left_out) progress::note("Left out: " + line);
    listing = {.pip = list.specs["pip"], .conda = list.specs["conda"], .is_whole = false, .python = list.python};
  }
  listing.day = latest_day_in(text);
  return listing;
}

}  // namespace reprobox::project

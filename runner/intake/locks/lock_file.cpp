#include "runner/intake/locks/lock_file.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "images/pip/version.hpp"
#include "runner/intake/locks/formats.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::locks {
namespace {

constexpr std::size_t most_packages = 10'000;

struct Format {
  const char* tool;
  const char* usual_name;
  const char* names;
  std::array<const char*, 2> signs;  // each starts a line
  LockFile (*read)(const std::string& name, const std::string& text);
};

constexpr std::array<Format, 7> formats{{
    {"uv", "uv.lock", R"(uv\.lock|.*\.py\.lock)", {R"(version = \d+\s*$)", R"(source = \{)"}, read_uv},
    {"Poetry", "poetry.lock", R"(poetry\.lock)", {R"(\[metadata\])", "content-hash = "}, read_poetry},
    {"PDM", "pdm.lock", R"(pdm\.lock)", {R"(\[metadata\])", "content_hash = "}, read_pdm},
    {"Pipenv", "Pipfile.lock", R"(pipfile\.lock)", {R"(\A\s*\{)", R"(.*"pipfile-spec")"}, read_pipenv},
    {"pylock", "pylock.toml", R"(pylock(\.[^.]+)?\.toml)", {"lock-version ?=", "created-by ?="}, read_pylock},
    {"pixi", "pixi.lock", R"(pixi\.lock)", {"environments:", "packages:"}, read_pixi},
    {"conda-lock", "conda-lock.yml", R"(.*conda-lock\.ya?ml)", {" +content_hash:", "package:"}, read_conda_lock},
}};

const Format* format_of(const std::string& name, const std::string& text) {
  // A report that quotes a lock file is not one.
  const bool is_report = text.starts_with("```") || contains(text, "\n```");
  for (const Format& format : formats) {
    const auto shows = [&](const char* sign) { return RE2::PartialMatch(text, std::string("(?m)^") + sign); };
    if (!is_report && std::ranges::all_of(format.signs, shows)) return &format;
  }
  const std::string file = to_lower(name.substr(name.rfind('/') + 1));
  const auto* named =
      std::ranges::find_if(formats, [&](const Format& format) { return RE2::FullMatch(file, format.names); });
  return named == formats.end() ? nullptr : named;
}

// These values become lines of a requirements file, where a blank or a line break would start an option.
void check_package(const Package& package) {
  static const RE2 name("[a-z0-9][a-z0-9-]*"), address(R"(\S+)"), path(".+");
  const bool is_local = package.source == Package::Source::path || package.source == Package::Source::project;
  const bool is_sound = package.source == Package::Source::index
                            ? images::pip::is_version(package.version)
                            : RE2::FullMatch(package.location, is_local ? path : address);
  if (is_sound && RE2::FullMatch(package.name, name)) return;
  throw Error(Fault::input, fmt::format("`{}` has no valid name, version or source", printable_line(package.name, 60)));
}

// Formats repeat a package for each group or extra, and groups that exclude each other may differ in its version.
void drop_repeats(std::vector<Package>& packages) {
  std::ranges::stable_sort(packages, {}, &Package::optional);
  std::map<std::string, std::vector<Package>> by_name;
  for (Package& package : packages) {
    std::vector<Package>& kept = by_name[package.name];
    const auto covers = [&](const Package& other) {
      return other.marker.empty() || other.marker == package.marker || other.optional != package.optional;
    };
    if (std::ranges::any_of(kept, covers)) continue;
    if (package.marker.empty())
      std::erase_if(kept, [&](const Package& other) { return other.version == package.version; });
    kept.push_back(std::move(package));
  }
  packages.clear();
  for (const auto& [name, kept] : by_name) packages.insert(packages.end(), kept.begin(), kept.end());
}

}  // namespace

std::string Package::requirement() const {
  const bool is_remote = source == Source::url || source == Source::git;
  const std::string text = source == Source::index ? name + "==" + version
                           : is_remote             ? name + " @ " + location
                                                   : location;
  return marker.empty() ? text : text + " ; " + marker;
}

std::optional<LockFile> read_lock_file(const std::string& name, const std::string& text) {
  const Format* format = format_of(name, text);
  if (format == nullptr) return std::nullopt;
  const std::string remedy = "Use the file whole, as its tool wrote it.";
  try {
    LockFile lock = format->read(name, text);
    lock.tool = format->tool;
    if (lock.pip.size() + lock.conda.size() > most_packages) {
      throw Error(Fault::input, fmt::format("more than the limit of {} packages", most_packages));
    }
    std::ranges::for_each(lock.pip, check_package);
    drop_repeats(lock.pip);
    if (lock.python.empty()) RE2::FullMatch(lock.requires_python, R"(==\s*(\d\.\d+(?:\.\d+)?)(?:\.\*)?)", &lock.python);
    return lock;
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw Error(
        Fault::input,
        fmt::format("{}: this is not a whole {} file: {}", name, format->usual_name, what.substr(what.find("] ") + 2)),
        remedy);
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(name)) throw;
    throw Error(error.fault(), fmt::format("{}: {}", name, error.what()),
                error.remedy().empty() ? remedy : error.remedy());
  }
}

Strings lock_file_names() {
  Strings names;
  for (const Format& format : formats) names.emplace_back(format.usual_name);
  return names;
}

}  // namespace reprobox::locks

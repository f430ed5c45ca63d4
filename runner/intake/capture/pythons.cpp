#include "runner/intake/capture/pythons.hpp"

#include <algorithm>

#include "runner/intake/capture/host_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

// "3.11" for python3.11
std::string series_in(const std::string& name) {
  const bool fits = name.starts_with("python") && contains(name, ".") &&
                    name.find_first_not_of("0123456789.", 6) == std::string::npos;
  return fits ? name.substr(6) : "";
}

std::string full_version(const fs::path& prefix, const std::string& series) {
  for (const std::string& line : split_lines(small_file(prefix / "include" / ("python" + series) / "patchlevel.h"))) {
    const Strings words = split(line, " \t\"+");
    if (words.size() == 3 && words[1] == "PY_VERSION") return words[2];
  }
  return series;
}

// How many of the paths lie under each folder above them.
std::map<std::string, std::size_t> folders_above(const Paths& paths) {
  std::map<std::string, std::size_t> folders;
  for (const std::string& path : paths) {
    for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      ++folders[path.substr(0, slash)];
    }
  }
  return folders;
}

void choose_conda(std::map<std::string, std::size_t> prefixes, Pythons& pythons) {
  // The base environment's folder holds the others.
  for (auto& [outer, count] : prefixes) {
    for (const auto& [inner, inner_count] : prefixes) {
      if (inner != outer && is_within(inner, outer)) count -= std::min(count, inner_count);
    }
  }
  const auto most = std::ranges::max_element(prefixes, {}, [](const auto& entry) { return entry.second; });
  for (const auto& [prefix, count] : prefixes) {
    if (prefix == most->first) {
      pythons.conda = prefix;
    } else if (count > 0) {
      pythons.other_condas.insert(prefix);
    }
  }
}

void choose_interpreter(const Paths& paths, const Owners& debian, Pythons& pythons) {
  for (const std::string& text : paths) {
    const fs::path path = text;
    const std::string series = series_in(path.filename());
    const fs::path prefix = path.parent_path().parent_path();
    const bool has_library = is_regular(prefix / "lib" / path.filename() / "os.py") ||
                             is_regular(prefix / "lib64" / path.filename() / "os.py");
    if (series.empty() || is_link(path) || !is_regular(path) || !has_library || pythons.other_condas.contains(prefix))
      continue;
    // A helper script may have run the system's Python beside the user's own.
    if (!pythons.interpreter.empty() && (debian.contains(text) || is_within(pythons.interpreter, pythons.conda)))
      continue;
    pythons.interpreter = text;
    pythons.series = series;
    pythons.prefix = debian.contains(text) || prefix == pythons.conda ? "" : prefix;
  }
  if (!pythons.prefix.empty()) pythons.version = full_version(pythons.prefix, pythons.series);
}

bool is_part_of_interpreter(const Pythons& pythons, const std::string& path) {
  if (!is_within(path, pythons.prefix)) return false;
  // /usr/local and its like hold other software too.
  const std::string name = path.substr(pythons.prefix.size());
  const bool shared = is_within_any(pythons.prefix, {"/usr"}) || pythons.prefix.ends_with("/.local");
  return !shared || name.starts_with("/bin/python") || name.starts_with("/lib/python") ||
         name.starts_with("/lib64/python") || contains(name, "/libpython");
}

}  // namespace

std::string Pythons::site_inside() const {
  return in_conda() ? fmt::format("/opt/conda/lib/python{}/site-packages", series)
                    : fmt::format("/usr/local/lib/python{}/dist-packages", series);
}

bool Pythons::replaces(const std::string& path) const {
  const std::string name = fs::path(path).filename();
  const auto holds = [&](const std::string& folder) { return is_within(path, folder); };
  if (std::ranges::any_of(sites, [&](const std::string& site) { return is_within(site, path); }))
    return is_folder(path);
  if (std::ranges::any_of(sites, holds)) return name.starts_with("_virtualenv.");
  if (is_part_of_interpreter(*this, path) || (holds(pyenv) && !holds(conda)) || name == ".python-version") return true;
  if (!conda.empty() && holds(conda + "/conda-meta")) return true;
  return std::ranges::any_of(virtual_environments, [&](const std::string& folder) {
    return path == folder + "/pyvenv.cfg" || path == folder + "/lib64" || path.starts_with(folder + "/bin/python") ||
           (holds(folder) && is_folder(path));
  });
}

Pythons find_pythons(const Paths& paths, const Owners& debian) {
  Pythons pythons;
  std::map<std::string, std::size_t> condas;
  for (const auto& [folder, count] : folders_above(paths)) {
    if (is_folder(folder + "/conda-meta")) condas[folder] = count;
    if (is_regular(folder + "/libexec/pyenv") && is_folder(folder + "/versions")) pythons.pyenv = folder;
    if (folder.ends_with("/site-packages") || folder.ends_with("/dist-packages")) pythons.sites.insert(folder);
    const auto program = paths.lower_bound(folder + "/bin/");
    if (program != paths.end() && program->starts_with(folder + "/bin/") && is_regular(folder + "/pyvenv.cfg")) {
      pythons.virtual_environments.insert(folder);
    }
  }
  choose_conda(condas, pythons);
  // A virtual environment made with --copies holds the program, and names the original.
  Paths programs = paths;
  for (const std::string& folder : pythons.virtual_environments) {
    for (const std::string& line : split_lines(small_file(folder + "/pyvenv.cfg"))) {
      if (line.starts_with("executable = ")) programs.insert(real_path(trim(line.substr(line.find('=') + 1))));
    }
  }
  choose_interpreter(programs, debian, pythons);
  // Debian's own Python packages are apt's.
  pythons.sites.erase("/usr/lib/python3/dist-packages");
  std::erase_if(pythons.sites, [&](const std::string& site) {
    return std::ranges::any_of(pythons.other_condas, [&](const std::string& other) {
      return is_within(site, other) && !is_within(site, pythons.conda);
    });
  });
  return pythons;
}

}  // namespace reprobox::capture

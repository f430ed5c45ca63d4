#include "runner/intake/capture/relocation.hpp"

#include <algorithm>
#include <cctype>

#include "runner/intake/capture/host_files.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox::capture {
namespace {

bool continues_a_name(std::string_view text, std::size_t at) {
  return at < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || contains("_-.+~", text.substr(at, 1)));
}

// Programs find these by their absolute names, whatever the working folder is.
bool is_system_folder(const std::string& folder) {
  for (const char* name : {"/", "/tmp", "/var", "/var/tmp", "/opt", "/home", "/usr", "/usr/local", "/usr/src"}) {
    if (folder == name) return true;
  }
  return is_within_any(folder, {"/etc", "/dev", "/proc", "/sys", "/run", "/usr/bin", "/usr/lib", "/usr/share",
                                "/usr/local/bin", "/usr/local/lib"});
}

std::string project_folder(const Observation& seen, const Inventory& inventory) {
  std::string working = seen.invocation.folder;
  // The set is sorted, so the highest folder comes first.
  for (const std::string& folder : seen.activity.climbed) {
    const auto lies_beside = [&](const std::string& path) {
      return is_within(path, folder) && !is_within(path, working) && !is_within(working, path);
    };
    if (is_within(working, folder) && (std::ranges::any_of(inventory.loose, lies_beside) ||
                                       std::ranges::any_of(inventory.pythons.virtual_environments, lies_beside))) {
      return folder;
    }
  }
  return working;
}

}  // namespace

void Relocation::add(const std::string& from, const std::string& to) {
  if (from.size() > 1 && from.starts_with('/')) moves_.emplace(from, to);
}

std::string Relocation::operator()(std::string_view text) const {
  std::string moved;
  std::size_t done = 0;
  for (std::size_t at = text.find('/'); at != std::string::npos; at = text.find('/', std::max(at + 1, done))) {
    // A path may follow an option such as -I directly.
    const bool follows_option = at >= 2 && text[at - 2] == '-' && !continues_a_name(text, at - 3);
    if (continues_a_name(text, at - 1) && !follows_option) continue;
    const auto move = std::ranges::find_if(moves_, [&](const auto& one) {
      return text.substr(at).starts_with(one.first) && !continues_a_name(text, at + one.first.size());
    });
    if (move == moves_.end()) continue;
    moved.append(text.substr(done, at - done)).append(move->second);
    done = at + move->first.size();
  }
  return moved.append(text.substr(done));
}

Relocation move_own_folders(const Observation& seen, const Inventory& inventory) {
  Relocation relocation;
  const Invocation& invocation = seen.invocation;
  const std::string project = project_folder(seen, inventory);
  if (!is_system_folder(project)) relocation.add(project, std::string(work_folder));
  const std::string home = real_path(invocation.variable("HOME"));
  if (!is_system_folder(home)) relocation.add(home, "/root");
  // The shell may know both by names that lead through links.
  for (const char* name : {"PWD", "HOME"}) {
    std::string known_as = invocation.variable(name);
    if (known_as.ends_with('/')) known_as.pop_back();
    const std::string real = real_path(known_as);
    if (real != known_as && relocation(real) != real) relocation.add(known_as, relocation(real));
  }
  return relocation;
}

Relocation move_environments(const Relocation& own, const Pythons& pythons) {
  Relocation relocation;
  relocation.add(pythons.conda, "/opt/conda");
  for (const std::string& site : pythons.sites) {
    if (!pythons.series.empty() && !is_user_site(own(site))) relocation.add(site, pythons.site_inside());
  }
  for (const std::string& folder : pythons.virtual_environments) relocation.add(folder + "/bin", pythons.bin_inside());
  if (!pythons.pyenv.empty()) relocation.add(pythons.pyenv + "/shims", pythons.bin_inside());
  if (!is_within(pythons.prefix, "/usr") && !pythons.prefix.ends_with("/.local")) {
    relocation.add(pythons.prefix, "/opt/conda");
  } else {
    for (const std::string& name : Strings{"python", "python3", "python" + pythons.series}) {
      relocation.add(pythons.prefix + "/bin/" + name, "/opt/conda/bin/" + name);
    }
  }
  for (const auto& [from, to] : own.moves()) relocation.add(from, to);
  return relocation;
}

}  // namespace reprobox::capture

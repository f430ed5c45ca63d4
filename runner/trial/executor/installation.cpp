// The packages' layers are stacked beneath a folder of our own, or else joined in it by hard links, which takes longer.
// Where namespaces are refused nothing can be mounted. The environment is then a copy of its `bin` with links to
// the rest, at a path that differs for each trial, so its programs must find their Python beside them.
#include "runner/trial/executor/installation.hpp"

#include <algorithm>

#include "images/merge/merge.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_kept_installations = 8;
constexpr std::size_t most_overlay_folders = 500;

// Both a shell script and, to Python, a string.
constexpr std::string_view python_beside_it = "#!/bin/sh\n'''exec' \"${0%/*}/python\" \"$0\" \"$@\"\n' '''\n";

// An editable install names the real folder, and the trial's files are in a copy. {0} is the prefix and {1} the
// project.
constexpr std::string_view follow_the_copy =
    "import sys; copy = sys.prefix[:-len({0})]; "
    "moved = lambda path, copy=copy: copy + path if (path + '/').startswith({1} + '/') else path; "
    "sys.path[:] = map(moved, sys.path); "
    "list(map(lambda paths, moved=moved: paths.update(zip(list(paths), list(map(moved, paths.values())))), "
    "[getattr(module, 'MAPPING', {{}}) for name, module in sys.modules.items() if name.startswith('__editable__')]))\n";

void free_programs_from(const fs::path& prefix, const fs::path& bin) {
  for (const fs::path& program : std::vector<fs::path>(fs::directory_iterator(bin), {})) {
    if (!fs::is_regular_file(fs::symlink_status(program)) || fs::file_size(program) > mebibyte) continue;
    const std::string text = read_file(program);
    const std::string first = first_line(text);
    if (!first.starts_with("#!") || !contains(first, prefix.native() + "/bin/python")) continue;
    write_file(program, std::string(python_beside_it) + text.substr(first.size()), 0755, Durability::cache);
  }
}

std::vector<fs::path> site_folders_in(const fs::path& environment) {
  std::vector<fs::path> sites;
  std::error_code absent;
  for (const fs::directory_entry& python : fs::directory_iterator(environment / "lib", absent)) {
    if (!python.is_symlink() && fs::is_directory(fs::symlink_status(python.path() / "site-packages")))
      sites.push_back(python.path() / "site-packages");
  }
  return sites;
}

// The layers that share no name in a site folder with another layer or with `more`, so that nothing hides their files.
std::set<std::string> layers_apart(const Strings& layers, const fs::path& prefix, const fs::path& more) {
  std::set<std::string> apart(layers.begin(), layers.end());
  std::map<std::string, std::string> holders;  // by name
  const auto add_names = [&](const std::string& holder, const fs::path& environment) {
    for (const fs::path& site : site_folders_in(environment)) {
      for (const fs::directory_entry& entry : fs::directory_iterator(site)) {
        const auto [other, is_new] = holders.try_emplace(entry.path().filename(), holder);
        if (is_new) continue;
        apart.erase(other->second);
        apart.erase(holder);
      }
    }
  };
  for (const std::string& layer : layers) add_names(layer, layer + prefix.native());
  if (!more.empty()) add_names(more, more);
  return apart;
}

// What each trial gets a copy of.
void make_outline(const fs::path& prefix, const fs::path& whole, const fs::path& outline) {
  fs::create_directories(outline / "bin");
  for (const fs::directory_entry& entry : fs::directory_iterator(whole)) {
    const fs::path name = entry.path().filename();
    if (name == "bin") {
      images::link_tree(entry.path(), outline / name);
    } else if (entry.is_directory()) {
      fs::create_symlink(entry.path(), outline / name);
    } else {
      fs::create_hard_link(entry.path(), outline / name);
    }
  }
  free_programs_from(prefix, outline / "bin");
}

}  // namespace

fs::path prefix_of(const images::Image& image) {
  return image.variables.contains("VIRTUAL_ENV") ? image.variables.at("VIRTUAL_ENV") : "/opt/conda";
}

Variables activated(const images::Image& image, Variables variables) {
  if (image.layers.empty()) return variables;
  // `uv run` would otherwise put the project's lock file in the place of the mix.
  variables["UV_NO_SYNC"] = "1";
  variables["UV_PROJECT_ENVIRONMENT"] = prefix_of(image);
  const Variables defaults = images::default_variables();
  for (const auto& [name, value] : image.variables) {
    if (!defaults.contains(name)) variables[name] = value;
  }
  const std::string path = variables.contains("PATH") ? variables["PATH"] : defaults.at("PATH");
  variables["PATH"] = (prefix_of(image) / "bin").native() + ":" + path;
  return variables;
}

// Overlayfs takes only so many folders, and not those of every file system. All of ours lie in the store.
bool Installations::can_stack(const sandbox::Mount& mount) {
  if (!mount.beneath.empty() && mount.beneath.size() <= most_stacked_) return true;
  const sandbox::Spec probe{.folder = "/", .mode = sandbox::Mode::throw_away, .mounts = {mount}};
  if (context_.launcher.run(probe).kind != sandbox::Kind::pass) return false;
  most_stacked_ = mount.beneath.size();
  return true;
}

void Installations::fill(Installation& installation, const images::Image& image, const fs::path& more) {
  const fs::path prefix = prefix_of(image);
  const fs::path scratch = fs::canonical(installation.scratch.path());
  const fs::path whole = scratch / "whole";
  fs::create_directory(whole);
  const bool in_a_copy = context_.launcher.throw_away() == sandbox::ThrowAway::copy;
  Strings parts;
  for (const std::string& layer : image.layers) {
    if (fs::is_directory(layer + prefix.native())) parts.push_back(fs::canonical(layer + prefix.native()));
  }
  installation.venv = {whole, image.layers, more};
  if (!in_a_copy && can_stack({whole, prefix, false, parts})) {
    for (const std::string& part : parts) {
      for (const fs::path& site : site_folders_in(part)) fs::create_directories(whole / site.lexically_relative(part));
    }
    installation.beneath = parts;
    if (2 * parts.size() < most_overlay_folders) installation.venv.may_stack = layers_apart(image.layers, prefix, more);
  } else {
    for (const std::string& part : parts) images::link_tree(part, whole);
  }
  if (!more.empty()) images::link_tree(more, whole);
  for (const fs::path& site : site_folders_in(whole)) {
    if (image.variables.contains("VIRTUAL_ENV")) ByteCode::add_note_taker(site);
    if (!in_a_copy) continue;
    write_file(site / "~reprobox.pth",
               fmt::format(fmt::runtime(follow_the_copy), json_text(prefix.native()), json_text(project_.native())),
               0644, Durability::cache);
  }
  if (in_a_copy) make_outline(prefix, whole, scratch / "outline");
}

std::shared_ptr<Installations::Installation> Installations::installed(const images::Image& image,
                                                                      const fs::path& more) {
  Strings parts = image.layers;
  parts.push_back(more);
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(recent_, [&](const auto& one) { return one->parts == parts; });
    if (found != recent_.end()) return in_use_[std::this_thread::get_id()] = *found;
  }
  const auto made = std::make_shared<Installation>(Installation{parts, context_.store.scratch()});
  fill(*made, image, more);
  const std::scoped_lock lock(mutex_);
  recent_.push_back(made);
  if (recent_.size() > most_kept_installations) recent_.pop_front();
  return in_use_[std::this_thread::get_id()] = made;
}

sandbox::Mount Installations::show(const images::Image& image, const fs::path& more, sandbox::Spec& spec) {
  const std::shared_ptr<Installation> installation = installed(image, more);
  const fs::path scratch = fs::canonical(installation->scratch.path());
  Strings beneath;
  if (image.variables.contains("VIRTUAL_ENV")) {
    beneath = byte_code_.add_to(installation->venv);
    spec.mounts.push_back(byte_code_.mount_for_notes());
  }
  beneath.insert(beneath.end(), installation->beneath.begin(), installation->beneath.end());
  spec.layers = image.layers;  // checked for damage if the trial fails
  const fs::path top = scratch / (fs::exists(scratch / "outline") ? "outline" : "whole");
  return spec.mounts.emplace_back(sandbox::Mount{top, prefix_of(image), false, beneath});
}

}  // namespace reprobox

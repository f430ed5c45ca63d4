#include "images/apt/apt.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "images/apt/control.hpp"
#include "images/apt/download.hpp"
#include "images/apt/install.hpp"
#include "images/apt/solve.hpp"
#include "images/apt/specs.hpp"
#include "images/archive/folder_as_root.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images {
namespace {

constexpr std::size_t largest_dpkg_file = 64 * mebibyte;

// A root is one layer, or the host.
FolderAsRoot files_of_root(const Beneath& beneath) {
  const Image image = beneath.image();
  return FolderAsRoot(image.host_root ? "/" : image.layers.at(0));
}

std::optional<DebianRelease> release_if_any(const Beneath& beneath) {
  if (auto named = read_release(beneath.pins.os)) return named;
  const FolderAsRoot root = files_of_root(beneath);
  if (!root.find("var/lib/dpkg/status")) return std::nullopt;
  return release_in(
      root.read(root.find("etc/os-release") ? "etc/os-release" : "usr/lib/os-release", mebibyte).value_or(""));
}

DebianRelease release_of_root(const Beneath& beneath) {
  if (auto release = release_if_any(beneath)) return *release;
  throw Error(Fault::environment,
              "apt packages need a root of Debian or Ubuntu, or derived from one, and this `os` is not",
              "Install them in `setup` with the root's own package manager, or use conda or pip packages.");
}

std::string dpkg_status_beneath(const Beneath& beneath) {
  if (is_made_of_debs(beneath.pins)) return dpkg_status_of(beneath.pins.root, beneath.pins.arch);
  return files_of_root(beneath).read("var/lib/dpkg/status", largest_dpkg_file).value_or("");
}

class Apt : public Manager {
 public:
  Apt(Context& context, OfficialImage official) : context_(context), official_(std::move(official)) {}

  std::string name() const override { return "apt"; }

  void read_specs(const Strings& specs, const Locate& locate, Request& request) override {
    for (const std::string& item : Strings(specs)) {
      const bool is_file = trim(item).ends_with(".deb") && !is_stored(item) && !contains(item, "://");
      add(is_file ? stored(locate(trim(item))) : item, request);
    }
  }

  // Packages apart by white space, with # comments, or the output of `dpkg --get-selections`.
  void read_file(const fs::path& file, const Locate& locate, Request& request) override {
    if (file.extension() == ".deb") return add(stored(file), request);
    const Strings lines = split_lines(read_text_file(file, mebibyte));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Strings words =
          split(replace_all(replace_all(lines[i].substr(0, lines[i].find('#')), " =", "="), "= ", "="), " \t,");
      if (words.size() == 2 && (words[1] == "deinstall" || words[1] == "purge")) continue;
      if (words.size() == 2 && (words[1] == "install" || words[1] == "hold")) words.pop_back();
      try {
        read_specs(
            words, [&](const fs::path& name) { return locate(file.parent_path() / name); }, request);
      } catch (const Error& error) {
        throw Error(error.fault(), fmt::format("{}:{}: {}", file.native(), i + 1, error.what()), error.remedy());
      }
    }
  }

  std::string name_in(std::string_view spec) const override { return read_apt_spec(spec).name; }

  std::string spec_of(const Package& package) const override {
    return is_stored(package.file) ? package.file : package.name + '=' + package.version;
  }

  Packages resolve(const Request& request, const Beneath& beneath) override {
    const auto specs = request.specs.find("apt");
    if (specs == request.specs.end() || specs->second.empty()) return {};
    Strings native;
    for (const std::string& text : specs->second) {
      AptSpec spec = read_apt_spec(text);
      if (!spec.arch.empty() && spec.arch != "all" && spec.arch != beneath.pins.arch) {
        throw Error(Fault::environment,
                    fmt::format("{} is for {}, and `arch` is {}", text, spec.arch, beneath.pins.arch),
                    "A root holds packages of one architecture. Leave out the :ARCH.");
      }
      spec.arch.clear();
      native.push_back(spec.text());
    }
    const progress::Step step("Resolving apt packages");
    const std::string status = dpkg_status_beneath(beneath);
    // Both sides and the fix mostly ask the same, and apt takes a second to answer.
    const Json question{beneath.pins.os, beneath.pins.arch, status, native};
    const std::scoped_lock lock(answers_mutex_);
    if (!context_.fresh && answers_.contains(question)) return answers_.at(question);
    AptClient apt(context_, release_of_root(beneath), beneath.pins.arch, official_);
    // Resolving a root of .deb files afresh has just renewed the lists.
    apt.load_lists(context_.fresh && !is_made_of_debs(beneath.pins));
    return answers_[question] = solve_on_top(apt, context_.store, native, status);
  }

  void fetch(const Packages& packages, const Beneath& beneath) override {
    fetch_debs(
        packages, [&] { return release_of_root(beneath); }, beneath.pins.arch, context_, official_);
  }

  bool is_built(const Packages& packages, const Beneath& beneath) override {
    return context_.store.has_layer(recipe(packages, beneath.pins));
  }

  void install(const Packages& packages, const Beneath& beneath, Image& image) override {
    if (packages.empty()) return;
    if (image.host_root && ::getuid() != 0) {
      throw Error(Fault::machine,
                  "only root can add apt packages to `os: host`: dpkg's files belong to root, even in the sandbox",
                  "Install them on this machine, or name a release, such as debian:bookworm.");
    }
    image.layers.push_back(context_.store.layer(recipe(packages, beneath.pins), [&](const fs::path& layer) {
      fetch(packages, beneath);
      install_on_top(packages, image, context_, layer);
    }));
  }

  Strings releases(const std::string& name, const Beneath& beneath) override {
    const DebianRelease release = release_of_root(beneath);
    const std::scoped_lock guard(published_mutex_);
    auto& published = published_[release.os() + ' ' + beneath.pins.arch];
    if (published.empty()) {
      AptClient apt(context_, release, beneath.pins.arch, official_);
      apt.load_lists();
      published = all_published_versions(apt);
    }
    return published.contains(name) ? published.at(name) : Strings{};
  }

  int compare(std::string_view version, std::string_view other) const override {
    return compare_debian_versions(version, other);
  }

  std::vector<Strings> unmet(const Package& package, const PackagesByName& installed) const override {
    return unmet_relations(package, installed);
  }

  Strings owners(const Strings& paths, const Packages& packages, const Beneath& beneath) override {
    std::set<std::string> wanted;
    for (const std::string& path : paths) wanted.insert(without_usr(path));
    Image image = beneath.image();
    install(packages, beneath, image);
    if (image.host_root) image.layers.insert(image.layers.begin(), "/");
    std::map<std::string, bool> holds;  // a higher layer has the last word
    for (const std::string& layer : image.layers) {
      const FolderAsRoot root(layer);
      const Fd info = root.open("var/lib/dpkg/info", O_PATH | O_DIRECTORY);
      if (!info) continue;
      for (const fs::path& list : fs::directory_iterator(path_of(info))) {
        if (list.extension() != ".list") continue;
        const std::string files = root.read("var/lib/dpkg/info" / list.filename(), largest_dpkg_file).value_or("");
        const std::string name = list.stem();
        holds[name.substr(0, name.find(':'))] = std::ranges::any_of(
            split_lines(files), [&](const std::string& file) { return wanted.contains(without_usr(file)); });
      }
    }
    Strings names;
    for (const auto& [name, held] : holds) {
      if (held) names.push_back(name);
    }
    return names;
  }

 private:
  static void add(const std::string& item, Request& request) {
    add_once(request.specs["apt"], read_apt_spec(item).text());
  }

  std::string stored(const fs::path& file) {
    if (!fs::is_regular_file(file)) throw Error(Fault::input, fmt::format("there is no file {}", file.native()));
    return StoredFile{context_.store.add_file(file), replace_all(file.filename().native(), ":", "%3a")}.text();
  }

  static Json recipe(const Packages& packages, const Pins& pins) {
    return {"apt",
            1,
            pins.os,
            pins.arch,
            pins.os == "host" ? host_packages_stamp() : digest_of(pins.root),
            digest_of(packages)};
  }

  Context& context_;
  OfficialImage official_;
  std::mutex answers_mutex_;
  std::map<Json, Packages> answers_;
  std::mutex published_mutex_;
  std::map<std::string, std::map<std::string, Strings>> published_;  // by release and architecture
};

}  // namespace

std::unique_ptr<Manager> make_apt(Context& context, OfficialImage official) {
  return std::make_unique<Apt>(context, std::move(official));
}

bool is_made_of_debs(const Pins& pins) {
  return (pins.os.starts_with("debian:") || pins.os.starts_with("ubuntu:")) && !pins.root.empty() &&
         pins.root[0].file.ends_with(".deb");
}

bool root_lacks_python(const Beneath& beneath) {
  if (is_made_of_debs(beneath.pins)) return std::ranges::count(beneath.pins.root, "python3", &Package::name) == 0;
  const FolderAsRoot root = files_of_root(beneath);
  const auto has_python = [&](const std::string& folder) { return root.find(folder + "/python3").has_value(); };
  return release_if_any(beneath) && std::ranges::none_of(split(beneath.image().variables["PATH"], ":"), has_python);
}

void fetch_debs(const Packages& packages, const std::function<DebianRelease()>& release, const std::string& arch,
                Context& context, const OfficialImage& official) {
  Packages missing = packages;
  const auto any_missing = [&] {
    std::erase_if(missing, [&](const Package& package) { return context.store.has_blob(package.sha256); });
    return !missing.empty();
  };
  if (!any_missing()) return;
  for (const Package& package : missing) {
    if (is_stored(package.file)) context.store.blob(package.sha256);  // throws: no mirror has it
  }
  if (context.offline) throw missing_offline(missing);
  std::map<std::string, Packages> by_release;
  for (const Package& package : missing) {
    const std::optional<DebianRelease> other = release_of(package);
    by_release[other ? other->os() : ""].push_back(package);
  }
  for (const auto& [os, group] : by_release) {
    AptClient apt(context, os.empty() ? release() : *read_release(os), arch, official);
    const Fd downloading = context.store.lock("download " + apt.release().os() + ' ' + arch);
    missing = group;
    if (any_missing()) download_debs(apt, context.store, missing);
  }
}

}  // namespace reprobox::images

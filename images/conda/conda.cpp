#include "images/conda/conda.hpp"

#include <algorithm>

#include "images/conda/installer.hpp"
#include "images/conda/nearest.hpp"
#include "images/conda/resolver.hpp"
#include "images/conda/spec_reader.hpp"
#include "images/conda/version.hpp"
#include "images/conda/virtual_packages.hpp"
#include "images/pins/stored_file.hpp"

namespace reprobox::images {
namespace conda {
namespace {

class Conda : public Manager {
 public:
  explicit Conda(Context& context) : context_(context) {}

  std::string name() const override { return "conda"; }

  void read_specs(const Strings& specs, const Locate& locate, Request& request) override {
    read_spec_list(specs, locate, context_.store, request);
    channels_.learn(specs_in(request));
  }

  void read_file(const fs::path& file, const Locate& locate, Request& request) override {
    read_spec_file(file, locate, context_.store, request);
    channels_.learn(specs_in(request));
  }

  std::string name_in(std::string_view spec) const override { return parse_spec(spec).value_or(MatchSpec{}).name; }

  std::string spec_of(const Package& package) const override {
    if (is_stored(package.file)) return package.file;
    const std::string label = label_in(package);
    const std::string name = label == "conda-forge" ? package.name : label + "::" + package.name;
    return package.build.empty() ? name + "==" + package.version : name + "=" + package.version + "=" + package.build;
  }

  Packages resolve(const Request& request, const Beneath& beneath) override {
    return Resolver(context_, client_, channels_, downloader_).resolve(specs_in(request), request.as_of, beneath);
  }

  void fetch(const Packages& packages, const Beneath& beneath) override {
    downloader_.fetch(packages, beneath.pins.arch);
  }

  void install(const Packages& packages, const Beneath& /*beneath*/, Image& image) override {
    if (!packages.empty()) install_packages(context_, packages, image);
  }

  Strings releases(const std::string& package, const Beneath& beneath) override {
    if (!is_package_name(package))
      throw Error(Fault::input, printable_line(package) + " is not a conda package's name");
    const auto own = beneath.pins.packages.find(name());
    Packages known = own == beneath.pins.packages.end() ? Packages{} : own->second;
    std::erase_if(known, [&](const Package& other) { return other.name != package; });
    return versions_in(client_.search({channels_.of_packages(known), platform_of(beneath.pins.arch)}, {package}));
  }

  std::map<std::string, Packages> published(const Strings& names, const Beneath& beneath) override {
    Strings wanted = names;
    std::erase_if(wanted, [](const std::string& package) { return !is_package_name(package); });
    // A package with no details counts as conda-forge's.
    Listings listings = client_.search({channels_.of_packages({Package{}}), platform_of(beneath.pins.arch)}, wanted);
    std::ranges::stable_sort(listings, [](const Listing& one, const Listing& other) {
      const int order = compare_versions(one.package.version, other.package.version);
      return order != 0 ? order < 0 : one.build_number < other.build_number;
    });
    std::map<std::string, Packages> builds;
    for (Listing& listing : listings) builds[listing.package.name].push_back(std::move(listing.package));
    return builds;
  }

  int compare(std::string_view version, std::string_view other) const override {
    return compare_versions(version, other);
  }

  std::vector<Strings> unmet(const Package& package, const PackagesByName& installed) const override {
    std::vector<Strings> clauses;
    const auto test = [&](const std::string& text, bool is_required) {
      const auto spec = parse_spec(text);
      if (!spec || spec->name.starts_with("__")) return;
      const auto found = installed.find(spec->name);
      if (found == installed.end() ? is_required : !spec->matches(*found->second)) clauses.push_back({spec->name});
    };
    for (const std::string& text : package.depends) test(text, true);
    if (const auto constrains = package.details.find("constrains"); constrains != package.details.end()) {
      for (const Json& text : *constrains) {
        if (text.is_string()) test(text, false);
      }
    }
    return clauses;
  }

  bool fits(const Package& package, const Pins& from, const Pins& onto) const override {
    if (from.arch != onto.arch && !package.file.starts_with("noarch/")) return false;
    const auto glibc = from.os == onto.os ? std::nullopt : pinned_glibc(onto);
    return !glibc || std::all_of(package.depends.begin(), package.depends.end(), [&](const std::string& text) {
      const auto spec = text.starts_with("__glibc") ? parse_spec(text) : std::nullopt;
      return !spec || spec->matches({.version = *glibc});
    });
  }

  Strings owners(const Strings& paths, const Packages& packages, const Beneath& beneath) override {
    return owners_of(context_, packages, beneath.image(), paths);
  }

 private:
  Strings specs_in(const Request& request) const {
    const auto found = request.specs.find(name());
    return found == request.specs.end() ? Strings{} : found->second;
  }

  Context& context_;
  Micromamba client_{context_};
  Channels channels_{context_, client_};
  Downloader downloader_{context_, client_, channels_};
};

}  // namespace
}  // namespace conda

std::unique_ptr<Manager> make_conda(Context& context) { return std::make_unique<conda::Conda>(context); }

}  // namespace reprobox::images

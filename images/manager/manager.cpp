#include "images/manager/manager.hpp"

namespace reprobox::images {

Error missing_offline(const Packages& missing) {
  const std::string others = missing.size() > 1 ? " and " + counted(missing.size() - 1, "other file") : "";
  return {Fault::machine,
          fmt::format("the store lacks {}{}, and --offline forbids fetching",
                      trim(missing.at(0).name + ' ' + missing[0].version), others),
          "Run once without --offline, or use a bundle made with `reprobox pack --full`."};
}

std::string host_packages_stamp() {
  std::error_code missing;
  return std::to_string(fs::last_write_time("/var/lib/dpkg/status", missing).time_since_epoch().count());
}

std::map<std::string, std::string> default_variables() {
  return {
      {"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, {"HOME", "/root"}, {"LANG", "C.UTF-8"}};
}

sandbox::Spec spec_for(const Image& image, const Context& context) {
  sandbox::Spec spec;
  spec.layers = image.layers;
  spec.host_root = image.host_root;
  spec.arch = image.arch;
  spec.machine = context.installs_in;
  spec.allow_weak = context.grants.has("weak");
  for (const auto& [name, value] : image.variables) spec.variables.push_back(name + '=' + value);
  return spec;
}

Strings Manager::pinned(Strings specs, const Pin& pin) const {
  std::erase_if(specs, [&](const std::string& spec) { return name_in(spec) == pin.name; });
  if (!pin.spec.empty()) specs.push_back(pin.spec);
  return specs;
}

std::map<std::string, Packages> Manager::published(const Strings& names, const Beneath& beneath) {
  std::map<std::string, Packages> found;
  for (const std::string& package : names) {
    for (const std::string& version : releases(package, beneath)) found[package].push_back({package, version});
  }
  return found;
}

}  // namespace reprobox::images

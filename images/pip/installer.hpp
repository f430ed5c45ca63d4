// Makes layers of pinned packages, and wheels of source packages. All of it happens in the sandbox.
#pragma once

#include <map>
#include <mutex>

#include <set>
#include "images/pins/build_failure.hpp"
#include "images/pip/python.hpp"

namespace reprobox::images::pip {

// The packages' files must be in the store. Any thread may use it.
class Installer {
 public:
  explicit Installer(Context& context) : context_(context) {}

  // One layer for each package, in their order. Whatever builds a source package may throw a BuildFailure.
  Strings package_layers(const Packages& packages, const Python& python);
  // What goes beneath those: the `python` command, and the removal of the versions that they replace.
  Strings ground_layers(const Packages& packages, const Python& python);

  // What a source package asks for, beyond its pyproject.toml, once it has its build tools.
  Strings further_build_requirements(const Package& source, const Python& python);
  fs::path build_wheel(const Package& source, const Python& python);

 private:
  std::string layer_of(const Package& package, const Python& python, const std::string& site);
  Strings layers_of(const Packages& packages, const Python& python, const std::string& site);
  std::string install_wheel(const Package& package, const std::string& built, const Python& python,
                            const std::string& site);
  fs::path call_hook(const std::string& hook, const Package& source, const Python& python);

  Context& context_;
  std::mutex mutex_;
  // A layer's recipe names all beneath it, since that code wrote it. Within one command both sides and every mix come
  // from one author, so a wheel is installed once and serves wherever the Python is the same. A build is never shared.
  std::map<std::string, std::string> made_;
  std::map<std::string, BuildFailure> failed_builds_;  // by recipe
  std::set<std::string> announced_;                    // the files whose build has been told of
};

}  // namespace reprobox::images::pip

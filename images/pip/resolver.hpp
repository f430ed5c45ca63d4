// Specs to pins. The host chooses versions, and stops whenever a source package must be built to tell what it needs.
#pragma once

#include "images/pip/host_pip.hpp"
#include "images/pip/installer.hpp"

namespace reprobox::images::pip {

class Resolver {
 public:
  // The packages of `earlier` and their build tools stay wherever the specs allow, and no index is asked about them.
  Resolver(Context& context, HostPip& host, Installer& installer, const Python& python, const Strings& specs,
           const std::string& as_of, const Packages& earlier);

  // What is already installed beneath and meets the specs is not among the pins.
  Packages resolve();

  // Pins the build tools of one of the earlier packages anew, under the specs' constraints.
  Package with_new_tools(const Package& source);

 private:
  struct Solution {
    Packages packages;
    Strings wanted;  // the requirements whose markers hold, as a package's `depends` would have them
  };

  Solution solve(Json question, const Strings& building);
  Package source_for(const Json& stop, const Strings& building);
  void pin_tools(Package& source, const Json& build_system, const std::string& as_of, Strings building);
  Json tools_question(const Package& source, const std::string& as_of) const;
  Json preferred(const Packages& packages) const;

  Context& context_;
  HostPip& host_;
  Installer& installer_;
  const Python& python_;
  const Packages& earlier_;
  Json question_;
};

}  // namespace reprobox::images::pip

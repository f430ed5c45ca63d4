// The conda environment, the Python and the virtual environments that a command's files lie in.
#pragma once

#include "runner/intake/capture/owners.hpp"

namespace reprobox::capture {

struct Pythons {
  std::string conda;   // the prefix with the most files in use
  Paths other_condas;  // a manifest has room for one
  std::string interpreter;
  std::string series;  // 3.11
  Paths virtual_environments;
  Paths sites;          // site-packages and dist-packages
  std::string pyenv;    // its root, if it took part
  std::string prefix;   // of an interpreter that no package owns, as from pyenv, uv or a container image
  std::string version;  // of that one: 3.11.4, or only the series

  bool in_conda() const { return !conda.empty() || !prefix.empty(); }
  // Where the sandbox has packages and their commands.
  std::string site_inside() const;
  std::string bin_inside() const { return in_conda() ? "/opt/conda/bin" : "/usr/local/bin"; }

  // Whether `path` is a part of the machinery, which the sandbox brings in its own way.
  bool replaces(const std::string& path) const;
};

// `debian` holds the owners of those paths that dpkg knows.
Pythons find_pythons(const Paths& paths, const Owners& debian);

}  // namespace reprobox::capture

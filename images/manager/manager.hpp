// What reprobox needs of a package ecosystem. A new one implements this and joins the table in images/build.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "images/pins/grants.hpp"
#include "images/pins/pins.hpp"
#include "images/store/store.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::images {

struct Context {
  Store& store;
  sandbox::Launcher& launcher;
  Grants grants;
  bool offline = false;
  bool fresh = false;  // set by Builder while it resolves afresh: recent package lists will not do
  std::optional<sandbox::Machine> installs_in;  // nothing to install packages in this host's own sandbox
};

// A root, ready for a sandbox::Spec.
struct Image {
  std::string arch;
  Strings layers;
  bool host_root = false;
  std::map<std::string, std::string> variables;  // PATH, HOME, LANG and what the image or its packages add
};

// For package files that the store lacks under --offline.
Error missing_offline(const Packages& missing);

// Changes whenever the host's own packages do.
std::string host_packages_stamp();

// PATH, HOME and LANG, as every root starts with them.
std::map<std::string, std::string> default_variables();

// A Spec for this image, with its variables and no command yet.
sandbox::Spec spec_for(const Image& image, const Context& context);

// What a manager's packages go on top of: the root and the managers before it. `image` builds it on first use.
struct Beneath {
  const Pins& pins;
  std::function<Image()> image;
};

// Gives the real path of a file that a manifest names, or throws if it lies outside the manifest's folder without a
// grant. A relative name starts at the manifest's folder.
using Locate = std::function<fs::path(const fs::path&)>;

using PackagesByName = std::map<std::string, const Package*, std::less<>>;

// A change to a list of specs that holds one package at one release.
struct Pin {
  std::string name;
  std::string spec;       // for that release; empty to stop asking for the package
  bool installed = true;  // whether it holds the package that is installed
  bool builds = false;    // whether it holds the package as a build tool
};

// Files that two packages both own, with different bytes.
struct SharedFiles {
  std::string winner;  // installed later, so its files are the ones there
  std::string loser;
  Strings paths;
};

// A request that cannot be met is an environment fault; a client or mirror that fails is a machine fault.
class Manager {
 public:
  virtual ~Manager() = default;

  virtual std::string name() const = 0;

  // Add a manifest's list, or a package file, to the request. They run no client and ask for no grant. A line that
  // cannot be honoured is an input fault that names it. Reading a request's own specs again changes nothing.
  virtual void read_specs(const Strings& specs, const Locate& locate, Request& request) = 0;
  virtual void read_file(const fs::path& file, const Locate& locate, Request& request) = 0;
  virtual std::string name_in(std::string_view spec) const = 0;  // empty for an option
  // The spec for one version; with a `build`, for that build alone.
  virtual std::string spec_of(const Package& package) const = 0;

  virtual Packages resolve(const Request& request, const Beneath& beneath) = 0;
  // The same, where the answer should be close to `earlier`. A source package that stays keeps its build tools.
  virtual Packages resolve_near(const Request& request, const Packages& /*earlier*/, const Beneath& beneath) {
    return resolve(request, beneath);
  }
  // A source package with that release of one build tool, and the others as they are if they can be. `request` says
  // where packages come from.
  virtual Package with_build_tool(const Package& source, const Package& /*tool*/, const Request& /*request*/,
                                  const Beneath& /*beneath*/) {
    return source;
  }
  // The specs as a user would edit them for that pin.
  virtual Strings pinned(Strings specs, const Pin& pin) const;
  // Puts the package files into the store, checked against their hashes.
  virtual void fetch(const Packages& packages, const Beneath& beneath) = 0;
  // True if install() needs no package file, which saves looking for each. False is always safe.
  virtual bool is_built(const Packages& /*packages*/, const Beneath& /*beneath*/) { return false; }
  // Adds layers and variables to the image beneath. Quick when the store has them. Any thread may call it.
  // A source package that does not build is a BuildFailure.
  virtual void install(const Packages& packages, const Beneath& beneath, Image& image) = 0;

  // Published versions, oldest first.
  virtual Strings releases(const std::string& name, const Beneath& beneath) = 0;
  // The same for many packages, as names, versions and builds, for a side that is not resolved yet.
  virtual std::map<std::string, Packages> published(const Strings& names, const Beneath& beneath);
  virtual bool is_prerelease(std::string_view /*version*/) const { return false; }
  virtual int compare(std::string_view version, std::string_view other) const = 0;
  // For each dependency, constraint or conflict of `package` that `installed` breaks: the names that could meet or
  // that break it.
  virtual std::vector<Strings> unmet(const Package& package, const PackagesByName& installed) const = 0;
  // Whether a package that was resolved for `from` can be installed unchanged on the root and earlier managers of
  // `onto`. One that cannot follows the os, arch or Python, and is resolved again. Runs no client and builds nothing.
  virtual bool fits(const Package& /*package*/, const Pins& from, const Pins& onto) const {
    return from.os == onto.os && from.arch == onto.arch;
  }
  // The packages that hold these files of the image.
  virtual Strings owners(const Strings& paths, const Packages& packages, const Beneath& beneath) = 0;
  virtual std::vector<SharedFiles> shared_files(const Packages& /*packages*/, const Beneath& /*beneath*/) { return {}; }
};

}  // namespace reprobox::images

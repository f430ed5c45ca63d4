// Request to Pins to Image, over every kind of root and every package manager.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "images/build/ecosystems.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images {

class Kernels;

// What goes on top of the root; empty if the side has nothing from that manager.
const Packages& packages_of(const Pins& pins, std::string_view manager);

class Builder {
 public:
  // Does no work until it is asked.
  explicit Builder(Context context);
  ~Builder();

  Context& context();
  Manager& manager(const std::string& name);
  Beneath beneath(const std::string& manager, const Pins& pins);
  Kernels& kernels();

  // "Debian:12" becomes debian:bookworm, and tar:root.tar names its copy in the store. Unknown ones are input faults.
  std::string read_os(const std::string& os, const Locate& locate);

  // Pins hold no hosts, so a request that was not read from a manifest, as a record's, must tell the managers its
  // channels, indexes and URLs before anything is fetched. It asks for no grant and reads no file.
  void learn_sources(const Request& request);

  // Recent answers come from the store unless `fresh`. A source package that does not build is pinned all the same.
  Pins resolve(const Request& request, bool fresh = false);
  // Says how much there is to download, then gets what the store lacks.
  void fetch(const std::vector<Pins>& sides);
  // The same, but skips the files of layers that are built already, so it is quick enough for every run.
  void prepare(const std::vector<const Pins*>& sides);
  // Fetches too. A source package that does not build is a BuildFailure. Any thread may call it.
  Image build(const Pins& pins);

  // Delta ids, such as conda:libopenblas, of the packages that hold these files.
  Strings owners(const Pins& pins, const Strings& paths);
  // The files that one package overwrites of another, with both as delta ids.
  std::vector<SharedFiles> shared_files(const Pins& pins);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Debian's name for x86_64, AMD64, aarch64 and the like. Unknown ones are input faults.
std::string read_arch(const std::string& arch);

}  // namespace reprobox::images

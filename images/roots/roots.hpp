// What `os` names: Debian or Ubuntu, a tar file, an image in a file or a registry, or the host. Each becomes one layer.
#pragma once

#include <string>

#include "images/apt/apt_client.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images {

class Roots {
 public:
  explicit Roots(Context& context) : context_(context) {}

  // See Builder::read_os.
  std::string read_os(const std::string& os, const Locate& locate);

  Packages resolve(const std::string& os, const std::string& arch);
  void fetch(const Pins& pins);
  bool is_built(const Pins& pins);
  // Fetches too, if it must. Any thread may call it.
  Image build(const Pins& pins);

  OfficialImage official_images();

 private:
  std::string stored(const fs::path& path);
  void fill(const Pins& pins, const Image& image, const fs::path& layer);

  Context& context_;
};

}  // namespace reprobox::images

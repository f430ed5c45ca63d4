// The one place where an environment becomes a sandbox::Spec.
#pragma once

#include <mutex>

#include "images/build/builder.hpp"
#include "runner/formats/manifest/manifest.hpp"
#include "runner/trial/executor/trial.hpp"

namespace reprobox {

// Where a script's text lies inside the sandbox.
constexpr std::string_view script_path = "/.reprobox/script";

class SpecMaker {
 public:
  // Takes the mounts and network of `manifest`, and throws if a grant that they need is missing.
  SpecMaker(images::Builder& builder, const Manifest& manifest);

  // Builds what the store lacks: packages, then files and setup. A setup that fails is an environment fault. Any
  // thread may call it.
  sandbox::Spec make(const Trial& trial);

 private:
  images::Image image_of(const std::shared_ptr<const images::Pins>& pins);
  fs::path prepared_layer(const images::Image& image, const Environment& environment);
  void prepare(const images::Image& image, const Environment& environment, const fs::path& layer);
  const std::string& mounted_state();

  images::Builder& builder_;
  std::vector<sandbox::Mount> mounts_;
  Network network_;

  std::mutex mutex_;
  std::shared_ptr<const images::Pins> last_pins_;
  images::Image last_image_;
  std::optional<std::string> mounted_state_;
};

// Throws if the manifest's mounts or network lack a grant. Cheap, so that it can come before any download.
void require_grants(const Manifest& manifest, const images::Grants& grants);

// The trial on this machine's own files, in `folder`, with no sandbox. Only its variables and command apply.
sandbox::Spec unconfined_spec(const Trial& trial, const fs::path& folder);

}  // namespace reprobox

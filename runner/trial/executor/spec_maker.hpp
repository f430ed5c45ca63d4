// The one place where an environment becomes a sandbox::Spec.
#pragma once

#include <mutex>

#include "images/build/builder.hpp"
#include "runner/model/manifest.hpp"
#include "runner/trial/executor/executor.hpp"
#include "runner/trial/executor/file_layers.hpp"
#include "runner/trial/executor/project_maker.hpp"

namespace reprobox {

// Where a script's text lies inside the sandbox.
constexpr std::string_view script_path = "/.reprobox/script";

class SpecMaker {
 public:
  // Throws if a grant that the mounts or the network need is missing.
  SpecMaker(images::Builder& builder, const Conditions& conditions);

  // Builds what the store lacks: packages, then files and setup. Any thread may call it.
  sandbox::Spec make(const Trial& trial);

 private:
  sandbox::Spec in_sandbox(const Trial& trial);
  sandbox::Spec on_own_files(const Trial& trial);
  images::Image image_of(const std::shared_ptr<const images::Pins>& pins);
  Strings prepared_layers(images::Image image, const Trial& trial);
  fs::path prepared_layer(const images::Image& image, const Trial& trial, const Environment& environment);
  void prepare(const images::Image& image, const Environment& environment,
               const std::optional<sandbox::Machine>& machine, const fs::path& layer);
  const std::string& mounted_state();

  images::Builder& builder_;
  std::vector<sandbox::Mount> mounts_;
  Network network_;
  ProjectMaker project_;
  sandbox::Spec common_;                 // what every trial has
  std::optional<Manifest> clean_sides_;  // under `bisect --good clean`
  std::optional<Manifest> in_vm_;        // the manifest, if its trials run in a virtual machine

  FileCutter cutter_;
  std::mutex mutex_;
  std::shared_ptr<const images::Pins> last_pins_;
  images::Image last_image_;
  std::optional<std::string> mounted_state_;
};

// Throws if the manifest's mounts or network lack a grant. Cheap, so that it can come before any download.
void require_grants(const Manifest& manifest, const images::Grants& grants);

}  // namespace reprobox

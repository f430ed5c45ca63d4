// A side as a Docker build folder, for people without reprobox. Strangers' text stays text in every file.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "images/build/builder.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox::docker {

// The first line of every Dockerfile that we write, and the one folder that lies beside it.
constexpr std::string_view dockerfile_heading = "# Written by `reprobox export`. run.sh builds and runs it.";
constexpr std::string_view image_files_folder = "image-files";

struct ExportedFile {
  std::string text;
  std::string sha256;  // if the content is in the store instead
  unsigned mode = 0644;
};

struct Export {
  std::map<std::string, ExportedFile> files;  // by relative name, which holds no stranger's `..`
  std::string build_command;
  std::string run_command;
  Strings gaps;  // what Docker cannot express, a printable sentence each
};

struct Subject {
  const Manifest& manifest;
  const Side& side;
  std::optional<images::Pins> pins;  // without them, packages are asked for as the manifest does
  std::string image_name;
};

Export export_side(const Subject& subject, images::Builder& builder);

// A name that Docker takes for an image, from a manifest's.
std::string image_name_for(const std::string& name);

}  // namespace reprobox::docker

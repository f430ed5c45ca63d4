// Opens the SOURCE that a command was given: a manifest, a record or a bundle.
#pragma once

#include <string>

#include "runner/formats/manifest/reader.hpp"
#include "runner/trial/executor/resources.hpp"

namespace reprobox {

constexpr std::string_view name_of_newest_record = "last";

// `name` is a file, a folder with a manifest.yaml, a record's id, or `name_of_newest_record`.
Source open_source(Resources& resources, const std::string& name, Purpose purpose);
Source open_ignoring_lock_file(Resources& resources, const std::string& name, Purpose purpose);

// One source whose own side is `bad`'s and whose baseline is `good`'s own side, each with the packages it had.
Source paired(images::Builder& builder, Source& good, Source& bad);

// The file that `name` stands for, and NAME.lock.json for NAME.yaml.
fs::path source_file(const std::string& name);
fs::path lock_file_of(const fs::path& manifest_file);

}  // namespace reprobox

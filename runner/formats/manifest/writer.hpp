// Manifest to text.
#pragma once

#include "runner/formats/yaml/emit.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox {

// The top-level keys, in the order they are written.
Strings manifest_keys();

// The manifest in its own syntax, with the baseline as what it changes.
Json manifest_json(const Manifest& manifest);

Json expect_json(const Expect& expect);

// Any document in the manifest's syntax, as YAML.
std::string manifest_yaml(const Json& document, const yaml::Comments& comments = {});

}  // namespace reprobox

// Text to Manifest. Anything wrong is an input fault with the file, the line and a remedy.
#pragma once

#include "images/build/builder.hpp"
#include "runner/formats/yaml/node.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox {

// A command that only looks at a manifest asks for no grant, and leaves the files that would need one unread.
enum class Purpose { look, run };

// Copies the files that it names into the builder's store.
Manifest read_manifest(const fs::path& file, images::Builder& builder, Purpose purpose = Purpose::run);

// Reads what manifest_json() wrote. It opens no file, and leaves `folder` empty.
Manifest read_resolved_manifest(const Json& document, const std::string& origin);

// Lays a fragment such as {env: {TZ: UTC}} over a side, as a baseline is. It opens no file.
void lay_over(const yaml::Node& fragment, Side& side);

}  // namespace reprobox

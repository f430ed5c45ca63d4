// What a manifest's reader can reach besides the text: the files beside it, and the store to put them in.
#pragma once

#include "runner/formats/manifest/host_paths.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {

struct Neighbours {
  fs::path folder;
  images::Builder& builder;
  Purpose purpose;
  FileNames& file_names;

  fs::path locate(const fs::path& name) const { return locate_host_path(folder, name, builder.context().grants); }
  images::Locate locator() const {
    return [this](const fs::path& name) { return locate(name); };
  }
  bool leaves_unread(const fs::path& name) const {
    return purpose == Purpose::look && !builder.context().grants.has("host") && leads_outside(folder, name);
  }
};

// Runs `action`, and places the input fault that it may throw at `node`.
template <typename Action>
auto at_node(const yaml::Node& node, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.fault() != Fault::input) throw;
    node.fail(error.what(), error.remedy());
  }
}

// {default: true}, which drops the entry that a baseline would inherit.
inline bool says_default(const yaml::Node& node) {
  return node.is_map() && node.items.size() == 1 && node.find("default") != nullptr && node.items[0].as_flag();
}

}  // namespace reprobox

// The keys of `limits` and `system`. A new one is a row in this table and a member of sandbox::Spec.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runner/formats/yaml/node.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

struct Setting {
  std::string id;  // limit:stack
  // Checks a manifest's value and gives its one spelling.
  std::function<Json(const yaml::Node&)> read;
  std::function<void(const Json&, sandbox::Spec&)> apply;
  Json default_value;
};

const std::vector<Setting>& settings();
const Setting* find_setting(const std::string& id);

}  // namespace reprobox

#include <numeric>

#include "runner/secrets/finders.hpp"
#include "runner/secrets/rules.hpp"

namespace reprobox::secrets {
namespace {

std::vector<int> shapes_that_may_occur(std::string_view text) {
  std::vector<int> indices;
  RE2::Set::ErrorInfo error{};
  if (rules().all_shapes->Match({text.data(), text.size()}, &indices, &error) || error.kind == RE2::Set::kNoError)
    return indices;
  // A set gives up when it runs out of memory, and a single pattern does not.
  indices.resize(rules().shapes.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

std::vector<Replacement> find_shapes(std::string_view text) {
  static const Pattern shell_variable(R"(\$[a-z_]+)");
  std::vector<Replacement> found;
  for (const int index : shapes_that_may_occur(text)) {
    const Shape& shape = rules().shapes[index];
    for (std::size_t end = 0; const auto value = shape.pattern.find(text, end, 1);) {
      const auto begin = static_cast<std::size_t>(value->data() - text.data());
      end = begin + value->size();
      const bool is_image_tag = text.substr(end).starts_with("@sha256:");
      if (!is_image_tag && !rules().values.placeholders.matches(*value) && !shell_variable.matches(*value))
        found.push_back({begin, end, {shape.label}});
    }
  }
  return found;
}

}  // namespace reprobox::secrets

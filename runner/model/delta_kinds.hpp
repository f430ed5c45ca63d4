// The one table of the kinds of delta. Reading and writing manifests, diffing, priors, wording and the making of a
// sandbox::Spec all go by it, so a new kind is a value of DeltaKind with its row, and a file that lists its settings.
#pragma once

#include <string_view>
#include <vector>

#include "runner/model/delta_id.hpp"
#include "runner/model/settings.hpp"

namespace reprobox {

enum class KindShape {
  single,    // one delta, whose id has no name: cpu
  named,     // a map in the manifest: env:PATH
  packages,  // a package manager's: pip:numpy
};

// Patterns in which {0} is the name in the id, and {1} a value.
struct KindWords {
  std::string_view subject;
  std::string_view nothing;  // what null means
  std::string_view noun;     // for counting
  std::string_view set;      // what to type or write to give it a value
  std::string_view unset;
};

struct KindRow {
  DeltaKind kind;
  std::string_view prefix;  // of its ids
  std::string_view key;     // in a manifest
  KindShape shape;
  double prior;  // how likely a cause it is, next to a plain variable
  KindWords words;
  // Null for a kind whose values are more than a word. Those have a reader of their own.
  const std::vector<Setting>& (*settings)() = nullptr;
  // Whether a manifest without a baseline has it on its good side too.
  bool is_on_default_side = false;
};

const std::vector<KindRow>& delta_kinds();
const KindRow& row_of(DeltaKind kind);
// Null unless the id is one of its kind's settings.
const Setting* find_setting(const DeltaId& id);

}  // namespace reprobox

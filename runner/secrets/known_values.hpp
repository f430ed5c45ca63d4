// Values that are known to be secret, sought wherever else they turn up.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runner/secrets/replacement.hpp"

namespace reprobox::secrets {

class KnownValues {
 public:
  KnownValues() = default;
  KnownValues(KnownValues&&) = default;  // anchors point into the map, so there is no copy
  KnownValues& operator=(KnownValues&&) = default;

  // Also as it is escaped for JSON, Python, a shell or a URL, in Base64, and line by line.
  void add(const std::string& value, const Label& label);
  std::size_t size() const { return labels_.size(); }

  // A short value counts only as a whole word. Of a long one, so does a start or an end whose rest was cut off.
  // One pass over the text, however many values there are.
  std::vector<Replacement> find(std::string_view text) const;

 private:
  // The first bytes of a spelling, or the last ones.
  struct Anchor {
    const std::pair<const std::string, Label>* spelling;
    bool is_end;
  };

  void add_anchor(std::string_view bytes, Anchor anchor);
  void find_start_before(std::string_view text, std::size_t dots, std::vector<Replacement>& found) const;

  std::map<std::string, Label> labels_;  // by spelling
  std::multimap<std::string_view, Anchor> anchors_;
  std::set<std::size_t> anchor_sizes_;
  std::vector<char> may_start_;  // by a hash of four bytes
};

// Where `value` follows its variable's name, as in the output of `env` or in JSON.
std::vector<Replacement> find_after_name(std::string_view text, const std::string& name, std::string_view value);

}  // namespace reprobox::secrets

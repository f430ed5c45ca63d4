// What micromamba logged. Its exit status says little, so this is what tells one fault from another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/json.hpp"

namespace reprobox::images::conda {

class ClientLog {
 public:
  // Newer releases put the log into their JSON answer, and older ones on stderr.
  ClientLog(const Json& answer, const std::string& err);

  // The first serious entry, without its advice on micromamba's own commands.
  std::optional<std::string> first_error() const;
  // Every release logs a failed transfer in the same words, and never a platform that the channel merely lacks.
  bool has_retry() const;

 private:
  struct Entry {
    std::string level;
    std::string message;
  };

  std::vector<Entry> entries_;
};

}  // namespace reprobox::images::conda

#include "images/conda/client_log.hpp"

#include <algorithm>

#include "sandbox/base/text.hpp"

namespace reprobox::images::conda {

ClientLog::ClientLog(const Json& answer, const std::string& err) {
  // On stderr an entry starts "LEVEL libmamba ", and its further lines are indented.
  constexpr std::string_view source = " libmamba ";
  for (const std::string& line : split_lines(err)) {
    if (const std::size_t at = line.find(source); at != std::string::npos && !line.starts_with(' ')) {
      entries_.push_back({trim(line.substr(0, at)), line.substr(at + source.size())});
    } else if (!entries_.empty()) {
      entries_.back().message += '\n' + line;
    }
  }
  if (!answer.contains("log_history")) return;
  for (const Json& entry : answer["log_history"])
    entries_.push_back({entry.value("level", ""), entry.value("message", "")});
}

std::optional<std::string> ClientLog::first_error() const {
  for (const auto& [level, message] : entries_) {
    if (level != "error" && level != "critical") continue;
    if (message.starts_with("Could not set lock")) continue;  // logged as an error, but it only waits its turn
    return trim(message.substr(0, message.find("If you ")));
  }
  return std::nullopt;
}

bool ClientLog::has_retry() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.message.starts_with("Retrying in "); });
}

}  // namespace reprobox::images::conda

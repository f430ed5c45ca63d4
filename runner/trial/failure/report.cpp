#include "runner/trial/failure/report.hpp"

#include "runner/trial/failure/pattern.hpp"

namespace reprobox::failures {

std::string Report::text() const { return type.empty() || message.empty() ? type + message : type + ": " + message; }

void Report::add_frame(const std::string& file, const std::string& position, const std::string& code) {
  static const Pattern runtime(
      R"(^(?:node:|internal/|<frozen |<internal:|/rustc/|library/)|/src/(?:runtime|testing)/)");
  static const Pattern installed(
      R"((?:site|dist)-packages/|node_modules/|/gems/|/\.cargo/|/pkg/mod/|/lib/(?:python|pypy|ruby|perl)|)"
      R"(^/usr/(?:local/)?(?:lib|share|bin|include|go)|/(?:\.?venv|conda|envs/[^/]+)/bin/|\.pyx$)");
  if (!site.file.empty() || runtime(file)) return;
  if (place.empty()) place = file + ":" + position.substr(0, position.find(':'));
  if (!installed(file)) site = {file.substr(file.rfind('/') + 1), position, trim(code)};
}

void Report::set_text(const std::string& words) {
  static const Pattern typed(
      R"((?s)^((?:[\w$]+(?:\.|::))*\w*(?:Error|Exception|Warning|Failed|Failure|Exit|Interrupt))(?: \[\w+\])?(?::\s*(.*))?$)");
  if (typed(words, &type, &message)) return;
  message = words;
}

}  // namespace reprobox::failures

#include "runner/trial/failure/lines.hpp"

#include "runner/trial/failure/pattern.hpp"

namespace reprobox::failures {
namespace {

void keep_visible(std::string& line) {
  const auto is_control = [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7f; };
  if (std::ranges::any_of(line, is_control)) {
    static const Pattern escape(R"(\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][A-Z0-9]))");
    escape.replace(line, "");
    line.erase(line.find_last_not_of('\r') + 1);
    line.erase(0, line.rfind('\r') + 1);
    std::erase_if(line, is_control);
  }
  line.erase(line.find_last_not_of(" \t") + 1);
}

void remove_installer_margins(Strings& lines) {
  static const Pattern opening(
      R"(^ +(╰─> )?(?:\[\d+ lines of output\]|Complete output \(\d+ lines\):|\[std(?:out|err)\])$)");
  std::size_t margin = 0;
  for (std::string& line : lines) {
    const std::size_t indent = indent_of(line);
    if (std::string arrow; indent > 0 && opening(line, &arrow)) {
      margin = indent + (arrow.empty() ? 0 : 4);
      line.clear();
    } else if (line.ends_with("[end of output]")) {
      margin = 0;
      line.clear();
    } else if (indent >= margin) {
      line.erase(0, margin);
    } else if (!line.empty()) {
      margin = 0;
    }
  }
}

}  // namespace

Strings visible_lines(std::string_view text) {
  Strings lines = split_lines(text);
  for (std::string& line : lines) keep_visible(line);
  if (!lines.empty()) remove_installer_margins(lines);
  return lines;
}

std::string_view line_at(Lines lines, std::size_t index) {
  return index < lines.size() ? std::string_view(lines[index]) : "";
}

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

Lines lines_between(Lines lines, std::size_t begin, std::size_t end) {
  end = std::min(end, lines.size());
  begin = std::min(begin, end);
  return lines.subspan(begin, end - begin);
}

Strings dedented(Lines lines) {
  std::size_t margin = std::string::npos;
  for (const std::string& line : lines) {
    if (!line.empty()) margin = std::min(margin, indent_of(line));
  }
  Strings result;
  for (const std::string& line : lines) result.push_back(line.substr(std::min(margin, line.size())));
  return result;
}

Strings first_filled(Lines lines, std::size_t most) {
  Strings filled;
  for (std::size_t i = 0; i < lines.size() && filled.size() < most; ++i) {
    if (!lines[i].empty()) filled.push_back(lines[i]);
  }
  return filled;
}

std::string message_from(Lines lines) {
  Strings filled = first_filled(lines, 8);
  for (std::string& line : filled) line = trim(line);
  return join(filled, "\n");
}

}  // namespace reprobox::failures

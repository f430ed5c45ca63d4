#include "runner/trial/evidence/python_stack.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {

bool is_python_crash(const sandbox::Outcome& outcome) {
  const Strings reported{"SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL"};
  if (outcome.kind != sandbox::Kind::crash || std::ranges::count(reported, outcome.signal.value_or("")) == 0)
    return false;
  const auto is_python = [](const std::string& name) {
    return contains(name, "python") || contains(name, "pypy") || name.ends_with(".abi3.so");
  };
  const Strings words = split(outcome.process);
  return (!words.empty() && is_python(file_name(words[0]))) ||
         std::ranges::any_of(outcome.frames, is_python, &sandbox::Frame::module);
}

Strings read_python_stack(std::string_view err) {
  static const RE2 heading(R"((?:Current thread 0x[0-9a-f]+.*|Stack) \(most recent call first\):\s*)", RE2::Latin1);
  static const RE2 frame(R"re(  File "(.*)", line (\S+) in (.*?)\s*)re", RE2::Latin1);
  Strings stack;
  const std::size_t report = err.rfind("Fatal Python error: ");
  bool is_ours = false;
  for (const std::string& line : report == std::string_view::npos ? Strings() : split_lines(err.substr(report))) {
    std::string file;
    std::string number;
    std::string function;
    if (!line.starts_with("  ")) {
      is_ours = stack.empty() && RE2::FullMatch(line, heading);
    } else if (is_ours && RE2::FullMatch(line, frame, &file, &number, &function)) {
      if (!file.starts_with("<frozen importlib")) stack.push_back(fmt::format("{} ({}:{})", function, file, number));
    }
  }
  return stack;
}

}  // namespace reprobox::evidence

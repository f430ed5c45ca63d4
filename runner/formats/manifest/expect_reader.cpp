#include "runner/formats/manifest/expect_reader.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <charconv>
#include <cmath>

#include "sandbox/spec/outcome.hpp"

namespace reprobox {

namespace {

double read_factor(const yaml::Node& node) {
  const std::string text = trim(node.as_text("slower: 1.5"));
  double factor = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), factor);
  const std::string unit = to_lower(trim(end));
  if (problem != std::errc() || (!unit.empty() && unit != "x") || !std::isfinite(factor) || factor <= 1) {
    node.fail(fmt::format("`{}` is not a factor above 1", printable_line(text, 60)),
              "Write how many times as long as the good side it takes, such as: slower: 1.5");
  }
  return factor;
}

}  // namespace

void read_expect(const yaml::Node& map, Expect& expect) {
  map.as_map("expect: {signal: SIGABRT}");
  map.allow_keys({"signal", "exit", "output", "timeout", "differs", "slower"}, "`expect`");
  if (const yaml::Node* node = map.find("signal")) {
    const std::optional<int> number = sandbox::signal_number(node->as_text("signal: SIGABRT"));
    if (!number) node->fail(fmt::format("unknown signal `{}`", node->text), "Name one such as SIGSEGV or SIGABRT.");
    expect.signal = sandbox::signal_name(*number);
  }
  if (const yaml::Node* node = map.find("exit")) {
    const std::optional<std::uint64_t> status = parse_number(node->as_text("exit: 1"));
    if (!status || *status > 255) {
      node->fail(fmt::format("`{}` is not an exit status", node->text), "Write a number from 0 to 255.");
    }
    expect.exit = static_cast<int>(*status);
  }
  if (const yaml::Node* node = map.find("output")) {
    expect.output = node->as_text("output: \"Assertion .* failed\"");
    const std::string problem = RE2(*expect.output, RE2::Quiet).error();
    if (!problem.empty()) {
      node->fail("`output` is not a valid regular expression: " + problem,
                 "The syntax is RE2's. Put a backslash before a bracket that is meant literally.");
    }
  }
  if (const yaml::Node* node = map.find("timeout")) expect.timeout = node->as_flag();
  if (const yaml::Node* node = map.find("differs")) {
    if (to_lower(node->as_text("differs: stdout")) != "stdout") {
      node->fail(fmt::format("`{}` cannot be compared", node->text), "Write it like this: differs: stdout");
    }
    expect.stdout_differs = true;
  }
  if (const yaml::Node* node = map.find("slower")) expect.slower = read_factor(*node);
  if (expect.slower && expect != Expect{.slower = expect.slower}) {
    map.fail("`slower` is about runs that pass, so it cannot go with another key of `expect`",
             "Expect one or the other.");
  }
  if (expect.timeout == true && (expect.signal || expect.exit)) {
    map.fail("a run that times out has no signal or exit status", "Expect one or the other.");
  }
}

}  // namespace reprobox

#include "runner/trial/executor/test_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sandbox/base/json.hpp"

namespace reprobox {

// pytest gets a cache in which these tests failed last time. -k or -m would replace the user's own, and so could run a
// test that was left out because it does harm.
void run_only(const Strings& tests, sandbox::Spec& spec) {
  constexpr std::string_view cache = "/tmp/.reprobox-pytest";
  Json failed = Json::object();
  for (const std::string& test : tests) failed[test] = true;
  spec.placements.push_back(
      {sandbox::Placement::Kind::text, fmt::format("{}/v/cache/lastfailed", cache), json_text(failed), 0644});

  constexpr std::string_view start = "PYTEST_ADDOPTS=";
  const auto own = std::ranges::find_if(spec.variables, [&](const auto& text) { return text.starts_with(start); });
  std::string& options = own == spec.variables.end() ? spec.variables.emplace_back(start) : *own;
  options += fmt::format(" --last-failed -o cache_dir={}", cache);
}

}  // namespace reprobox

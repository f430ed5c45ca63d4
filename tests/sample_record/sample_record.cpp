#include "tests/sample_record/sample_record.hpp"

#include <fmt/core.h>

#include "runner/formats/manifest/reader.hpp"

namespace reprobox::tests {

Manifest manifest_from(Json keys) {
  keys.emplace("os", "debian:bookworm");
  keys.emplace("arch", "amd64");
  if (!keys.contains("command")) keys.emplace("script", "true");
  return read_resolved_manifest(keys, "a test's manifest");
}

Record searched_record(std::size_t count) {
  Json variables = Json::object();
  Bisection search{.status = Status::found,
                   .fix = {"env:V1"},
                   .fix_values = {{"env:V1", nullptr}},
                   .bad_side = {2, 2},
                   .good_side = {2, 0}};
  for (std::size_t number = 1; number <= count; ++number) {
    variables[fmt::format("V{}", number)] = fmt::format("value-{}", number);
    search.deltas.push_back({variable_id(fmt::format("V{}", number)), nullptr, fmt::format("value-{}", number)});
  }
  search.causes = {{search.deltas[0]}};
  search.mechanism = {"it also loads libodd.so.1"};
  search.log.push_back({{}, std::string(count, '0'), Verdict::pass, "pass"});
  for (std::size_t applied = count; applied > 0; applied /= 2) {
    search.log.push_back({{}, std::string(applied, '1') + std::string(count - applied, '0'), Verdict::fail, "SIGABRT"});
  }
  return {.id = "0123456789ab",
          .created = "2026-01-31T12:00:00Z",
          .version = "0.1.0",
          .command = "run",
          .manifest = manifest_from({{"name", "sample"}, {"env", variables}}),
          .host = {"6.1.0", "amd64", "Sample CPU", "sse2", 2},
          .outcome = sandbox::Outcome{.kind = sandbox::Kind::crash,
                                      .signal = "SIGABRT",
                                      .err = "about to abort\n",
                                      .frames = {{"abort", "libc.so.6"},
                                                 {"walk", "plugin.so", "/work/plugin.so", "plugin.cpp", 6}}},
          .bisect = search};
}

std::string hostile_text() {
  return "\n```\n````\n~~~\n# EVIL a|b \\| `x` <script>EVIL()</script></pre></details></title> <img src=x> @EVIL "
         "[EVIL](http://example.invalid) "
         "www.example.invalid **EVIL** $(touch EVIL) '\"${HOME} <<EOF \x1b[31m\r\\\nRUN EVIL\\";
}

}  // namespace reprobox::tests

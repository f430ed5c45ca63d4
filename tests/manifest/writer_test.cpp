#include "runner/formats/manifest/writer.hpp"

#include <random>

#include "reading.hpp"

namespace reprobox::tests {
namespace {

std::string awkward_text(std::mt19937& random) {
  static const Strings pieces{"a",   " ",  "\n", "\t", "#", ": ", "'",    "\"", "\\", "null", "~",
                              "022", "- ", "é",  "{",  "*", "!",  "\x1b", "\r", "%",  "|"};
  std::string text;
  for (std::size_t count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

Side random_side(std::mt19937& random) {
  Side side{{random() % 2 == 0 ? "debian:bookworm" : "debian:trixie", "amd64"}};
  const auto maybe = [&](const std::string& id, const Json& value) {
    if (random() % 2 == 0) side.environment[DeltaId(id)] = value;
  };
  side.environment["script"] =
      random() % 2 == 0 ? Json("x" + awkward_text(random) + "\n") : Json({"x", awkward_text(random)});
  maybe("env:A", awkward_text(random));
  maybe("env:B" + awkward_text(random), nullptr);
  maybe("setup", awkward_text(random));
  maybe("cpu", "Nehalem");
  maybe("limit:cpus", 1 + random() % 3);
  maybe("system:aslr", false);
  maybe("syscall:clone3", "EPERM");
  maybe("file:/d", {{"folder", true}, {"mode", random() % 2 == 0 ? "700" : "755"}});
  maybe("file:/d/text", {{"text", awkward_text(random)}, {"mode", "600"}});
  maybe("file:/d/gone", nullptr);
  if (random() % 2 == 0) side.request.specs["apt"] = {"jq"};
  return side;
}

TEST_F(Reading, WhatIsWrittenReadsBackTheSame) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    Manifest manifest{.name = awkward_text(random), .own = random_side(random), .baseline = random_side(random)};
    const Json document = manifest_json(manifest);
    ASSERT_EQ(read_resolved_manifest(document, "record"), manifest) << document;
    const std::string text = manifest_yaml(document, {{"", "heading\nof two lines"}, {"/packages/apt/0", "a\nremark"}});
    manifest.folder = folder();
    ASSERT_EQ(read(text), manifest) << text;
  }
}

}  // namespace
}  // namespace reprobox::tests

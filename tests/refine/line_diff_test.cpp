#include "runner/diagnose/refine/line_diff.hpp"

#include <random>

#include "images/client/client.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

// Few distinct lines, so that the texts share many, with both line ends and at times none at the end.
std::string random_text(std::mt19937& random) {
  const Strings lines{"a\n", "b\n", "c = 1\n", "c = 2\n", "\n", "a\r\n", "}\n"};
  std::string text;
  for (std::size_t count = random() % 25; count > 0; --count) text += lines[random() % lines.size()];
  return random() % 4 == 0 ? text + "end" : text;
}

TEST(LineDiffs, NoEditGivesTheOldTextAndEveryEditTheNew) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string old_text = random_text(random);
    const std::string new_text = random_text(random);
    for (const LineDiff::Grain grain : {LineDiff::Grain::hunks, LineDiff::Grain::lines}) {
      const LineDiff diff(old_text, new_text, grain);
      EXPECT_EQ(diff.text(search::Mix(diff.edits().size(), false)), old_text);
      EXPECT_EQ(diff.text(search::Mix(diff.edits().size(), true)), new_text);
    }
  }
}

TEST(LineDiffs, PatchTurnsTheOldTextIntoTheOneThatWasTried) {
  if (!have_program("patch")) GTEST_SKIP() << "needs patch";
  std::mt19937 random(2);
  const TemporaryFolder folder;
  for (int round = 0; round < 60; ++round) {
    const std::string old_text = random_text(random);
    const LineDiff diff(old_text, random_text(random), LineDiff::Grain::hunks);
    search::Mix chosen;
    for (std::size_t edit = 0; edit < diff.edits().size(); ++edit) chosen.push_back(random() % 2 == 0);
    if (chosen == search::Mix(chosen.size(), false)) continue;
    write_file(folder.path() / "text", old_text);
    const images::Reply reply = images::call({.command = {"patch", "--binary", "--fuzz=0", "--force", "text"},
                                              .folder = folder.path(),
                                              .input = "--- text\n+++ text\n" + diff.unified(chosen)});
    ASSERT_EQ(reply.status, 0) << reply.out << reply.err << diff.unified(chosen);
    EXPECT_EQ(read_file(folder.path() / "text"), diff.text(chosen));
  }
}

TEST(LineDiffs, AChangedLineIsPairedWithTheOneThatItReplaces) {
  const LineDiff diff("host = a\nworkers = 4\n", "# note\nhost = b\ndebug = 1\nworkers = 0\n", LineDiff::Grain::lines);
  ASSERT_EQ(diff.edits().size(), 4U);
  EXPECT_EQ(diff.text({false, false, false, true}), "host = a\nworkers = 0\n");
}

TEST(LineDiffs, BinaryAndHugeTextsAreNotCompared) {
  EXPECT_TRUE(can_compare_lines("a\r\nb"));
  EXPECT_FALSE(can_compare_lines(std::string_view("a\0b", 3)));
  EXPECT_FALSE(can_compare_lines(std::string(most_compared_lines + 2, '\n')));
}

}  // namespace
}  // namespace reprobox::tests

#include "sandbox/base/text.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace reprobox {
namespace {

using namespace std::string_literals;

TEST(Text, SavedFilesBecomePlain) {
  EXPECT_EQ(plain_text("\xef\xbb\xbfx\r\ny\r"), "x\ny\n");
  EXPECT_EQ(plain_text("\xff\xfe\xe9\0\r\0\n\0"s), "é\n");
  EXPECT_EQ(plain_text("\xfe\xff\0\xe9"s), "é");
}

TEST(Text, PrintableKeepsLettersAndDisarmsTheRest) {
  EXPECT_EQ(printable("é\x1b[2J\xff\xc2\x9b\n"), "é\\x1b[2J\\xff\\u009b\n");
  EXPECT_EQ(printable_line("ééé\n", 3), "é...");
}

TEST(Text, NoBytesReachATerminalAsControls) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string bytes(random() % 20, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string line = printable_line(bytes);
    EXPECT_TRUE(std::ranges::none_of(line, [](unsigned char byte) { return byte < 0x20; })) << line;
    EXPECT_EQ(printable_line(line), line);
  }
}

TEST(Text, ShellWordsAreQuotedWhenTheyNeedIt) {
  EXPECT_EQ(shell_command({"a=/b:c", "", "it's $HOME"}), "a=/b:c '' 'it'\\''s $HOME'");
}

TEST(Text, ALongListEndsInACount) {
  EXPECT_EQ(listed_briefly({"a", "b", "c"}, 3), "a, b and c");
  EXPECT_EQ(listed_briefly({"a", "b", "c", "d"}, 3), "a, b and 2 more");
}

TEST(Text, NearestWordIsCloseOrNothing) {
  EXPECT_EQ(nearest_word("Pakages", {"script", "packages"}), "packages");
  EXPECT_EQ(nearest_word("colour", {"script", "packages"}), std::nullopt);
}

TEST(Text, LoginsLeaveEveryUrl) {
  EXPECT_EQ(without_logins("see https://ann:p@ss@a.invalid/x@1 and ftp://bob@b.invalid, or me@c.invalid"),
            "see https://a.invalid/x@1 and ftp://b.invalid, or me@c.invalid");
}

}  // namespace
}  // namespace reprobox

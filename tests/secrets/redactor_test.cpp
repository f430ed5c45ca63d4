#include "runner/secrets/redactor.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace reprobox {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* long_token = "tok_4f9aQ81xLm20ZpWv77cRb3Ke";

std::string redact_alone(const std::string& text) {
  Redactor redactor;
  redactor.learn_text(text);
  return redactor.text(text);
}

TEST(Redactor, HidesAValueWhereverItAppears) {
  Redactor redactor;
  redactor.learn_variable("API_TOKEN", long_token);
  EXPECT_EQ(redactor.variable("API_TOKEN", long_token), "<redacted>");
  EXPECT_EQ(redactor.variable("HEADER", fmt::format("Bearer {}", long_token)), "Bearer <redacted>");
  EXPECT_EQ(redactor.text(fmt::format("x{0}y {0}", long_token)), "x<redacted>y <redacted>");
  EXPECT_THAT(redactor.hidden(), ElementsAre("API_TOKEN"));
  EXPECT_THAT(redactor.notice(), HasSubstr("--keep-secret"));
}

TEST(Redactor, HidesWhatIsLeftOfACutToken) {
  Redactor redactor;
  redactor.learn_variable("API_TOKEN", long_token);
  EXPECT_EQ(redactor.text("got tok_4f9aQ81xLm20..."), "got <redacted>...");
  EXPECT_EQ(redactor.text("got tok_4f... and tok_4f"), "got <redacted>... and tok_4f");
  EXPECT_EQ(redactor.text("\nLm20ZpWv77cRb3Ke end"), "\n<redacted> end");
}

TEST(Redactor, HidesEscapedAndPartialSpellings) {
  Redactor redactor;
  redactor.learn_variable("DB_PASSWORD", "p@ss \"w0rd\"");
  redactor.learn_variable("SSH_KEY", "-----BEGIN KEY-----\nAAAAB3NzaC1yc2EAAAAD\nBBBBB3NzaC1yc2EAAAAE\n");
  EXPECT_EQ(redactor.text(R"(p%40ss%20%22w0rd%22 p@ss \"w0rd\")"), "<redacted> <redacted>");
  EXPECT_EQ(redactor.text("line: BBBBB3NzaC1yc2EAAAAE"), "line: <redacted>");
}

TEST(Redactor, LeavesAWordThatMerelyEqualsAWeakPassword) {
  Redactor redactor;
  redactor.learn_variable("DB_PASSWORD", "test");
  redactor.learn_variable("PIN_SECRET", "cats");
  EXPECT_EQ(redactor.variable("DB_PASSWORD", "test"), "<redacted>");
  EXPECT_EQ(redactor.text("test -f cats && login --password test", Syntax::shell),
            "test -f cats && login --password '<redacted>'");
  EXPECT_EQ(redactor.text("1 test failed: cats bobcats", Syntax::output), "1 test failed: <redacted> bobcats");
}

TEST(Redactor, ReadsACommandsWordsTogether) {
  EXPECT_THAT(Redactor().command({"test", "--password", "test", "--token=abc123x", "-v", "sh", "-c", "A_PASS=xyz ./a"}),
              ElementsAre("test", "--password", "<redacted>", "--token=<redacted>", "-v", "sh", "-c",
                          "A_PASS='<redacted>' ./a"));
  EXPECT_THAT(Redactor().command({"login", "--password", "two words", "--secret=three more words", "file"}),
              ElementsAre("login", "--password", "<redacted>", "--secret=<redacted>", "file"));
}

TEST(Redactor, SeeksAWithheldValueInOutputAndElsewhereOnlyIfItLooksRandom) {
  Redactor redactor;
  redactor.learn_withheld_variable("PROJECT", "blue-whale");
  redactor.learn_withheld_variable("ANYTHING", "madeUp77");
  redactor.learn_withheld_variable("BRIEF", "ab");
  redactor.learn_withheld_variable("JAVA_HOME", "/usr/lib/jvm");
  const std::string text = "blue-whale madeUp77 BRIEF=ab ab /usr/lib/jvm";
  EXPECT_EQ(redactor.text(text, Syntax::output), "<redacted> <redacted> BRIEF=<redacted> ab /usr/lib/jvm");
  EXPECT_EQ(redactor.text(text), "blue-whale <redacted> BRIEF=ab ab /usr/lib/jvm");
}

TEST(Redactor, KeepsWhatItIsToldTo) {
  Redactor redactor({"api_token", "INDEX", "Misspelt"});
  redactor.learn_variable("API_TOKEN", long_token);
  redactor.learn_variable("INDEX", "https://ann:hunter22@example.invalid/");
  const std::string text = fmt::format("API_TOKEN={} https://ann:hunter22@example.invalid/", long_token);
  redactor.learn_text(text);
  EXPECT_EQ(redactor.text(text), text);
  EXPECT_EQ(redactor.variable("API_TOKEN", long_token), long_token);
  EXPECT_THAT(redactor.notice(), IsEmpty());
  EXPECT_THAT(redactor.kept_in_vain(), ElementsAre("Misspelt"));
}

TEST(Redactor, HidesPasswordsInUrls) {
  EXPECT_EQ(redact_alone("https://ann:hunter22@example.invalid/a, hunter22"),
            "https://ann:<redacted>@example.invalid/a, <redacted>");
  EXPECT_EQ(redact_alone("redis://:p@s:s@db:1"), "redis://:<redacted>@db:1");
  EXPECT_EQ(redact_alone("s3://id:ab/cd+ef@bucket"), "s3://id:<redacted>@bucket");
  EXPECT_EQ(redact_alone(fmt::format("git+https://{}@example.invalid/x@v1", long_token)),
            "git+https://<redacted>@example.invalid/x@v1");
  EXPECT_EQ(redact_alone("https://example.invalid/t/an-1234abcd-5678-90ef/c"),
            "https://example.invalid/t/<redacted>/c");
  EXPECT_EQ(redact_alone("http://h/?a=1&access_token=abcdef&b=2"), "http://h/?a=1&access_token=<redacted>&b=2");
  EXPECT_EQ(redact_alone("psql postgres://postgres:postgres@db"), "psql postgres://postgres:<redacted>@db");
}

TEST(Redactor, LeavesUrlsThatHoldNoPassword) {
  for (const char* url :
       {"https://example.invalid:8080/x@v1", "ssh://git@example.invalid:22/x", "https://ann:${PASS}@h/",
        "docker://example.invalid/a:1@sha256:00", "docker://debian:bookworm@sha256:00ff", "http://[::1]:80/"}) {
    EXPECT_EQ(redact_alone(url), url);
  }
}

TEST(Redactor, LearnsFromAssignmentsButNotFromSourceCode) {
  EXPECT_EQ(redact_alone("export api_key='abc 123x'; A=1 MY_TOKEN=zyxwv987 ./a zyxwv987"),
            "export api_key='<redacted>'; A=1 MY_TOKEN=<redacted> ./a <redacted>");
  for (const char* code :
       {"sorted(x, sort_key=length)", "TOKEN_RE=re.compile(x)", "MY_TOKEN=$(cat f)", "MY_TOKEN=\"$OTHER\""}) {
    EXPECT_EQ(redact_alone(code), code);
  }
}

TEST(Redactor, GivesEachHomeOneStandIn) {
  const std::string text = "/home/alice/a:/home/alice2 -L/home/alice /opt/home/x /root/b";
  Redactor redactor;
  redactor.machine().add_home("/root");
  redactor.machine().add_homes_in(text);
  EXPECT_EQ(redactor.text(text), "/home/user/a:/home/user2 -L/home/user /opt/home/x /root/b");
  EXPECT_THAT(redactor.hidden(), ElementsAre("a home path"));
}

TEST(Redactor, HidesHostNamesButNotTheWordsTheySpell) {
  Redactor redactor;
  for (const char* name : {"gpu-07.lab.invalid", "build", "reprobox"}) redactor.machine().add_host(name);
  EXPECT_EQ(redactor.text("gpu-07.lab.invalid gpu-07 gpu-071 reprobox"), "hidden-host hidden-host gpu-071 reprobox");
  EXPECT_EQ(redactor.text("cd build"), "cd build");
  EXPECT_THAT(redactor.text("ann@build build:0"), Not(HasSubstr("build")));
}

TEST(Redactor, RewritesADocument) {
  Redactor redactor;
  redactor.machine().add_home("/home/alice");
  const Json document{{"env", {{"A_TOKEN", "abc"}, {"B_TOKEN", nullptr}}},
                      {"files", {{"/home/alice/x", {1, "/home/alice"}}}}};
  const Json expected{{"env", {{"A_TOKEN", "<redacted>"}, {"B_TOKEN", nullptr}}},
                      {"files", {{"/home/user/x", {1, "/home/user"}}}}};
  EXPECT_EQ(redactor.json(document), expected);
}

TEST(Redactor, NoOverlapOfSecretsSurvives) {
  std::mt19937 random(1);
  const auto letters = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += "xyz"[random() % 3];
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    const Strings secrets{letters(8 + random() % 30), letters(8 + random() % 30)};
    Redactor redactor;
    for (const std::string& secret : secrets) redactor.learn_variable("A_TOKEN", secret);
    const std::string result = redactor.text(letters(9) + secrets[0] + secrets[1] + letters(200) + secrets[0]);
    for (const std::string& secret : secrets) EXPECT_THAT(result, Not(HasSubstr(secret)));
    EXPECT_EQ(redactor.text(result), result);
  }
}

TEST(Redactor, HidesAPlainValueAfterItsName) {
  Redactor redactor;
  redactor.learn_variable("DB_PASSWORD", "1234");
  EXPECT_EQ(redactor.text("DB_PASSWORD=1234\n{'DB_PASSWORD': '1234'} port 1234 DB_PASSWORD"),
            "DB_PASSWORD=<redacted>\n{'DB_PASSWORD': '<redacted>'} port 1234 DB_PASSWORD");
}

TEST(Redactor, HidesAShortPasswordThatIsJoinedToAnOption) {
  Redactor redactor;
  redactor.learn_variable("MYSQL_PWD", "hunter2");
  EXPECT_EQ(redactor.text("+ mysql -phunter2"), "+ mysql -p<redacted>");
}

TEST(Redactor, HidesBase64AtEveryOffset) {
  Redactor redactor;
  redactor.learn_variable("API_TOKEN", "open-sesame");
  EXPECT_EQ(redactor.text("b3Blbi1zZXNhbWU="), "<redacted>U=");
  EXPECT_EQ(redactor.text("Basic YW5uOm9wZW4tc2VzYW1l"), "Basic YW5uOm<redacted>");
  EXPECT_EQ(redactor.text("Basic YTpvcGVuLXNlc2FtZQ=="), "Basic YTp<redacted>Q==");
}

}  // namespace
}  // namespace reprobox

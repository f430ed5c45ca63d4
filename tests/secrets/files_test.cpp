#include <random>

#include "runner/secrets/file_redaction.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

using namespace std::string_literals;

std::string redacted_file(Redactor& redactor, const std::string& path, const std::string& content) {
  const FileContent file = FileContent::in_memory(path, content);
  learn_file(redactor, file);
  std::string result;
  redact_file(redactor, file, [&](std::string_view piece) { result += piece; });
  EXPECT_EQ(needs_redaction(redactor, file), result != content);
  return result;
}

bool is_private_file(const std::string& path, const std::string& content) {
  Redactor redactor;
  return learn_file(redactor, FileContent::in_memory(path, content)) == FileKind::confidential;
}

const std::string key_heading = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n"s;

TEST(PrivateFiles, AreKnownByWholeNamesInAnyCase) {
  for (const char* path : {"/home/a/.Xauthority", "/app/.env.local", "/app/prod.env", "/x/id_ed25519", "/etc/shadow",
                           "/x/tls.key", "/root/.aws/config", "/a/.docker/config.json", "/run/secrets/db", ".netrc"}) {
    EXPECT_TRUE(has_private_name(path)) << path;
  }
  for (const char* path : {"/app/.environment", "/app/keys.c", "/app/secrets/vault.py", "/app/credentials/index.js",
                           "/app/.env/lib/x.py", "/app/.env.example", "/app/price_history", "/a/.docker/Dockerfile"}) {
    EXPECT_FALSE(has_private_name(path)) << path;
  }
}

TEST(PrivateFiles, AreKnownByTheirContent) {
  EXPECT_TRUE(is_private_file("deploy", key_heading + "abcd\n"));
  EXPECT_TRUE(is_private_file("a.json", R"({"type": "service_account"})"));
  EXPECT_TRUE(is_private_file("a.der", "\x30\x82\x04\xbd\x02\x01\x00\x30\x0d\x06\x09"s));
  EXPECT_FALSE(is_private_file("a.pem", "-----BEGIN CERTIFICATE-----\nabcd\n"));
  EXPECT_FALSE(is_private_file("a.py", "HEADING = '" + key_heading));
}

TEST(PrivateFiles, AreHiddenInOutput) {
  Redactor redactor;
  learn_file(redactor, FileContent::in_memory(".pgpass", "db:5432:shop:ann:letme1n\n"));
  EXPECT_EQ(redactor.text("db:5432:shop:ann:letme1n, so letme1n", Syntax::output), "<redacted>, so <redacted>");
}

TEST(PrivateFiles, CanBeKept) {
  Redactor redactor({"app/.env"});
  EXPECT_EQ(learn_file(redactor, FileContent::in_memory("/work/app/.env", "")), FileKind::ordinary);
  EXPECT_EQ(learn_file(redactor, FileContent::in_memory("/work/myapp/.env", "")), FileKind::confidential);
  EXPECT_EQ(redacted_file(redactor, "/work/app/.env", "A_TOKEN=abc"), "A_TOKEN=abc");
}

TEST(RedactedFiles, KeepTheirLengthIfBinary) {
  Redactor redactor;
  redactor.learn_variable("API_TOKEN", "made-up-0123456789");
  redactor.machine().add_home("/home/alice");
  EXPECT_EQ(redacted_file(redactor, "a", "\0/home/alice/lib\0made-up-0123456789\0password=%d"s),
            "\0/home/user//lib\0<redacted>________\0password=%d"s);
}

TEST(RedactedFiles, StayUtf16) {
  const auto wide = [](std::string_view text) {
    std::string bytes = "\xff\xfe";
    for (const char letter : text) bytes += {letter, '\0'};
    return bytes + "\xac\x20";
  };
  Redactor redactor;
  EXPECT_EQ(redacted_file(redactor, "a.ini", wide("password = abc\r\n")), wide("password = <redacted>\r\n"));
}

TEST(RedactedFiles, LoseEverySecretWhereverAWindowEnds) {
  for (const char separator : {'\n', ' ', '\0'}) {
    std::mt19937 random(1);
    Redactor redactor;
    const std::string secret = "made-up-" + std::string(600, 'q') + "1";
    redactor.learn_variable("API_TOKEN", secret);
    const std::string marker = separator == '\0' ? "<redacted>" + std::string(secret.size() - 10, '_') : "<redacted>";
    std::string content;
    std::string expected;
    while (content.size() < 2 * mebibyte) {
      const std::string gap = std::string(random() % 50, '.') + separator;
      content += gap + secret;
      expected += gap + marker;
    }
    EXPECT_TRUE(redacted_file(redactor, "data", content) == expected) << int{separator};
  }
}

}  // namespace
}  // namespace reprobox

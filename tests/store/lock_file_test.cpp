// Lock files, which come from strangers.
#include "images/build/lock_file.hpp"

#include "sandbox/base/sha256.hpp"
#include "tests/support/support.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

class LockFile : public testing::Test {
 protected:
  Lock read(const std::string& text, const Request& asked) {
    write_file(folder.path() / "a.lock.json", text);
    return read_lock_file(folder.path() / "a.lock.json", asked, request);
  }
  std::string refusal(const std::string& text, const Request& asked) {
    const Error error = tests::error_of([&] { read(text, asked); });
    EXPECT_EQ(error.fault(), Fault::input);
    return error.what();
  }

  TemporaryFolder folder;
  Request request{.os = "debian:bookworm",
                  .arch = "amd64",
                  .specs = {{"apt", {"jq", "g++"}}, {"pip", {"--index-url https://me:secret@example.invalid"}}}};
  Package jq{.name = "jq", .version = "1:1.6-2+b1", .sha256 = sha256("jq"), .file = "pool/main/j/jq.deb", .size = 5};
  Lock lock{.own = {.os = "debian:bookworm", .arch = "amd64", .packages = {{"apt", {jq}}}}};
  std::string written = lock_file_text(lock, request, request);
};

TEST_F(LockFile, ReadsBackHoweverItWasSaved) {
  EXPECT_EQ(read("\xef\xbb\xbf" + replace_all(written, "\n", "\r\n"), request).own, lock.own);
  EXPECT_FALSE(contains(written, "secret") || contains(written, "example.invalid"));
}

TEST_F(LockFile, FormatOneStillOpens) {
  EXPECT_EQ(read_lock_file(tests::source_folder() / "tests/fixtures/format1/sample.lock.json", request, request).own,
            lock.own);
}

TEST_F(LockFile, IsStaleOnlyIfTheRequestChanged) {
  Request other = request;
  other.specs["apt"] = {"g++", "jq"};
  other.specs["conda"] = {};
  EXPECT_EQ(read(written, other).own, lock.own);
  other.specs.erase("pip");
  other.as_of = "2024-01-01";
  EXPECT_THAT(refusal(written, other), HasSubstr("stale: `as_of` and `pip` changed"));
}

TEST_F(LockFile, OneFromWhenCondaForgeWasLeftOutOfTheRequestIsNotStale) {
  Request asked = request;
  asked.specs["conda"] = {"flask"};
  const std::string earlier = lock_file_text(lock, asked, request);
  asked.specs["conda"] = {"--channel conda-forge", "--channel nodefaults", "flask"};
  EXPECT_EQ(read(earlier, asked).own, lock.own);
  EXPECT_EQ(read(lock_file_text(lock, asked, request), asked).own, lock.own);
  asked.specs["conda"] = {"--channel conda-forge", "--channel bioconda", "flask"};
  EXPECT_THAT(refusal(earlier, asked), HasSubstr("stale: `conda`"));
}

TEST_F(LockFile, CannotSwapTheRoot) {
  EXPECT_THAT(refusal(replace_all(written, "debian:bookworm", "host"), request), HasSubstr("`os`"));
}

TEST_F(LockFile, RefusesNewerFormatsAndOtherShapes) {
  EXPECT_THAT(refusal(replace_all(written, "\"format\": 1", "\"format\": 2"), request), HasSubstr("newer"));
  for (const char* text : {"", "[]", "{}", R"({"format": 1})", R"({"format": 1, "own": {"root": 3}})"}) {
    EXPECT_THAT(refusal(text, request), HasSubstr("a.lock.json")) << text;
  }
}

TEST_F(LockFile, RefusesWhatCouldActAsAnOptionOrLeaveItsFolder) {
  const std::vector<std::pair<std::string Package::*, std::string>> changes{
      {&Package::name, "-oDebug=1"},        {&Package::name, "../jq"},
      {&Package::version, "1\nDepends: x"}, {&Package::sha256, "../../leases"},
      {&Package::file, "/etc/passwd"},      {&Package::file, "pool/../../x"},
      {&Package::file, "pool/%2E%2e/x"},    {&Package::file, "http://example.invalid/x"}};
  for (const auto& [member, value] : changes) {
    Package bad = jq;
    bad.*member = value;
    Package built_with_bad = jq;
    built_with_bad.details["build_with"] = Packages{bad};
    for (const Package& package : {bad, built_with_bad}) {
      lock.own.packages["apt"] = {package};
      EXPECT_THAT(refusal(lock_file_text(lock, request, request), request), HasSubstr("invalid")) << value;
    }
  }
}

TEST_F(LockFile, NamesEveryFileThatASideNeeds) {
  lock.own.packages["apt"][0].details["build_with"] = Packages{{.name = "tool", .sha256 = sha256("tool")}};
  EXPECT_THAT(package_files(lock.own), testing::UnorderedElementsAre(sha256("jq"), sha256("tool")));
  request.os = "tar:store:" + sha256("root") + "/root.tar";
  request.specs["pip"] = {"x[a] @ store:" + sha256("wheel") + "/x.whl ; os_name == 'posix'"};
  EXPECT_THAT(local_files(request), testing::UnorderedElementsAre(sha256("root"), sha256("wheel")));
}

}  // namespace
}  // namespace reprobox::images

#include "images/conda/spec_reader.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/support/support.hpp"

namespace reprobox::images::conda {
namespace {

using testing::ElementsAre;

class CondaFiles : public testing::Test {
 protected:
  Request read(const std::string& name, const std::string& content) {
    write_file(folder.path() / name, content);
    Request request;
    read_spec_file(folder.path() / name, locate, store, request);
    return request;
  }

  std::string refusal(const std::string& name, const std::string& content) {
    const Error error = tests::error_of([&] { read(name, content); });
    EXPECT_EQ(error.fault(), Fault::input);
    return replace_all(error.what(), folder.path().string() + "/", "");
  }

  TemporaryFolder folder;
  Store store{folder.path() / "store"};
  Locate locate = [&](const fs::path& name) { return fs::weakly_canonical(folder.path() / name); };
};

TEST_F(CondaFiles, AnExportSendsItsPypiLinesToPip) {
  Request request =
      read("list.txt", "\xEF\xBB\xBF# platform: linux-64\r\n\r\nzlib=1.3=h0_1  # why\r\nsix=1.16.0=pypi_0\r\n");
  EXPECT_THAT(request.specs["conda"], ElementsAre("zlib=1.3=h0_1"));
  EXPECT_THAT(request.specs["pip"], ElementsAre("six==1.16.0"));
}

TEST_F(CondaFiles, ATableKeepsItsChannels) {
  Request request =
      read("list.txt", "# Name Version Build Channel\na  1  0  conda-forge\nb 2 1 bioconda\nc 3 pypi_0 pypi\n");
  EXPECT_THAT(request.specs["conda"], ElementsAre("a=1=0", "bioconda::b=2=1"));
  EXPECT_THAT(request.specs["pip"], ElementsAre("c==3"));
}

TEST_F(CondaFiles, AnExplicitFileKeepsItsHashes) {
  const std::string url = "https://example.invalid/c/noarch/a-1-0.conda#" + std::string(32, '0');
  EXPECT_THAT(read("explicit.txt", "@EXPLICIT\n" + url + "\n").specs["conda"], ElementsAre(url));
}

TEST_F(CondaFiles, AnEnvironmentHasChannelsAndAPipSection) {
  Request request =
      read("env/environment.yml",
           "name: x\nchannels: [bioconda, conda-forge]\ndependencies:\n- python=3.10\n- sel(win): pywin32\n"
           "- pip:\n  - six>=1\n  - -r more.txt\nprefix: /somewhere\n");
  EXPECT_THAT(request.specs["conda"], ElementsAre("--channel bioconda", "--channel conda-forge", "python=3.10"));
  EXPECT_THAT(request.specs["pip"], ElementsAre("six>=1", "-r ./env/more.txt"));
  EXPECT_THAT(read("e.yaml", "channels: [conda-forge, nodefaults]\ndependencies: [a]").specs["conda"],
              ElementsAre("--channel conda-forge", "--channel nodefaults", "a"));
}

TEST_F(CondaFiles, APackageFileGoesToTheStoreAndReadingAgainChangesNothing) {
  write_file(folder.path() / "a-1-0.conda", "bytes");
  Request request = read("list.txt", "-c other\n./a-1-0.conda\n");
  EXPECT_THAT(request.specs["conda"], ElementsAre("--channel other", "store:" + sha256("bytes") + "/a-1-0.conda"));
  Request again;
  read_spec_list(request.specs["conda"], locate, store, again);
  EXPECT_EQ(again, request);
}

TEST_F(CondaFiles, WhatCannotBeHonouredIsNamedWithItsLine) {
  EXPECT_EQ(refusal("a.txt", "a\n\n--root-prefix=/\n"), "a.txt:3: \"--root-prefix=/\" is not a conda spec");
  EXPECT_EQ(refusal("a.txt", "# platform: osx-arm64\na=1=0\n"), "a.txt:1: these are builds for osx-arm64");
  EXPECT_EQ(refusal("a.yml", "dependencies:\n- a\n- b: 1\n"), "a.yml:3: `b` cannot stand among the dependencies");
  EXPECT_EQ(refusal("a.yml", "dependancies: [a]\n"), "a.yml:1: unknown key `dependancies`");
  EXPECT_EQ(refusal("a.txt", "\n"), "a.txt is empty");
  EXPECT_EQ(refusal("a.yml", "name: x\n"), "a.yml: there is no `dependencies` list");
  EXPECT_EQ(refusal("a.yml", "dependencies: [a]\ndependencies: [b]\n"), "a.yml:2: `dependencies` is given twice");
  EXPECT_EQ(refusal("a.yml", "variables: {A: b}\n"), "a.yml:1: an environment file cannot set variables");
  EXPECT_THAT(refusal("a.yml", "channels: ['https://example.invalid/${KEY}']\n"),
              testing::EndsWith("is not a channel"));
  EXPECT_THAT(refusal("a.yml", "dependencies: [a\n"), testing::StartsWith("a.yml:2: "));
}

}  // namespace
}  // namespace reprobox::images::conda

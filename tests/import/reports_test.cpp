#include <random>

#include "images/client/client.hpp"
#include "imported.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "runner/intake/import/draft_manifest.hpp"
#include "runner/intake/import/nearest.hpp"

namespace reprobox::pasted {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* mixed_report = R"(### It crashes
<details><summary>Environment</summary>

```console
ann@box:~$ lsb_release -ds
Ubuntu 22.04.3 LTS
(x) [ann@box src]$ conda list
# Name   Version   Build         Channel
numpy    1.26.4    py311h64a7726_0    conda-forge
...
zlib     1.3       0             conda-forge
% pip freeze
numpy==1.26.4
six==1.16.0
$ env
LD_PRELOAD=libtcmalloc.so.4
HF_TOKEN=hf_abcdefghijkl
http_proxy=http://ann:hunter22@example.invalid
```
</details>
)";

class ImportWithBuilder : public testing::Test {
 protected:
  Manifest manifest_of(Imported& imported) {
    imported.draft.recipe["script"] = "true";
    write_file(folder.path() / "m.yaml", manifest_text(imported.draft, imported.redactor));
    return read_manifest(folder.path() / "m.yaml", builder);
  }

  TemporaryFolder folder;
  sandbox::Launcher launcher;
  images::Store store{tests::lasting_home()};
  images::Builder builder{{store, launcher, {}}};
};

TEST(ImportReport, ReadsAMixedReportAndAccountsForEachLine) {
  Imported it(mixed_report);
  EXPECT_EQ(it.read(),
            "r.md:6  lsb_release: ubuntu:22.04\nr.md:8-9, 11  conda list: 2 conda packages\n"
            "r.md:13-14  pip freeze: 1 pip package\nr.md:16-18  env: 3 variables");
  EXPECT_EQ(it.left_out(),
            "r.md:13  conda installs it\n  numpy\nr.md:10  not like the rest of its list\n  ...\n"
            "r.md:1-5, 7, 12, 15  other text");
}

TEST(ImportReport, ReadsTheSameHoweverItWasPasted) {
  Imported clean(mixed_report);
  const auto each_line = [](const std::string& before, const std::string& after) {
    return before + join(split_lines(mixed_report), after + before) + after;
  };
  for (const std::string& text :
       {"\xef\xbb\xbf" + each_line("", "\r\n"), each_line("> ", "\n"), each_line("> > ", "  \n"),
        each_line(">> ", "\n"), each_line("    ", "\n"), each_line("", "\n\n"), each_line("\x1b[32m", "\x1b[0m\n"),
        each_line("2024-05-01T10:00:00.1234567Z ", "\n"), replace_all(mixed_report, " ", "\u00a0"),
        replace_all(replace_all(mixed_report, "```console", ""), "```", "")}) {
    Imported it(text);
    EXPECT_EQ(manifest_text(it.draft, it.redactor), manifest_text(clean.draft, clean.redactor)) << text;
  }
}

TEST(ImportReport, NeverBlendsTwoListsThatContradictEachOther) {
  Imported it("Mine:\n```\na==1.0\nb==1.0\n```\nTheirs:\n```\na==2.0\nc==1.0\n```\nAlso:\n```\nd==1.0\n```\n");
  EXPECT_EQ(it.specs("pip"), "a==1.0 b==1.0 d==1.0");
  EXPECT_FALSE(it.draft.baseline);
  EXPECT_THAT(it.left_out(), HasSubstr("r.md:8-9  a second list"));
}

TEST(ImportReport, TakesALabelFromAHeadingButNotFromADistantSentence) {
  Imported headed("## Good\nSome words.\n\nPackages:\n```\na==1.0\n```\n## Mine\n```\na==2.0\n```\n");
  EXPECT_EQ(headed.specs("pip"), "a==2.0");
  EXPECT_TRUE(headed.draft.baseline);
  Imported distant("It worked in May.\nThen I upgraded.\nNow:\n```\na==2.0\n```\nThen:\n```\na==1.0\n```\n");
  EXPECT_EQ(distant.specs("pip"), "a==2.0");
}

TEST(ImportReport, TakesALabelFromAFilesName) {
  Imported it({{"env_good.txt", "a==1.0\n"}, {"bad.txt", "a==2.0\n"}});
  EXPECT_EQ(it.specs("pip"), "a==2.0");
  EXPECT_THAT(it.draft.baseline.value().specs["pip"], ElementsAre("a==1.0"));
  Imported alone(std::vector<Text>{{"was-good.md", "Now:\n```\na==2.0\n```\nThis works:\n```\na==1.0\n```\n"}});
  EXPECT_EQ(alone.good_specs("pip"), "a==1.0");
}

TEST(ImportReport, ApproximatesMacOsAndSaysSo) {
  for (const char* sign : {"platform : osx-arm64", "# packages in environment at /Users/ann/x:", "libcxx=16=h1_0"}) {
    Imported it(fmt::format("{}\nnumpy=1.26.4=py311h7125741_0\nTMPDIR=/var/folders/x\nTZ=UTC\n", sign));
    EXPECT_EQ(it.specs("conda"), "numpy=1.26.4");
    EXPECT_EQ(it.settings("env"), Json({{"TZ", "UTC"}}));
    EXPECT_THAT(it.notes(), AllOf(HasSubstr("Linux approximation"), HasSubstr("passing here proves nothing")));
  }
}

TEST(ImportReport, FindsNothingInProseOrATraceback) {
  const Imported it(
      "It fails on 3 of 4 machines.\nOS: no idea\n```\nTraceback (most recent call last):\n"
      "  File \"a.py\", line 1\n    x==1\nValueError: 2\n```\nVersion 2 works\ndependencies: none\n");
  EXPECT_TRUE(std::ranges::none_of(it.entries, is_usable));
}

TEST_F(ImportWithBuilder, MakesTheWorkingEnvironmentTheBaseline) {
  Imported it(
      "Ubuntu 22.04\nThis works:\n```\na==1.0\nb==1.0\nTZ=UTC\n```\nand this does not work:\n"
      "```\na==2.0\nb==1.0\nTZ=UTC\nLC_ALL=C\n```\n");
  Manifest manifest = manifest_of(it);
  EXPECT_THAT(manifest.own.request.specs["pip"], ElementsAre("a==2.0", "b==1.0"));
  EXPECT_THAT(manifest.baseline.value().request.specs["pip"], ElementsAre("a==1.0", "b==1.0"));
  EXPECT_EQ(manifest.baseline->request.os, manifest.own.request.os);
  EXPECT_EQ(manifest.baseline->environment["env:TZ"], "UTC");
  EXPECT_EQ(manifest.baseline->environment["env:LC_ALL"], Json());
}

TEST_F(ImportWithBuilder, TakesNoGreetingOrDenialForWordThatItWorks) {
  for (const std::string words : {"Good morning, this is my env:", "Nothing works with these:", "OK, here it is:"}) {
    Imported it(words + "\n```\na==2.0\n```\nMy colleague has:\n```\na==1.0\n```\n");
    EXPECT_THAT(manifest_of(it).own.request.specs["pip"], ElementsAre("a==2.0")) << words;
  }
}

TEST_F(ImportWithBuilder, HidesSecrets) {
  Imported it(mixed_report);
  Manifest manifest = manifest_of(it);
  EXPECT_EQ(manifest.own.environment["env:HF_TOKEN"], "<redacted>");
  EXPECT_EQ(manifest.own.environment["env:http_proxy"], "http://ann:<redacted>@example.invalid");
}

TEST_F(ImportWithBuilder, WritesAReadableManifestOfAnyShuffledLines) {
  std::mt19937 random(6);
  Strings lines =
      split_lines(std::string(mixed_report) +
                  "works\nfails\ndependencies:\n- a=1\n- pip:\n  - b\nsix==1.0.0\n"
                  "ii  sed 4.9-1 amd64 x\nstack size (kbytes, -s) 8192\nPython 3.9.1\nDarwin x arm64\nA=: #\n");
  for (int round = 0; round < 60; ++round) {
    std::ranges::shuffle(lines, random);
    Imported it(join(lines, "\n"));
    EXPECT_EQ(manifest_of(it).own.environment["script"], "true");
  }
}

TEST_F(ImportWithBuilder, ReadsWhatTheCollectorPrints) {
  images::Call call;
  call.command = {"sh", "-c", "ulimit -s 4096; umask 027; . \"$0\"", tests::source_folder() / "docs/collect.sh"};
  call.variables = {
      {"My_Token", "two\nlines-of-it"}, {"MIRROR", "https://ann:hunter22@example.invalid/"}, {"TZ", "UTC"}};
  const std::string text = images::call(call).out;
  EXPECT_THAT(text, AllOf(Not(HasSubstr("hunter22")), Not(HasSubstr("lines-of-it"))));
  Imported it(text);
  Manifest manifest = manifest_of(it);
  EXPECT_EQ(manifest.own.environment["env:My_Token"], "<redacted>");
  EXPECT_EQ(manifest.own.environment["env:TZ"], "UTC");
  EXPECT_EQ(manifest.own.environment["limit:stack"], "4M");
  EXPECT_EQ(manifest.own.environment["system:umask"], "027");
  EXPECT_EQ(contains(it.specs("apt"), " dpkg="), images::find_program("dpkg-query").has_value());
}

TEST_F(ImportWithBuilder, ChoosesTheNearestVersion) {
  const Strings published{"1.9", "1.26.4", "2.0.0", "2.1.0"};
  const images::Manager& pip = builder.manager("pip");
  EXPECT_EQ(nearest_version("1.26.5", published, pip), "1.26.4");
  EXPECT_EQ(nearest_version("1.10", published, pip), "1.26.4");
  EXPECT_EQ(nearest_version("2.0.0+cu118", published, pip), "2.0.0");
  EXPECT_EQ(nearest_version("0.1", published, pip), "1.9");
  EXPECT_EQ(nearest_version("3", published, pip), "2.1.0");
}

TEST_F(ImportWithBuilder, ReplacesAndMarksWhatTheRealArchivesLack) {
  if (!tests::have_program("micromamba") || !tests::have_program("pip3")) GTEST_SKIP() << "needs micromamba and pip";
  Imported it(
      "Werkzeug==2.2.9\nsix==1.16.0\n\nreadline=8.2=h0000000_9\n\nii  jq 1.6-1 amd64 x\nii  not-in-debian 1 all x\n");
  EXPECT_EQ(use_nearest(it.draft, builder).size(), 4U);
  EXPECT_EQ(it.specs("pip"), "Werkzeug==2.2.3 six==1.16.0");
  EXPECT_EQ(it.specs("conda"), "readline=8.2");
  EXPECT_THAT(it.specs("apt"), testing::MatchesRegex("jq=1.6-2[^ ]*"));
  EXPECT_THAT(manifest_text(it.draft, it.redactor), AllOf(HasSubstr("Werkzeug==2.2.3  # nearest to Werkzeug==2.2.9"),
                                                          HasSubstr("# not-in-debian=1 is left out")));
}

}  // namespace
}  // namespace reprobox::pasted

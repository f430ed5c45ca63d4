#include "runner/intake/import/recipe.hpp"

#include <re2/re2.h>

#include "imported.hpp"

namespace reprobox::pasted {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ImportRecipe : public testing::Test {
 protected:
  Imported imported(const std::string& name, const std::string& text, const std::string& manifest = "m.yaml") {
    const std::vector<Text> texts{{context / name, plain_text(text)}};
    write_file(context / name, text);
    Imported it(texts);
    add_recipe(it.draft, texts, it.entries, {{}, context / manifest}, it.redactor);
    return it;
  }
  Json recipe(const std::string& report) { return imported("r.md", report).draft.recipe; }

  TemporaryFolder folder;
  fs::path context = folder.path() / "context";
};

TEST_F(ImportRecipe, ADockerfileGivesPackagesVariablesFilesAndScript) {
  for (const char* name : {"requirements.txt", "a.py", "notes.log", "lib/b.py"}) write_file(context / name, "six\n");
  write_file(context / ".dockerignore", "*.log\n.dockerignore\nDockerfile\n");
  Imported it = imported("Dockerfile", R"(ARG TAG=12
from golang AS build
RUN go build
FROM --platform=linux/arm64 debian:${TAG}-slim AS base
ARG TOOLS="jq gcc"
ENV MODE=lax NAME="a b"
FROM base
ENV MODE strict
ENV PATH=/app/bin:$PATH
WORKDIR /app
COPY . .
COPY --from=build /x /x
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    # tools
    $TOOLS curl=7.* \
 && rm -rf /var/lib/apt/lists/* && make
RUN python3 -m pip install --no-cache-dir -r requirements.txt "flask>=2,<3"
ENTRYPOINT ["python3"]
CMD ["a.py", "x y"]
)");
  EXPECT_EQ(it.draft.own.os + " " + it.draft.own.arch, "debian:bookworm arm64");
  EXPECT_EQ(it.specs("apt"), "jq gcc curl=7.*");
  EXPECT_EQ(it.specs("pip"), "flask>=2,<3 -r ./requirements.txt");
  EXPECT_EQ(it.settings("env"), Json({{"MODE", "strict"}, {"NAME", "a b"}}));
  Json& made = it.draft.recipe;
  EXPECT_EQ(made["files"],
            Json({{"/app/a.py", "a.py"}, {"/app/lib", "lib"}, {"/app/requirements.txt", "requirements.txt"}}));
  EXPECT_EQ(made["script"], "export PATH=/app/bin:$PATH\ncd /app\npython3 a.py 'x y'");
  EXPECT_THAT(made.value("setup", ""),
              AllOf(HasSubstr("export MODE=strict\n"), HasSubstr("\nmake\n"), Not(HasSubstr("apt"))));
  EXPECT_FALSE(made.contains("network"));
  EXPECT_THAT(it.left_out(), AllOf(HasSubstr("Dockerfile:2-3  a stage"), HasSubstr("Dockerfile:12  a copy from")));
}

TEST_F(ImportRecipe, WhatIsNoPlainInstallStaysInTheSetup) {
  Imported it = imported("r.md",
                         "Try:\n```dockerfile\nFROM python:3.9\nRUN pip install six git+https://example.invalid/a\n"
                         "RUN <<EOF\npip install idna\ntouch /x\nEOF\nCMD echo $HOME\n```\n");
  EXPECT_EQ(it.draft.own.os, "docker://python:3.9");
  EXPECT_EQ(it.specs("pip"), "idna");
  EXPECT_THAT(it.draft.recipe.value("setup", ""), AllOf(HasSubstr("pip install six git+"), HasSubstr("\ntouch /x\n")));
  EXPECT_EQ(it.draft.recipe["network"], "setup");
  EXPECT_EQ(it.draft.recipe["script"], "cd /\necho $HOME");
  EXPECT_THAT([&] { imported("Dockerfile", "\nFROM $BASE\n"); },
              testing::ThrowsMessage<Error>(HasSubstr("Dockerfile:2: FROM")));
}

TEST_F(ImportRecipe, ADockerfileReadsNothingOutsideItsFolder) {
  write_file(folder.path() / "diary", "mine\n");
  write_file(context / "a.txt", "theirs\n");
  fs::create_symlink("../diary", context / "link");
  fs::create_directory_symlink("..", context / "up");
  Imported it = imported(
      "Dockerfile", "FROM debian:12\nCOPY ../diary link up/diary a.txt /x/\nCOPY . /y\nRUN pip install -r /y/link\n",
      "../out/m.yaml");
  EXPECT_EQ(it.draft.recipe["files"]["/x/a.txt"], Json({{"text", "theirs\n"}}));
  EXPECT_THAT(it.draft.recipe.dump(),
              AllOf(Not(HasSubstr("mine")), Not(HasSubstr("/x/link")), Not(HasSubstr("/y/up"))));
  EXPECT_EQ(it.specs("pip"), "");
  EXPECT_THAT(it.notes(), HasSubstr("copies ../diary, which is not in its folder"));
}

TEST_F(ImportRecipe, TheReportsCodeIsTheScript) {
  for (const char* report :
       {"```bash\npip install a\n```\n```python\nif a():\n    b('<b>')\n```\n",
        "> ```py\r\n> if a():\r\n>     b('<b>')\r\n> ```\r\n",
        "1. Run\n   ```Python\n   if a():\n       b('<b>')\n   Traceback (most recent call last):\n   ```\n",
        "```\n>>> if a():\n...     b('<b>')\n7\n```\n",
        "```python\na==1.0\n```\n```python\nIn [1]: if a():\n   ...:     b('<b>')\nOut[1]: 7\n```"}) {
    Json made = recipe(report);
    EXPECT_EQ(made["files"]["repro.py"]["text"], "if a():\n    b('<b>')\n") << report;
    EXPECT_EQ(made["script"], "python3 repro.py");
  }
  EXPECT_EQ(imported("r.md", "```js\nrequire('x')\n```").specs("apt"), "nodejs");
  EXPECT_EQ(imported("r.md", "Node.js v20.9.0\n```js\nrequire('x')\n```").specs("apt"), "");
  EXPECT_EQ(imported("r.md", "```python\ndef test_a():\n    assert 0\n```").specs("pip"), "pytest");
  EXPECT_FALSE(recipe("```c\nint x = f();\n```\n```sh\n$ make\nerror: no\n```\n```bash\nA=1\n```").contains("script"));
}

TEST_F(ImportRecipe, AScriptIsReadForItsMetadataAlone) {
  Imported it = imported("t.py", "# /// script\n# dependencies = ['six']\n# ///\nLIMIT=1\nDEPTH=2\nimport six\n");
  EXPECT_EQ(it.specs("pip"), "six");
  EXPECT_TRUE(it.draft.own.settings.empty());
  EXPECT_EQ(it.draft.recipe, Json({{"files", {{"t.py", "t.py"}}}, {"script", "python3 t.py"}}));
}

TEST_F(ImportRecipe, TheReportsErrorIsExpected) {
  const std::map<std::string, std::string> cases{
      {"    Traceback (most recent call last):\n      File \"a.py\", line 1, in <module>\n    OSError: f(x) at 0x7f in "
       "/home/ann/a.txt?",
       "OSError: f(x) at 0x1 in /work/b?"},
      {"```\nE   KeyError: 'a'\n```", "KeyError: 'a'"},
      {"Exception in thread \"main\" java.lang.IllegalStateException: shut\n\tat A.main(A.java:3)",
       "java.lang.IllegalStateException: shut"}};
  for (const auto& [report, output] : cases) {
    const std::string pattern = recipe(report)["expect"]["output"];
    EXPECT_TRUE(RE2::PartialMatch(output, pattern)) << pattern;
    EXPECT_FALSE(RE2::PartialMatch(output.substr(0, output.find(':')) + ": other", pattern)) << pattern;
  }
  EXPECT_EQ(recipe("Segmentation fault (core dumped)")["expect"], Json({{"signal", "SIGSEGV"}}));
  EXPECT_THAT(recipe("API_TOKEN=abcdef123456\nValueError: bad abcdef123456")["expect"].dump(),
              Not(HasSubstr("abcdef")));
  EXPECT_FALSE(recipe("It fails with an error.\nerror: none that I can see\n").contains("expect"));
}

}  // namespace
}  // namespace reprobox::pasted

// What is read from a project's files, with nothing installed or run.
#include "runner/intake/project/description.hpp"

#include "runner/intake/project/days.hpp"
#include "runner/intake/project/listing.hpp"
#include "runner/intake/project/poetry.hpp"
#include "tests/support/support.hpp"

namespace reprobox::project {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Describing : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    write_file(folder.path() / name, text, 0644, Durability::cache);
  }
  Description described(const std::string& script = "") {
    return describe(Trees(folder.path(), store, {}).as_it_is(), script);
  }

  static Strings lines_of(const Description& description) {
    Strings lines;
    for (const Line& line : description.requirements()) lines.push_back(line.text);
    return lines;
  }

  TemporaryFolder folder;
  TemporaryFolder home;
  images::Store store{home.path()};
};

TEST_F(Describing, TakesTheGroupsAndExtrasThatTestsNeed) {
  write("pyproject.toml",
        "\xef\xbb\xbf[project]\r\nname = 'My_Shop'\r\ndependencies = ['flask']\r\n"
        "[project.optional-dependencies]\r\nTest = ['my-shop[fast]', 'pytest']\r\nfast = ['ujson']\r\ndocs = "
        "['sphinx']\r\n"
        "[dependency-groups]\r\ndev = [{include-group = 'lint'}]\r\nlint = ['ruff', {include-group = 'dev'}]\r\ngpu = "
        "['torch']\r\n"
        "[build-system]\r\nrequires = ['hatchling']\r\nbuild-backend = 'hatchling.build'\r\n");
  const Description description = described();
  EXPECT_EQ(description.name, "my-shop");
  EXPECT_TRUE(description.is_package);
  EXPECT_FALSE(description.is_dynamic);
  EXPECT_THAT(description.build_requires, ElementsAre("hatchling", "editables"));
  EXPECT_THAT(lines_of(description), UnorderedElementsAre("flask", "pytest", "ujson", "ruff"));
}

TEST_F(Describing, FollowsRequirementsFilesAndLeavesOutThoseOfTheManual) {
  write("requirements.txt", "flask \\\r\n  >=2  # why\r\n\r\n-c limits/caps.txt\r\n");
  write("requirements-dev.txt", "-r requirements.txt\n-e .[Fast]\npytest\n");
  write("requirements-docs.txt", "sphinx\n");
  write("limits/caps.txt", "click<9\n");
  const Description description = described();
  EXPECT_THAT(lines_of(description), ElementsAre("flask >=2", "--constraint-spec click<9", "pytest"));
  EXPECT_THAT(description.wanted_extras, ElementsAre("fast"));
  EXPECT_FALSE(description.is_package);
}

TEST_F(Describing, NamesTheLineThatIsWrong) {
  write("requirements.txt", "flask\n-r gone.txt\n");
  EXPECT_THAT(tests::error_of([&] { described(); }).what(), HasSubstr("requirements.txt:2: there is no file gone.txt"));
  write("pyproject.toml", "[project]\nname = 'a'\ndependencies = 'flask'\n");
  EXPECT_THAT(tests::error_of([&] { described(); }).what(), HasSubstr("pyproject.toml: a value has the wrong type"));
}

TEST_F(Describing, ASetupCfgForLintersIsNoPackage) {
  write("setup.cfg", "[flake8]\nmax-line-length = 120\n");
  EXPECT_TRUE(described().files.empty());
  write("setup.cfg", "[metadata]\nname = a\n");
  EXPECT_TRUE(described().is_dynamic);
}

TEST_F(Describing, AScriptsMetadataIsAllThatCounts) {
  write("requirements.txt", "django\n");
  write("a.py", "# /// script\n# dependencies = ['flask']\n# ///\n");
  EXPECT_EQ(script_with_metadata(folder.path(), {"sh", "-c", "python ./a.py"}), "a.py");
  EXPECT_THAT(lines_of(described("a.py")), ElementsAre("flask"));
}

TEST_F(Describing, ReadsPoetrysTables) {
  write("pyproject.toml",
        "[tool.poetry]\nname = 'a'\n[tool.poetry.dependencies]\npython = '^3.9'\nflask = '^2.2'\n"
        "tomli = {version = '*', python = '<3.11'}\nextra = {version = '1', optional = true}\n"
        "[tool.poetry.group.test.dependencies]\npytest = {version = '~7.1.2', extras = ['x']}\n");
  const Description description = described();
  EXPECT_EQ(description.requires_python, ">=3.9,<4");
  EXPECT_THAT(lines_of(description),
              ElementsAre("flask>=2.2,<3", "tomli ; python_version < '3.11'", "pytest[x]>=7.1.2,<7.2"));
  EXPECT_EQ(poetry_range("^0.0.3"), ">=0.0.3,<0.0.4");
  EXPECT_EQ(poetry_range("1.2.*"), "==1.2.*");
  EXPECT_EQ(poetry_range("^1.2 || ^2.0"), ">=1.2,<3");
}

TEST_F(Describing, AnEnvironmentListsAllButTheProject) {
  write("v/pyvenv.cfg", "home = /nowhere\nversion_info = 3.10.4.final.0\n");
  const std::string site = "v/lib/python3.10/site-packages/";
  write(site + "Flask-2.2.2.dist-info/METADATA", "Name: Flask\r\nVersion: 2.2.2\r\n");
  write(site + "shop-1.dist-info/METADATA", "Name: shop\nVersion: 1\n");
  write(site + "shop-1.dist-info/direct_url.json",
        json_text({{"url", "file://" + folder.path().native()}, {"dir_info", Json::object()}}));
  const Listing listing = read_environment(folder.path() / "v", folder.path());
  EXPECT_THAT(listing.pip, ElementsAre("Flask==2.2.2"));
  EXPECT_EQ(listing.python, "3.10.4");
  EXPECT_TRUE(listing.has_a_copy);
  EXPECT_TRUE(listing.interpreter.empty());
}

TEST(Days, AreThoseOfTheCalendar) {
  EXPECT_TRUE(is_day("2024-02-29"));
  EXPECT_FALSE(is_day("2023-02-29"));
  EXPECT_FALSE(is_day("2023-02-01x"));
  EXPECT_EQ(days_before("2024-03-01", 2), "2024-02-28");
  EXPECT_EQ(latest_day_in("2023-01-15T09:12:08Z a\n2023-01-16 00:00 b 2029-01-01"), "2023-01-16");
}

}  // namespace
}  // namespace reprobox::project

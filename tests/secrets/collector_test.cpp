// docs/collect.sh runs without reprobox, so it holds a copy of some rules.
#include <re2/re2.h>

#include "images/client/client.hpp"
#include "runner/formats/yaml/parse.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Collector, HasTheSameListsOfHarmlessVariablesAsTheRules) {
  const std::string script = read_file(source_folder() / "docs/collect.sh");
  const yaml::Node rules = yaml::parse(read_file(source_folder() / "runner/secrets/rules.yaml"), "rules.yaml");
  for (const yaml::Node& list : rules.find("harmless")->items) {
    const RE2 line(fmt::format(R"re(\n    {0} = (?:{0} )?"(.*)")re", list.key));
    std::string copied;
    re2::StringPiece rest(script);
    for (std::string part; RE2::FindAndConsume(&rest, line, &part);) copied += part;
    EXPECT_EQ(copied, join(list.as_texts("[pattern]"), "|"));
  }
}

TEST(Collector, ShowsOnlyValuesThatAreHarmlessOrAskedFor) {
  const std::string text = images::call({{"sh", source_folder() / "docs/collect.sh", "MODE"},
                                         {{"ANYTHING", "madeUp1"},
                                          {"SSHPASS", "madeUp2"},
                                          {"JAVA_OPTS", "-Ddb.password=madeUp3"},
                                          {"DB_PASSWORD", "1234"},
                                          {"CARD_PIN", "4711"},
                                          {"MODE", "strict"},
                                          {"MAX_TOKENS", "4096"},
                                          {"TOKENIZERS_PARALLELISM", "false"},
                                          {"TZ", "Europe/Oslo"}}})
                               .out;
  EXPECT_THAT(text, Not(HasSubstr("madeUp")));
  for (const char* part :
       {" ANYTHING ", " JAVA_OPTS ", "\nSSHPASS=<redacted>\n", "\nDB_PASSWORD=<redacted>\n", "\nCARD_PIN=<redacted>\n",
        "\nMODE=strict\n", "\nMAX_TOKENS=4096\n", "\nTOKENIZERS_PARALLELISM=false\n", "\nTZ=Europe/Oslo\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

}  // namespace
}  // namespace reprobox::tests

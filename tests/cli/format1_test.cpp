// Files as the first release wrote them. The samples never change; a later format adds samples of its own.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using Format1 = ProgramTest;

fs::path format1_sample(const char* name) { return source_folder() / "tests/fixtures/format1" / name; }

// The pointers of the sample's values that `shown` has lost or changed. It may have more.
Strings lost_from(const Json& sample, const Json& shown) {
  Strings lost;
  const Json leaves = sample.flatten();
  for (const auto& leaf : leaves.items()) {
    const Json::json_pointer pointer(leaf.key());
    if (!shown.contains(pointer) || shown[pointer] != sample[pointer]) lost.push_back(leaf.key());
  }
  return lost;
}

TEST_F(Format1, AManifestMeansWhatItDid) {
  const Json shown = reprobox({"show", "--json", format1_sample("manifest.yaml")}).json();
  EXPECT_THAT(lost_from(Json::parse(read_file(format1_sample("manifest.shown.json"))), shown), testing::IsEmpty());
}

TEST_F(Format1, ARecordOpensWhole) {
  variables["REPROBOX_HOME"] = folder() / "home";
  for (const char* name : {"record.json", "list-items.json", "needed-list.json", "releases.json", "explored.json"}) {
    const Json shown = reprobox({"show", "--json", format1_sample(name)}).json();
    EXPECT_THAT(lost_from(Json::parse(read_file(format1_sample(name))), shown), testing::IsEmpty()) << name;
  }
}

TEST_F(Format1, ItsStagesAndWhatTheHostLackedAreStillUnderstood) {
  variables["REPROBOX_HOME"] = folder() / "home";
  const std::string items = reprobox({"report", format1_sample("list-items.json")}).out;
  EXPECT_THAT(items, testing::HasSubstr("of 3 items in TOOL_PATH"));
  EXPECT_THAT(items, testing::HasSubstr("**Not tested:** the cpus limit"));
  EXPECT_THAT(reprobox({"report", format1_sample("releases.json")}).out, testing::HasSubstr("pip package six 1.12.0"));
}

TEST_F(Format1, ARecordThatLacksARequiredKeyIsRefused) {
  variables["REPROBOX_HOME"] = folder() / "home";
  for (const auto& [parent, key] :
       {std::pair{"", "created"}, {"/bisect", "causes"}, {"/bisect/log/0", "verdict"}, {"/bisect/deltas/0", "bad"}}) {
    Json record = Json::parse(read_file(format1_sample("list-items.json")));
    record[Json::json_pointer(parent)].erase(key);
    write("damaged.json", json_text(record));
    const Ran ran = reprobox({"show", "damaged.json"});
    EXPECT_EQ(ran.status, 2) << key;
    EXPECT_THAT(ran.err, testing::HasSubstr(fmt::format("the key `{}` is missing", key)));
  }
}

TEST_F(Format1, ASearchInAStoreGoesOn) {
  fs::copy(format1_sample("store"), folder() / "home", fs::copy_options::recursive);
  variables["REPROBOX_HOME"] = folder() / "home";
  const Ran ran = reprobox({"bisect", "d40ec8e80dba", "--allow", "host", "--json"});
  EXPECT_THAT(ran.err, testing::HasSubstr("Going on from 3 earlier trials"));
  EXPECT_EQ(cause_ids(ran.json()), std::vector<Strings>{{"env:BUG"}});
}

}  // namespace
}  // namespace reprobox::tests

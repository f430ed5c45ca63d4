#include "images/client/client.hpp"
#include "reading.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "runner/model/delta_kinds.hpp"

namespace reprobox::tests {
namespace {

fs::path schema_file() { return source_folder() / "manifests/manifest.schema.json"; }

Strings property_names(const Json& schema) {
  Strings names;
  for (const auto& property : schema.at("properties").items()) names.push_back(property.key());
  return names;
}

TEST(Schema, HasTheSameKeysAsTheParser) {
  const Json schema = Json::parse(read_file(schema_file()));
  EXPECT_THAT(property_names(schema), testing::UnorderedElementsAreArray(manifest_keys()));
  for (const KindRow& row : delta_kinds()) {
    if (row.settings == nullptr) continue;
    Strings in_parser;
    for (const Setting& setting : row.settings()) in_parser.push_back(setting.name);
    if (row.kind == DeltaKind::machine) in_parser.emplace_back("sysctl");
    EXPECT_THAT(property_names(schema["definitions"][std::string(row.key)]["anyOf"][0]),
                testing::UnorderedElementsAreArray(in_parser));
  }
}

TEST(DeltaKinds, HaveARowForEachPackageManager) {
  for (const std::string& manager : images::manager_names()) {
    const DeltaId id = package_id(manager, "name");
    EXPECT_TRUE(id.is_package()) << manager;
    EXPECT_EQ(id.manager(), manager);
  }
}

TEST_F(Reading, ARealValidatorAgreesWithTheParser) {
  if (images::call({{"/usr/bin/python3", "-c", "import jsonschema, yaml"}}).status != 0) {
    ASSERT_EQ(std::getenv("CI"), nullptr);
    GTEST_SKIP() << "needs python3-jsonschema and python3-yaml";
  }
  const Strings samples{"name: x",
                        "env: [A=1]",
                        "env: [A]",
                        "env: {A: null, B: 1}",
                        "env: {A: [1]}",
                        "limits: {shm: 1.5G}",
                        "limits: {shm: big}",
                        "limits: {cpus: 0}",
                        "limits: {heap: 1M}",
                        "system: {aslr: false, uid: 7}",
                        "system: {umask: '9'}",
                        "files: {a: {text: x, mode: '600'}}",
                        "files: {a: {text: x, link: y}}",
                        "files: {a: {}}",
                        "packages: {apt: [jq], as_of: '2024-06-01'}",
                        "packages: {npm: [x]}",
                        "machine: {}",
                        "machine: {kernel: 'debian:13', memory: 1G, cores: 4, sysctl: {vm.swappiness: 10}}",
                        "machine: {page_size: 3K}",
                        "machine: {sysctl: {swappiness: 10}}",
                        "timeout: 5m",
                        "timeout: soon",
                        "expect: {exit: 3}",
                        "expect: {exit: 300}",
                        "expect: {differs: stderr}",
                        "network: setup",
                        "network: sometimes",
                        "mounts: {/d: {host: .}}",
                        "mounts: {/d: {write: true}}",
                        "command: [ls]",
                        "reprobox: 2",
                        "baseline: {env: {A: {default: true}}, command: [ls]}",
                        "baseline: {timeout: 1s}",
                        "colour: red"};
  Json documents;
  Strings by_parser;
  for (const std::string& sample : samples) {
    documents.push_back(sample + "\nos: debian:12\nscript: ls\n");
    try {
      read_with(sample);
      by_parser.push_back("True " + sample);
    } catch (const Error&) {
      by_parser.push_back("False " + sample);
    }
  }
  for (const auto& entry : fs::recursive_directory_iterator(source_folder() / "manifests")) {
    if (entry.path().filename() != "manifest.yaml") continue;
    documents.push_back(read_file(entry));
    by_parser.push_back("True " + split_lines(read_file(entry))[0]);
  }
  const images::Reply validator = images::call({.command = {"/usr/bin/python3", "-c", R"(
import json, sys, jsonschema, yaml
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
for text in json.load(sys.stdin):
    document = json.loads(json.dumps(yaml.safe_load(text), default=str))  # to an editor, a date is text
    print(jsonschema.Draft7Validator(schema).is_valid(document), text.splitlines()[0]))",
                                                            schema_file()},
                                                .input = json_text(documents)});
  EXPECT_THAT(split_lines(validator.out), testing::ElementsAreArray(by_parser)) << validator.err;
}

}  // namespace
}  // namespace reprobox::tests

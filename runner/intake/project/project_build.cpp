#include "runner/intake/project/project_build.hpp"

#include "images/archive/archive.hpp"
#include "images/pins/stored_file.hpp"
#include "images/pip/python.hpp"

namespace reprobox::embedded {
std::string_view project_setup();
std::string_view tools_backend();
}  // namespace reprobox::embedded

namespace reprobox::project {

std::string stand_in_spec(images::Store& store, const BuildChoices& choices, const Strings& build_requires) {
  const TemporaryFolder scratch = store.scratch();
  const std::map<std::string, std::string> files{
      {"backend.py", std::string(embedded::tools_backend())},
      {"project.json", json_text({{"name", choices.name}, {"version", choices.version}})},
      {"pyproject.toml",
       fmt::format("[build-system]\nrequires = {}\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n",
                   json_text(build_requires))}};
  std::vector<images::TarEntry> entries;
  for (const auto& [name, text] : files) {
    write_file(scratch.path() / name, text, 0644, Durability::cache);
    entries.push_back({"source/" + name, scratch.path() / name, fs::perms(0644)});
  }
  images::pack_entries(entries, scratch.path() / "archive");
  return choices.name + " @ " +
         images::StoredFile{store.add_file(scratch.path() / "archive"), std::string(build_tools_file)}.text();
}

std::string setup_script(const BuildChoices& choices, const Strings& tools) {
  const Json given{{"version", choices.version},
                   {"editable", choices.editable},
                   {"may_not_build", choices.may_not_build},
                   {"tools", tools}};
  return replace_all(embedded::project_setup(), "json.loads(\"{}\")",
                     fmt::format("json.loads({})", json_text(json_text(given))));
}

void ask_build_backend(images::Builder& builder, ProjectMaker& maker, const images::Request& request,
                       Environment environment, const std::string& version, Description& description) {
  constexpr int most_rounds = 3;
  const BuildChoices choices{"the-project", version};
  Strings tools = description.build_requires;
  for (int round = 0; round < most_rounds; ++round) {
    images::Request asked = request;
    asked.specs["pip"].push_back(stand_in_spec(builder.context().store, choices, tools));
    environment["setup"] = setup_script(choices, tools);
    const Trial trial{std::make_shared<images::Pins>(builder.resolve(asked)), environment};
    const Json answer = images::pip::answer_left_in(maker.run_setup(trial, "describe"));
    for (const std::string& tool : answer.value("tools", Strings())) add_once(tools, tool);
    if (answer.contains("tools")) continue;
    description.build_requires = tools;
    return add_built_metadata(answer, description);
  }
  throw Error(Fault::environment, "the project's build asks for more tools each time that it is run");
}

}  // namespace reprobox::project

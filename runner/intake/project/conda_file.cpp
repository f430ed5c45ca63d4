#include "runner/intake/project/conda_file.hpp"

#include "runner/formats/yaml/parse.hpp"
#include "runner/intake/project/requirement_files.hpp"

namespace reprobox::project {

// The conda manager reads a copy without the pip list, whose lines may name the project and the files of a commit.
Strings read_conda_file(images::Builder& builder, const Tree& tree, Description& description) {
  const std::string& name = description.conda_file;
  const yaml::Node document = yaml::parse(tree.text_of(name).value_or(""), name);
  const yaml::Node* dependencies = document.is_map() ? document.find("dependencies") : nullptr;
  if (dependencies == nullptr || !dependencies->is_list())
    document.fail("there is no `dependencies` list", "Write dependencies: [python=3.11, numpy].");
  Json copy{{"dependencies", Json::array()}};
  if (const yaml::Node* channels = document.find("channels"))
    copy["channels"] = channels->as_texts("channels: [conda-forge]");
  for (const yaml::Node& item : dependencies->items) {
    if (item.is_text()) copy["dependencies"].push_back(item.text);
    for (const yaml::Node& entry : item.items) {
      if (to_lower(entry.key) != "pip") copy["dependencies"].push_back({{entry.key, entry.text}});
      for (const yaml::Node& line : entry.items)
        add_requirement_line(tree, name, {line.text, fmt::format("{}:{}", name, line.place.line + 1)}, description);
    }
  }
  const TemporaryFolder scratch = builder.context().store.scratch();
  write_file(scratch.path() / name, json_text(copy, 0), 0644, Durability::cache);
  images::Request request;
  try {
    builder.manager("conda").read_file(
        scratch.path() / name, [](const fs::path& path) { return fs::absolute(path); }, request);
  } catch (const Error& error) {
    const std::string message = error.what();
    const std::size_t after_place = message.find(": ");
    throw Error(error.fault(), after_place == std::string::npos ? message : name + message.substr(after_place),
                error.remedy());
  }
  for (const std::string& line : request.specs["pip"]) description.lines.push_back({line, name});
  return request.specs["conda"];
}

}  // namespace reprobox::project

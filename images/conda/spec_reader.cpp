#include "images/conda/spec_reader.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "images/conda/match_spec.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::images::conda {
namespace {

constexpr std::size_t largest_spec_file = 2 * mebibyte;
constexpr std::size_t most_specs = 10'000;

bool looks_like_path(std::string_view text) { return text.starts_with('.') || text.starts_with('/'); }

class SpecReader {
 public:
  SpecReader(fs::path file, const Locate& locate, Store& store, Request& request)
      : file_(std::move(file)), locate_(locate), store_(store), request_(request) {}

  void add(const std::string& typed, int line = 0) {
    line_ = line;
    std::string spec = trim(typed);
    if (const auto channel = channel_in_option(spec)) return add_channel(*channel);
    if (is_package_file(spec) && !contains(spec, "://") && !is_stored(spec)) {
      const fs::path path = locate_(beside(spec));
      if (!fs::is_regular_file(path)) refuse("there is no package file " + spec, "Check its name.");
      spec = StoredFile{store_.add_file(path), fs::path(spec).filename()}.text();
    }
    const auto parsed = parse_spec(spec);
    if (!parsed) {
      refuse(fmt::format("\"{}\" is not a conda spec", printable_line(spec, 200)),
             "Write NAME, NAME=VERSION, NAME=VERSION=BUILD, CHANNEL::NAME, or a range in quotes: \"NAME>=1.2,<2\".");
    }
    if (parsed->build == "pypi_0") return keep("pip", parsed->name + "==" + replace_all(parsed->version, "=", ""));
    keep("conda", spec);
  }

  void read_lines(const std::string& text) {
    line_ = 0;
    for (const std::string& typed : split_lines(text)) {
      ++line_;
      const std::string line = trim(typed.substr(0, std::min(typed.find(" #"), typed.find("\t#"))));
      if (line.starts_with('#')) check_platform(split(to_lower(line), "#: \t"));
      if (line.empty() || line.starts_with('#') || to_upper(line) == "@EXPLICIT") continue;
      add(spec_in_row(line), line_);
    }
  }

  void read_environment(const YAML::Node& root) {
    if (!root.IsMap()) refuse("this is not an environment file", "It needs a `dependencies` list.");
    std::set<std::string> seen;
    for (const auto& entry : root) {
      const std::string key = to_lower(scalar(entry.first));
      if (!seen.insert(key).second) refuse("`" + key + "` is given twice", "Join the two.");
      if (key == "channels") {
        read_channels(entry.second);
      } else if (key == "dependencies") {
        for (const YAML::Node& item : items(entry.second)) read_dependency(item);
      } else if (key == "pip") {
        progress::warn(
            fmt::format("{}:{}: this `pip` list is left out, as conda leaves it out. Move it under "
                        "`dependencies`, as \"- pip:\".",
                        file_.string(), line_));
      } else if (key == "variables" && entry.second.size() != 0) {
        refuse("an environment file cannot set variables", "Move them to the manifest's `env`.");
      } else if (const auto meant = nearest_word(key, {"channels", "dependencies"})) {
        refuse("unknown key `" + key + "`", "Did you mean `" + *meant + "`?");
      }
    }
    line_ = 0;
    if (!seen.contains("dependencies")) refuse("there is no `dependencies` list", "Add one, or name another file.");
  }

 private:
  [[noreturn]] void refuse(const std::string& message, const std::string& remedy) const {
    const std::string where = file_.empty() ? "packages.conda" : file_.string();
    throw Error(Fault::input, line_ == 0 ? where + ": " + message : fmt::format("{}:{}: {}", where, line_, message),
                remedy);
  }

  std::string beside(const std::string& name) const { return (file_.parent_path() / name).lexically_normal(); }

  void keep(const std::string& manager, const std::string& spec) {
    Strings& specs = request_.specs[manager];
    if (specs.size() >= most_specs) refuse(fmt::format("more than {} specs", most_specs), "List fewer.");
    add_once(specs, spec);
  }

  void add_channel(std::string channel) {
    if (looks_like_path(channel)) channel = "file://" + locate_(beside(channel)).string();
    while (channel.ends_with('/')) channel.pop_back();
    if (!is_channel(channel)) {
      refuse(fmt::format("\"{}\" is not a channel", printable_line(channel, 200)),
             "Give its name, or an https, http or file URL with no variables in it.");
    }
    keep("conda", channel_option(channel));
  }

  void check_platform(const Strings& words) const {
    if (words.size() != 2 || words[0] != "platform" || words[1].starts_with("linux-") || words[1] == "noarch") return;
    refuse("these are builds for " + words[1], "reprobox runs Linux alone. List names and versions without builds.");
  }

  // `conda list` adds a fourth column, the channel.
  static std::string spec_in_row(const std::string& line) {
    const Strings row = split(line);
    if (row.size() != 4 || line.find_first_of("=<>") != std::string::npos) return line;
    const std::string spec = row[0] + "=" + row[1] + "=" + row[2];
    return row[3] == "conda-forge" || row[3] == "pypi" ? spec : row[3] + "::" + spec;
  }

  std::string scalar(const YAML::Node& node) {
    line_ = node.Mark().line + 1;
    if (!node.IsScalar()) refuse("expected one line of text here", "Look at the indentation.");
    return node.Scalar();
  }

  std::vector<YAML::Node> items(const YAML::Node& node) {
    line_ = node.Mark().line + 1;
    if (!node.IsSequence() && !node.IsNull()) refuse("expected a list here", "Start each item with \"- \".");
    std::vector<YAML::Node> found;
    for (const YAML::Node& item : node) {
      if (!item.IsNull()) found.push_back(item);
    }
    return found;
  }

  void read_channels(const YAML::Node& list) {
    for (const YAML::Node& item : items(list)) add_channel(scalar(item));
  }

  void read_dependency(const YAML::Node& item) {
    if (!item.IsMap()) {
      const std::string spec = scalar(item);
      return add(spec, line_);
    }
    for (const auto& entry : item) {
      const std::string key = scalar(entry.first);
      if (key == "pip") {
        for (const YAML::Node& line : items(entry.second)) keep("pip", from_manifest(scalar(line)));
      } else if (key == "sel(linux)" || key == "sel(unix)") {
        const std::string spec = scalar(entry.second);
        add(spec, line_);
      } else if (key != "sel(win)" && key != "sel(osx)") {
        refuse("`" + key + "` cannot stand among the dependencies", "Write NAME=VERSION. Only `pip` takes a list.");
      }
    }
  }

  // pip's lines name files from this file's folder, and will be read from the manifest's.
  std::string from_manifest(const std::string& line) const {
    if (locate_(".") == file_.parent_path() || file_.parent_path().empty()) return line;
    const auto moved = [&](const std::string& name) {
      return "./" + fs::path(beside(name)).lexically_proximate(locate_(".")).string();
    };
    const Strings words = split(line);
    const std::set<std::string> file_options{"-r", "--requirement", "-c", "--constraint"};
    if (contains(line, ":")) return line;
    if (words.size() == 2 && file_options.contains(words[0])) return words[0] + " " + moved(words[1]);
    return words.size() == 1 && (line.starts_with('.') || line.ends_with(".whl")) ? moved(line) : line;
  }

  fs::path file_;
  const Locate& locate_;
  Store& store_;
  Request& request_;
  int line_ = 0;
};

bool is_environment_file(const fs::path& file, const std::string& text) {
  const std::string extension = to_lower(file.extension().string());
  return extension == ".yml" || extension == ".yaml" || contains("\n" + text, "\ndependencies:");
}

}  // namespace

void read_spec_list(const Strings& specs, const Locate& locate, Store& store, Request& request) {
  SpecReader reader({}, locate, store, request);
  for (const std::string& spec : specs) reader.add(spec);
}

void read_spec_file(const fs::path& file, const Locate& locate, Store& store, Request& request) {
  const std::string text = read_text_file(file, largest_spec_file);
  if (trim(text).empty()) {
    throw Error(Fault::input, file.string() + " is empty", "Export the environment again, or write `conda: []`.");
  }
  SpecReader reader(file, locate, store, request);
  if (!is_environment_file(file, text)) return reader.read_lines(text);
  try {
    reader.read_environment(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    throw Error(Fault::input, fmt::format("{}:{}: {}", file.string(), error.mark.line + 1, error.msg),
                "An environment file is YAML, indented with spaces.");
  }
}

}  // namespace reprobox::images::conda

#include "images/pip/requirements.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "images/pip/line.hpp"
#include "images/pip/source_folder.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::pip {
namespace {

constexpr std::size_t requirements_size_limit = 8 * mebibyte;
constexpr std::size_t requirements_file_limit = 200;

// Where lines come from. Paths in them start at `folder`.
struct Origin {
  fs::path folder;
  std::string file;         // empty for a manifest's own list
  std::string_view option;  // what stands before each requirement of a file of constraints
};

class RequirementsReader {
 public:
  RequirementsReader(const Locate& locate, Store& store) : locate_(locate), store_(store) {}

  void add_text(std::string_view text, const Origin& origin) {
    static const RE2 comment(R"((^|\s)#.*)");
    const Strings lines = split_lines(text);
    for (std::size_t next = 0; next < lines.size();) {
      const std::size_t number = next + 1;
      std::string line;
      for (bool goes_on = true; goes_on && next < lines.size();) {
        std::string part = replace_all(lines[next++], "\u00a0", " ");
        RE2::Replace(&part, comment, "");
        part.erase(part.find_last_not_of(" \t") + 1);
        goes_on = part.ends_with('\\');
        line += part.substr(0, part.size() - (goes_on ? 1 : 0));
      }
      try {
        add_line(trim(line), origin);
      } catch (const Error& error) {
        if (origin.file.empty()) throw;
        throw Error(error.fault(), fmt::format("{}:{}: {}", origin.file, number, error.what()), error.remedy());
      }
    }
  }

  void add_file(const fs::path& file, std::string_view option) {
    if (std::ranges::count(open_, file) != 0) {
      throw Error(Fault::input, fmt::format("{} includes itself", file.filename().string()));
    }
    if (++files_read_ > requirements_file_limit) {
      throw Error(Fault::input, fmt::format("more than {} requirements files", requirements_file_limit));
    }
    open_.push_back(file);
    add_text(read_text_file(file, requirements_size_limit), {file.parent_path(), file.filename(), option});
    open_.pop_back();
  }

  Strings specs;

 private:
  void add_line(const std::string& line, const Origin& origin) {
    if (line.empty()) return;
    if (is_option_line(line)) {
      for (const Option& option : parse_options(line)) add_option(option, origin);
    } else {
      add_requirement(line, origin);
    }
  }

  void add_requirement(const std::string& line, const Origin& origin) {
    Requirement requirement = parse_requirement(line);
    if (is_local(requirement.location)) {
      const fs::path path = find(requirement.location, origin);
      requirement.location = fs::is_directory(path)
                                 ? store_source_folder(path, requirement.subdirectory, locate_, store_).text()
                                 : stored(path);
    }
    const std::string text = text_of(requirement);
    specs.push_back(text_of(Option{std::string(origin.option), text}));
  }

  void add_option(const Option& option, const Origin& origin) {
    if (option.name == "--requirement" || option.name.ends_with("-constraint")) {
      if (is_web_address(option.value)) {
        throw Error(Fault::input, fmt::format("the pip line `{}` reads a list from the web", text_of(option)),
                    "Save that file beside the manifest.");
      }
      const std::string_view constraint = option.name == "--constraint" ? constraint_option : build_constraint_option;
      add_file(find(option.value, origin), option.name == "--requirement" ? "" : constraint);
    } else if (holds_a_constraint(option.name)) {
      add_requirement(option.value, {origin.folder, origin.file, option.name});
    } else if (option.name == "--find-links" && is_local(option.value)) {
      add_links(find(option.value, origin));
    } else {
      specs.push_back(text_of(option));
    }
  }

  void add_links(const fs::path& folder) {
    if (!fs::is_directory(folder)) {
      throw Error(Fault::input, fmt::format("--find-links {} is not a folder", folder.filename().string()));
    }
    std::vector<fs::path> files(fs::directory_iterator(folder), {});
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      if (is_package_file(file.string())) specs.push_back("--find-links " + stored(locate_(file)));
    }
  }

  static bool is_local(const std::string& location) {
    return !location.empty() && !is_web_address(location) && !is_stored(location);
  }

  // Lists are as often written from the project's top as from their own folder, so both are tried.
  fs::path find(std::string name, const Origin& origin) const {
    if (RE2::Replace(&name, "^file:(//(localhost)?)?", "")) name = percent_decoded(name);
    const fs::path beside = origin.folder / name;
    fs::path path = locate_(fs::exists(beside) ? beside : fs::path(name));
    if (!fs::exists(path)) {
      throw Error(Fault::input, fmt::format("the pip packages name {}, which does not exist", name),
                  "A path starts at the manifest's folder.");
    }
    return path;
  }

  std::string stored(const fs::path& path) {
    std::string name = path.filename();
    if (!fs::is_regular_file(path) || !is_package_file(name)) {
      throw Error(Fault::input, fmt::format("{} is neither a wheel nor a source package", name),
                  "To read a requirements file, write -r before it.");
    }
    RE2::GlobalReplace(&name, R"([^\w.+!-])", "_");
    return StoredFile{store_.add_file(path), name}.text();
  }

  const Locate& locate_;
  Store& store_;
  std::vector<fs::path> open_;
  std::size_t files_read_ = 0;
};

}  // namespace

Strings read_requirements(const Strings& lines, const Locate& locate, Store& store) {
  RequirementsReader reader(locate, store);
  reader.add_text(join(lines, "\n"), {});
  return reader.specs;
}

Strings read_requirements_file(const fs::path& file, const Locate& locate, Store& store) {
  RequirementsReader reader(locate, store);
  reader.add_file(locate(file), "");
  return reader.specs;
}

}  // namespace reprobox::images::pip

// conda list in its three shapes, and environment.yml.
#include <fmt/core.h>
#include <re2/re2.h>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

// Empty for conda-forge, by whatever address.
std::string other_channel(const std::string& channel) {
  if (contains(channel, "conda-forge")) return "";
  return channel.ends_with("pkgs/main") ? "defaults" : channel;
}

bool read_conda_heading(Cursor& cursor) {
  static const RE2 columns(R"((?i)#?\s*Name\s+Version\s+Build(\s+Channel)?)");
  static const RE2 location(R"((?i)(?:# packages in environment at|List of packages in environment:) "?(.*?)[":]*)");
  static const RE2 platform(R"(# platform: (\S+))");
  static const RE2 preamble(
      R"(#|# (This file may be used to|\$ conda create|created-by:).*|@EXPLICIT|[\x{2500}\s-]{10,})");
  if (std::string channel; RE2::FullMatch(cursor.text(), columns, &channel)) {
    cursor.state.has_channels = !channel.empty();
    return cursor.heading(form::conda_list);
  }
  std::string value;
  if (RE2::FullMatch(cursor.text(), location, &value)) {
    return cursor.found(form::conda_list, {"prefix", "", value, "", false});
  }
  if (RE2::FullMatch(cursor.text(), platform, &value)) {
    add_platform(cursor.entry, value);
    return cursor.heading(contains(cursor.near(1) + cursor.near(2), "@EXPLICIT") ? form::conda_explicit
                                                                                 : form::conda_export);
  }
  return cursor.state.form.starts_with("conda") && RE2::FullMatch(cursor.text(), preamble) &&
         cursor.heading(std::string(cursor.state.form));
}

bool read_conda_row(Cursor& cursor) {
  static const RE2 row(R"((\w[\w.+-]*)\s+(v?\d[\w.+!-]*)\s+([\w.+]+|<pip>)(?:\s+(?:\[[\w, ]+\]\s+)?([\w./:@<>-]+))?)");
  static const RE2 usual_build(
      R"(\w*(h[0-9a-f]{7}|py\d*h?[0-9a-f]*|pypi)_\w+|\w*_(gnu|llvm|openblas|mkl|cp\d+)|<pip>)");
  std::string name, version, build, channel;
  if (!RE2::FullMatch(cursor.text(), row, &name, &version, &build, &channel)) return false;
  const auto looks_like_a_row = [](const std::string& text) {
    std::string its_build, its_channel;
    return RE2::FullMatch(text, row, nullptr, nullptr, &its_build, &its_channel) &&
           (its_channel == "conda-forge" || RE2::FullMatch(its_build, usual_build));
  };
  if (!cursor.in(form::conda_list) && !looks_like_a_row(cursor.text()) && !looks_like_a_row(cursor.near(1)))
    return false;
  if (!cursor.line().fenced && !contains(cursor.text(), "  ") &&
      build.find_first_of("0123456789") == std::string::npos && channel != "conda-forge") {
    return false;  // "Version 2 works fine"
  }
  if (channel.empty() && cursor.state.has_channels) channel = "defaults";
  return take_conda_package(cursor, form::conda_list, name, version, build, channel);
}

std::string yaml_value(std::string text) {
  static const RE2 comment(R"(\s+#.*)");
  static const RE2 quoted(R"re(^(?:"(.*)"|'(.*)')$)re");
  RE2::Replace(&text, comment, "");
  text = trim(text);
  RE2::Replace(&text, quoted, "\\1\\2");
  return text;
}

// Of a list that is written as [a, "b"].
Strings flow_items(const std::string& list) {
  static const RE2 flow_item(R"re([\s,]*("[^"]*"|'[^']*'|[^,\[\]\s][^,\[\]]*)\s*[,\]])re");
  Strings items;
  re2::StringPiece rest(list);
  rest.remove_prefix(1);
  for (std::string item; RE2::Consume(&rest, flow_item, &item);) items.push_back(yaml_value(item));
  return items;
}

// Takes a `pip: [...]` out of the text, and its requirements with it. False if there is none.
bool take_pip_list(Cursor& cursor, std::string& text) {
  static const RE2 pip_list(R"re(\{?\s*\bpip:\s*(\[(?:"[^"]*"|'[^']*'|[^\]"'])*\])\s*\}?)re");
  std::string list;
  if (cursor.state.section != "dependencies" || !RE2::PartialMatch(text, pip_list, &list)) return false;
  RE2::Replace(&text, pip_list, "");
  for (const std::string& item : flow_items(list)) take_requirement(cursor, form::environment_file, item);
  return cursor.heading(form::environment_file);
}

bool take_item(Cursor& cursor, std::string item) {
  ListState& state = cursor.state;
  if (take_pip_list(cursor, item)) return true;
  if (item == "pip:") {
    state.pip_indent = cursor.line().indent;
    return cursor.heading(form::environment_file);
  }
  if (state.section == "pip") {
    return cursor.leave_out(form::environment_file, "conda ignores a `pip` list that is not among the `dependencies`");
  }
  if (state.section == "channels") {
    if (other_channel(item).empty() || item == "nodefaults") return cursor.heading(form::environment_file);
    return cursor.leave_out(form::environment_file, "a channel other than conda-forge");
  }
  // Mail and chat programs eat indentation, and then == tells pip's lines from conda's.
  const bool for_pip =
      state.pip_indent != std::string::npos && (cursor.line().indent > state.pip_indent || contains(item, "=="));
  return for_pip ? take_requirement(cursor, form::environment_file, item)
                 : take_conda_spec(cursor, form::environment_file, item);
}

bool read_environment_key(Cursor& cursor) {
  static const RE2 key(R"((name|channels|dependencies|variables|prefix|pip):\s*(.*))");
  std::string name, value;
  if (!RE2::FullMatch(cursor.text(), key, &name, &value)) return false;
  const bool starts_file = name == "name" ? RE2::PartialMatch(cursor.near(1), "^(channels|dependencies):")
                                          : name == "dependencies" || name == "channels";
  if (!starts_file && !cursor.in(form::environment_file)) return false;
  if (name == "pip" && !value.empty() && !value.starts_with('[') && !value.starts_with('#')) return false;
  cursor.state.section = name;
  cursor.state.pip_indent = std::string::npos;
  if (name == "prefix") return cursor.found(form::environment_file, {"prefix", "", yaml_value(value), "", false});
  if (value.starts_with('[')) {
    take_pip_list(cursor, value);
    for (const std::string& item : flow_items(value)) take_item(cursor, item);
  }
  return cursor.heading(form::environment_file);
}

}  // namespace

bool take_conda_spec(Cursor& cursor, std::string_view form, const std::string& text) {
  static const RE2 spec(R"((?:(\S+)::)?(\w[\w.+-]*)(\s*[=<>!~]=?\s*[\w*][\w\s.*+!,|<>=~-]*|\s+\d[\w\s.*]*|))");
  static const RE2 exact(R"(==?([\w.+!]+)=([\w.+]+))");
  std::string channel, name, rest, version, build;
  if (!RE2::FullMatch(text, spec, &channel, &name, &rest)) return cursor.leave_out(form, "not a conda spec");
  if (RE2::FullMatch(rest, exact, &version, &build)) {
    return take_conda_package(cursor, form, name, version, build, channel);
  }
  return cursor.found(form, {"conda", to_lower(name), to_lower(name) + rest, other_channel(channel), false});
}

bool take_conda_package(Cursor& cursor, std::string_view form, const std::string& name, const std::string& version,
                        const std::string& build, const std::string& channel) {
  if (channel == "<develop>" || build == "dev_0") return cursor.leave_out(form, "an editable install");
  if (channel == "pypi" || build == "pypi_0" || build == "<pip>") {
    return take_requirement(cursor, form, name + "==" + version);
  }
  const std::string spec = fmt::format("{}={}{}{}", to_lower(name), version, build.empty() ? "" : "=", build);
  return cursor.found(form, {"conda", to_lower(name), spec, other_channel(channel), false});
}

void add_platform(Entry& entry, const std::string& platform) {
  if (platform.starts_with("osx") || platform.starts_with("win")) {
    entry.facts.push_back({"foreign", "", platform.starts_with("osx") ? "macOS" : "Windows", "", false});
  } else if (platform == "linux-64" || platform == "linux-aarch64") {
    entry.facts.push_back({"arch", "", platform == "linux-64" ? "amd64" : "arm64", "", false});
  }
}

bool read_conda(Cursor& cursor) {
  static const RE2 exported(R"(([a-z_0-9][a-z0-9_.+-]*)=(v?\d[\w.+!]*)(?:=([\w.+]+))?)");
  static const RE2 address(
      R"((?:https?|file)://(\S+)/([\w-]+)/([^/\s]+)-([^-/\s]+)-([^-/\s]+)\.(?:conda|tar\.bz2)(?:#\S+)?)");
  std::string name, version, build, channel, platform;
  if (cursor.text().starts_with("__")) return false;  // a virtual package in `conda info`
  if (RE2::FullMatch(cursor.text(), exported, &name, &version, &build) &&
      (!build.empty() || cursor.in(form::conda_export))) {
    return take_conda_package(cursor, form::conda_export, name, version, build, "");
  }
  if (RE2::FullMatch(cursor.text(), address, &channel, &platform, &name, &version, &build)) {
    version = replace_all(replace_all(version, "%21", "!"), "%2B", "+");
    channel = channel.ends_with("pkgs/main") ? channel : channel.substr(channel.rfind('/') + 1);
    take_conda_package(cursor, form::conda_explicit, name, version, build, channel);
    add_platform(cursor.entry, platform);
    return true;
  }
  return read_conda_heading(cursor) || read_conda_row(cursor);
}

bool read_environment_file(Cursor& cursor) {
  static const RE2 item(R"([-*]\s+(.*))");
  static const RE2 variable(R"((\w+):\s*(.*))");
  if (read_environment_key(cursor)) return true;
  if (!cursor.in(form::environment_file)) return false;
  const std::string& section = cursor.state.section;
  std::string name, value;
  if (section == "variables" && cursor.line().indent > 0 && RE2::FullMatch(cursor.text(), variable, &name, &value)) {
    return cursor.found(form::environment_file, {"env", name, yaml_value(value), "", false});
  }
  return (section == "dependencies" || section == "channels" || section == "pip") &&
         RE2::FullMatch(cursor.text(), item, &value) && take_item(cursor, yaml_value(value));
}

}  // namespace reprobox::pasted

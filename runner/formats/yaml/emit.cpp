#include "runner/formats/yaml/emit.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace reprobox::yaml {
namespace {

// We read every scalar as text, but editors and other tools would take these for numbers, flags or dates.
bool looks_typed(const std::string& text) {
  static const Strings flags{"true", "false", "yes", "no", "on", "off", "y", "n", "<<"};
  return text.find_first_not_of("0123456789.:+-_eExXo") == std::string::npos ||
         std::ranges::find(flags, to_lower(text)) != flags.end();
}

bool needs_quotes(const std::string& text) { return looks_typed(text) || printable_line(text) != text; }

// yaml-cpp writes a block without indentation or chomping marks, so only such text reads back the same.
bool fits_a_block(const std::string& text) {
  return text.ends_with('\n') && !text.ends_with("\n\n") && std::isgraph(static_cast<unsigned char>(text[0])) != 0 &&
         printable(text) == text;
}

class Writer {
 public:
  Writer(const Strings& key_order, const Comments& comments) : key_order_(key_order), comments_(comments) {
    out_.SetNullFormat(YAML::LowerNull);
  }

  std::string text() const { return out_.c_str(); }

  void write(const Json& value, const Json::json_pointer& path) {
    if (value.is_object()) return write_map(value, path);
    if (value.is_array()) return write_list(value, path);
    if (value.is_null()) {
      out_ << YAML::Null;
    } else if (value.is_string()) {
      write_text(value);
    } else {
      out_ << value.dump();
    }
    const auto comment = comments_.find(path.to_string());
    if (comment != comments_.end()) out_ << YAML::Comment(printable_line(comment->second));
  }

 private:
  void write_text(const std::string& text) {
    if (fits_a_block(text)) {
      out_ << YAML::Literal << text.substr(0, text.size() - 1);
    } else if (needs_quotes(text)) {
      out_ << YAML::DoubleQuoted << text;
    } else {
      out_ << text;
    }
  }

  void write_list(const Json& list, const Json::json_pointer& path) {
    const bool is_command = !path.empty() && path.back() == "command";
    out_ << (list.empty() || is_command ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (is_command && contains(list[i].get<std::string>(), "\n")) {
        out_ << YAML::DoubleQuoted << list[i].get<std::string>();
      } else {
        write(list[i], path / i);
      }
    }
    out_ << YAML::EndSeq;
  }

  void write_map(const Json& map, const Json::json_pointer& path) {
    Strings keys;
    for (const auto& item : map.items()) keys.push_back(item.key());
    std::ranges::stable_sort(keys, {}, [&](const std::string& key) { return std::ranges::find(key_order_, key); });
    out_ << (map.empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const std::string& key : keys) {
      out_ << YAML::Key << (needs_quotes(key) ? YAML::DoubleQuoted : YAML::Auto) << key << YAML::Value;
      write(map.at(key), path / key);
    }
    out_ << YAML::EndMap;
  }

  const Strings& key_order_;
  const Comments& comments_;
  YAML::Emitter out_;
};

}  // namespace

std::string emit(const Json& value, const Strings& key_order, const Comments& comments) {
  std::string heading;
  if (const auto found = comments.find(""); found != comments.end()) {
    for (const std::string& line : split_lines(printable(found->second))) heading += trim("# " + line) + "\n";
  }
  Writer writer(key_order, comments);
  writer.write(value, Json::json_pointer());
  return heading + writer.text() + "\n";
}

}  // namespace reprobox::yaml

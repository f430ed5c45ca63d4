#include "images/client/configuration.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>

#include "images/client/client.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

std::optional<std::string> variable_value(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

constexpr std::string_view setting_names =
    "debian_mirror debian_security_mirror debian_components debian_keyring debian_image "
    "ubuntu_mirror ubuntu_ports_mirror ubuntu_components ubuntu_keyring ubuntu_image "
    "debian_archive_mirror ubuntu_archive_mirror registries slurm_options slurm_shared slurm_store kvm install_in_vm";

}  // namespace

std::optional<fs::path> configuration_file() {
  if (const auto named = variable_value("REPROBOX_CONFIG")) return *named;
  const fs::path home = variable_value("HOME").value_or("/");
  fs::path file = fs::path(variable_value("XDG_CONFIG_HOME").value_or(home / ".config")) / "reprobox/config.yaml";
  std::error_code unreadable;
  return fs::exists(file, unreadable) ? std::optional(file) : std::nullopt;
}

std::map<std::string, std::string> read_configuration(const fs::path& file) {
  const auto fault = [&](const YAML::Mark& mark, const std::string& message) {
    return Error(Fault::input, fmt::format("{}:{}: {}", file.native(), mark.line + 1, message),
                 "Each line reads like `debian_mirror: http://mirror.example.invalid/debian`.");
  };
  try {
    const YAML::Node root = YAML::Load(read_text_file(file, 64 * kibibyte));
    if (!root.IsMap() && !root.IsNull()) throw fault(root.Mark(), "expected names and values");
    std::map<std::string, std::string> values;
    for (const auto& entry : root) {
      const std::string name = replace_all(to_lower(entry.first.Scalar()), "-", "_");
      if (const Strings known = split(setting_names); std::ranges::count(known, name) == 0) {
        const std::optional<std::string> nearest = nearest_word(name, known);
        throw fault(entry.first.Mark(),
                    fmt::format("'{}' is not a setting; {}", name,
                                nearest ? "did you mean " + *nearest + "?" : "they are " + listed(known)));
      }
      if (entry.second.IsNull()) continue;
      const bool is_list = name == "registries" && entry.second.IsSequence();
      if (!entry.second.IsScalar() && !is_list) throw fault(entry.first.Mark(), name + " takes one value");
      if (!values.emplace(name, is_list ? join(entry.second.as<Strings>(), " ") : trim(entry.second.Scalar())).second)
        throw fault(entry.first.Mark(), name + " is set twice");
    }
    return values;
  } catch (const YAML::Exception& error) {
    throw fault(error.mark, error.msg);
  }
}

std::optional<std::string> configured(std::string_view key) {
  if (auto value = variable_value("REPROBOX_" + to_upper(key))) return value;
  const std::optional<fs::path> file = configuration_file();
  if (!file) return std::nullopt;
  const auto values = read_configuration(*file);
  const auto found = values.find(std::string(key));
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

bool configured_flag(std::string_view name, bool otherwise) {
  const std::optional<std::string> value = configured(name);
  if (!value) return otherwise;
  const std::string word = to_lower(trim(*value));
  if (word == "true" || word == "false") return word == "true";
  throw Error(Fault::input, fmt::format("the setting `{}` is '{}'", name, printable_line(*value, 40)),
              "Write true or false.");
}

}  // namespace reprobox::images

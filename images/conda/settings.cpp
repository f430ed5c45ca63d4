#include "images/conda/settings.hpp"

#include <yaml-cpp/yaml.h>

#include <cstdlib>

#include "sandbox/base/error.hpp"

namespace reprobox::images::conda {
namespace {

constexpr std::string_view network_keys =
    "channel_alias custom_channels custom_multichannels default_channels mirrored_channels proxy_servers ssl_verify "
    "cacert_path ssl_no_revoke remote_connect_timeout_secs remote_max_retries remote_backoff_factor download_threads "
    "local_repodata_ttl repodata_use_zst repodata_has_zst use_sharded_repodata use_lockfiles";

// The client puts the value of ${NAME} in place as it reads a file.
std::string with_variables(std::string text) {
  for (std::size_t start = text.find("${"); start != std::string::npos; start = text.find("${", start + 1)) {
    const std::size_t end = text.find('}', start);
    if (end == std::string::npos) break;
    const char* value = std::getenv(text.substr(start + 2, end - start - 2).c_str());
    if (value != nullptr) text.replace(start, end + 1 - start, value);
  }
  return text;
}

Json setting_of(const YAML::Node& node) {
  if (node.IsScalar()) return with_variables(node.Scalar());
  Json value = node.IsMap() ? Json::object() : Json::array();
  for (const auto& item : node) {
    if (node.IsMap()) {
      value[item.first.Scalar()] = setting_of(item.second);
    } else {
      value.push_back(setting_of(item));
    }
  }
  return value;
}

void add_settings(const YAML::Node& file, Settings& settings) {
  if (!file.IsMap()) return;
  for (const YAML::Node& channel : file["channels"]) settings.channels.push_back(with_variables(channel.Scalar()));
  for (const std::string& key : split(network_keys)) {
    if (!file[key] || file[key].IsNull()) continue;
    Json value = setting_of(file[key]);
    if (settings.network.contains(key)) value.merge_patch(settings.network[key]);
    settings.network[key] = std::move(value);
  }
}

}  // namespace

Settings read_settings(const Strings& files) {
  Settings settings;
  for (const std::string client : {"CONDA_", "MAMBA_"}) {
    if (const char* alias = std::getenv((client + "CHANNEL_ALIAS").c_str())) settings.network["channel_alias"] = alias;
  }
  if (const char* channels = std::getenv("CONDA_CHANNELS")) settings.channels = split(channels, ", ");
  for (const std::string& file : files) {
    try {
      add_settings(YAML::Load(read_text_file(file, mebibyte)), settings);
    } catch (const YAML::Exception& error) {
      throw Error(Fault::machine, fmt::format("{}:{}: {}", file, error.mark.line + 1, error.msg),
                  "Mend this conda configuration file.");
    }
  }
  for (std::string& channel : settings.channels) channel.resize(channel.find_last_not_of('/') + 1);
  return settings;
}

Strings urls_in(const Settings& settings) {
  Strings urls = settings.channels;
  for (const Json& value : settings.network.flatten()) {
    if (value.is_string()) urls.push_back(value);
  }
  std::erase_if(urls, [](const std::string& url) { return !contains(url, "://"); });
  return urls;
}

void link_credentials(const fs::path& home) {
  const char* real_home = std::getenv("HOME");
  if (real_home == nullptr) return;
  for (const char* name : {".netrc", ".mamba/auth", ".continuum"}) {
    std::error_code unreadable;
    if (!fs::exists(fs::path(real_home) / name, unreadable)) continue;
    fs::create_directories((home / name).parent_path());
    fs::create_symlink(fs::absolute(real_home) / name, home / name);
  }
}

std::string without_credentials(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos || url.starts_with("file:")) return url;
  std::string rest = without_logins(url).substr(scheme + 3);
  const auto end_of_part = [&](std::size_t from) { return std::min(rest.find('/', from), rest.size()); };
  if (const std::size_t path = end_of_part(0); rest.compare(path, 3, "/t/") == 0) {
    rest.erase(path, end_of_part(path + 3) - path);
  }
  return url.substr(0, scheme + 3) + rest;
}

}  // namespace reprobox::images::conda

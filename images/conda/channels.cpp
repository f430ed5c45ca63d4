#include "images/conda/channels.hpp"

#include <algorithm>

#include "images/conda/fence.hpp"
#include "images/conda/match_spec.hpp"
#include "images/conda/version.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::conda {
namespace {

constexpr std::string_view url_label_mark = "url-";

std::string url_label(const std::string& url) {
  return std::string(url_label_mark) + sha256(without_credentials(url)).substr(0, 32);
}

bool has_item(const Strings& items, const std::string& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

}  // namespace

std::string label_in(const Package& package) {
  const auto found = package.details.find("channel");
  return found != package.details.end() && found->is_string() ? found->get<std::string>() : "conda-forge";
}

std::string base_of_file(const std::string& url) {
  const std::size_t name = url.rfind('/');
  const std::size_t folder = url.rfind('/', name - 1);
  return url.substr(0, folder > url.find("://") + 2 ? folder : name);
}

void Channels::learn(const Strings& specs) {
  const std::lock_guard guard(mutex_);
  for (const std::string& text : specs) {
    if (!contains(text, "://")) continue;
    if (const auto channel = channel_in_option(text)) {
      urls_.insert(*channel);
    } else if (const auto spec = parse_spec(text)) {
      urls_.insert(spec->file.empty() ? spec->channel : base_of_file(spec->file));
    }
  }
}

Strings Channels::known_urls() {
  const std::lock_guard guard(mutex_);
  return {urls_.begin(), urls_.end()};
}

std::string Channels::forge() {
  for (const std::string& channel : client_.configured_channels()) {
    if (channel == "conda-forge" || channel.ends_with("/conda-forge")) return channel;
  }
  return "conda-forge";
}

bool Channels::is_forge(const std::string& base) {
  return has_item(client_.bases_of(forge()), base) || has_item(client_.bases_of("conda-forge"), base) ||
         base == client_.default_base();
}

Strings Channels::of_request(const Strings& specs) {
  learn(specs);
  Strings channels;
  for (const std::string& text : specs) {
    if (const auto channel = channel_in_option(text)) add_once(channels, channel_of(*channel));
  }
  if (channels.empty()) channels = client_.configured_channels();
  const bool with_defaults = std::erase(channels, "nodefaults") == 0;
  const bool all_configured = channels == client_.configured_channels();
  if (channels.empty() || (with_defaults && !all_configured)) add_once(channels, forge());
  for (const std::string& text : specs) {
    const auto spec = parse_spec(text);
    if (spec && !spec->channel.empty()) add_once(channels, channel_of(spec->channel));
  }
  for (const std::string& channel : channels) require_grants(channel);
  return channels;
}

Strings Channels::fallback_for(const Strings& specs) {
  if (std::ranges::any_of(specs, [](const std::string& text) { return channel_in_option(text) == "nodefaults"; }))
    return {};
  Strings channels = client_.configured_channels();
  std::erase(channels, "nodefaults");
  add_once(channels, forge());
  return channels;
}

Strings Channels::of_packages(const Packages& packages) {
  Strings channels = client_.configured_channels();
  std::erase(channels, "nodefaults");
  for (const Package& package : packages) {
    if (!is_stored(package.file)) add_once(channels, channel_of(label_in(package)));
  }
  if (channels.empty()) channels.push_back(forge());
  for (const std::string& channel : channels) require_grants(channel);
  return channels;
}

bool Channels::is_trusted(const std::string& channel) {
  const Strings& configured = client_.configured_channels();
  if (channel == "conda-forge" || has_item(configured, channel)) return true;
  const Strings bases = client_.bases_of(channel);
  return std::all_of(bases.begin(), bases.end(), [&](const std::string& base) {
    return is_forge(base) || std::any_of(configured.begin(), configured.end(),
                                         [&](const std::string& own) { return has_item(client_.bases_of(own), base); });
  });
}

void Channels::require_grants(const std::string& channel) {
  if (is_trusted(channel)) return;
  const std::string what = "the conda channel " + without_credentials(channel);
  context_.grants.require("network", what);
  if (channel.starts_with("file:")) context_.grants.require("host", what);
}

std::string Channels::label_of(const std::string& base, const std::string& name) {
  if (is_forge(base) || name == "conda-forge") return "conda-forge";
  if (is_channel(name) && !contains(name, "://") && client_.bases_of(name) == Strings{base}) return name;
  // A later run may start from a lock or a record, and never read the request.
  context_.store.remember({{"conda channel", url_label(base)}}, without_credentials(base));
  return url_label(base);
}

std::string Channels::channel_of(const std::string& label) {
  if (!is_channel(label))
    throw Error(Fault::input, fmt::format("\"{}\" is not a conda channel", printable_line(label)));
  if (label == "conda-forge") return forge();
  if (!label.starts_with(url_label_mark) || label.size() != url_label("").size()) return label;
  for (const std::string& url : known_urls()) {
    if (url_label(url) == label) return url;
  }
  for (const std::string& channel : client_.configured_channels()) {
    for (const std::string& base : client_.bases_of(channel)) {
      if (url_label(base) == label) return contains(channel, "://") ? channel : base;
    }
  }
  if (const auto url = context_.store.recall({{"conda channel", label}})) return *url;
  throw Error(Fault::environment, "a conda package comes from a channel that is not configured on this machine",
              "Add that channel to your conda configuration, or ask for a bundle made with `pack --full`.");
}

std::string Channels::download_address(const Package& package) {
  if (!is_word(package.file, "._-+!%/~=@") || contains(package.file, "..") || !is_package_file(package.file)) {
    throw Error(Fault::input, fmt::format("\"{}\" is not a conda package file", printable_line(package.file)),
                "Write the lock again with `reprobox lock`.");
  }
  const std::string channel = channel_of(label_in(package));
  require_grants(channel);
  if (!can_fence() && !is_trusted(channel)) {
    context_.grants.require("weak",
                            "downloading from " + without_credentials(channel) + " on a kernel without Landlock");
  }
  return client_.download_address(client_.bases_of(channel).front() + "/" + package.file, known_urls());
}

}  // namespace reprobox::images::conda

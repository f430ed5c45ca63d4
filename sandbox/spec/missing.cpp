#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::pair<Setting, std::string_view> setting_ids[] = {{Setting::stack, "limit:stack"},
                                                                {Setting::nofile, "limit:nofile"},
                                                                {Setting::address_space, "limit:address_space"},
                                                                {Setting::file_size, "limit:file_size"},
                                                                {Setting::disk, "limit:disk"},
                                                                {Setting::processes, "limit:processes"},
                                                                {Setting::memory, "limit:memory"},
                                                                {Setting::cpus, "limit:cpus"},
                                                                {Setting::aslr, "system:aslr"},
                                                                {Setting::clock, "system:clock"},
                                                                {Setting::dir_order, "system:dir_order"},
                                                                {Setting::arch, "arch"},
                                                                {Setting::cpu, "cpu"},
                                                                {Setting::watch, "watch"}};

}  // namespace

std::string_view setting_id(Setting setting) {
  for (const auto& [known, id] : setting_ids) {
    if (known == setting) return id;
  }
  return {};
}

std::optional<Setting> setting_with_id(std::string_view id) {
  for (const auto& [setting, known] : setting_ids) {
    if (known == id) return setting;
  }
  return std::nullopt;
}

Strings sentences(const std::vector<Missing>& missing) {
  Strings all;
  for (const Missing& entry : missing) all.push_back(entry.sentence);
  return all;
}

}  // namespace reprobox::sandbox

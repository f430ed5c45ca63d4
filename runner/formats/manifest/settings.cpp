#include "runner/formats/manifest/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/formats/manifest/environment.hpp"

namespace reprobox {
namespace {

using sandbox::Limits;
using sandbox::System;
using sandbox::unlimited;

[[noreturn]] void refuse_value(const yaml::Node& node, std::string_view what, std::string remedy) {
  node.fail(fmt::format("`{}` is not {} for `{}`", printable_line(node.text, 60), what, node.key), std::move(remedy));
}

bool says_unlimited(const std::string& text) { return to_lower(trim(text)) == "unlimited"; }

Json spell_size(std::uint64_t bytes) { return bytes == unlimited ? "unlimited" : exact_size(bytes); }
Json spell_count(std::uint64_t count) { return count == unlimited ? Json("unlimited") : Json(count); }

Setting size_limit(const std::string& name, std::uint64_t Limits::*member, std::uint64_t least) {
  const auto bytes_in = [](const std::string& text) { return says_unlimited(text) ? unlimited : parse_size(text); };
  const auto read = [=](const yaml::Node& node) {
    const std::optional<std::uint64_t> bytes = bytes_in(node.as_text(name + ": 64M"));
    if (!bytes) refuse_value(node, "a size", "Write a number with K, M or G, such as 8M, or `unlimited`.");
    if (*bytes < least) {
      refuse_value(node, "a usable size",
                   fmt::format("The least is {}. A bare number counts bytes: add K, M or G.", exact_size(least)));
    }
    return spell_size(*bytes);
  };
  return {"limit:" + name, read,
          [=](const Json& value, sandbox::Spec& spec) { spec.limits.*member = bytes_in(value).value(); },
          spell_size(Limits().*member)};
}

Setting count_limit(const std::string& name, std::uint64_t Limits::*member) {
  const auto read = [=](const yaml::Node& node) {
    const std::string& text = node.as_text(name + ": 2");
    const std::optional<std::uint64_t> count = says_unlimited(text) ? unlimited : parse_number(text);
    if (!count || *count == 0) refuse_value(node, "a count", "Write a whole number from 1 up, or `unlimited`.");
    return spell_count(*count);
  };
  const auto apply = [=](const Json& value, sandbox::Spec& spec) {
    spec.limits.*member = value.is_string() ? unlimited : value.get<std::uint64_t>();
  };
  return {"limit:" + name, read, apply, spell_count(Limits().*member)};
}

template <typename Value>
Setting system_setting(const std::string& name, Value System::*member, std::function<Json(const yaml::Node&)> read) {
  return {"system:" + name, std::move(read),
          [=](const Json& value, sandbox::Spec& spec) { value.get_to(spec.system.*member); }, System().*member};
}

Json read_uid(const yaml::Node& node) {
  const std::optional<std::uint64_t> uid = parse_number(node.as_text("uid: 1000"));
  if (!uid || *uid >= 0xffffffff) refuse_value(node, "a user id", "Write a number from 0 to 4294967294.");
  return *uid;
}

Json read_hostname(const yaml::Node& node) {
  const std::string& name = node.as_text("hostname: builder");
  if (name.empty() || name.size() > 64 || printable_line(name) != name || contains(name, " ")) {
    refuse_value(node, "a host name", "Write 1 to 64 characters, without spaces.");
  }
  return name;
}

Setting umask_setting() {
  const auto read = [](const yaml::Node& node) -> Json {
    const std::optional<std::uint64_t> mask = parse_number(replace_all(node.as_text("umask: \"022\""), "0o", ""), 8);
    if (!mask || *mask > 0777) refuse_value(node, "a mask", "Write three octal digits, such as 022.");
    return fmt::format("{:03o}", *mask);
  };
  const auto apply = [](const Json& value, sandbox::Spec& spec) {
    spec.system.umask = parse_number(value_text(value), 8).value();
  };
  return {"system:umask", read, apply, fmt::format("{:03o}", System().umask)};
}

}  // namespace

const std::vector<Setting>& settings() {
  static const std::vector<Setting> table{
      size_limit("stack", &Limits::stack, 16 * kibibyte),
      count_limit("nofile", &Limits::nofile),
      size_limit("address_space", &Limits::address_space, mebibyte),
      size_limit("file_size", &Limits::file_size, 0),
      size_limit("shm", &Limits::shm, 4 * kibibyte),
      size_limit("disk", &Limits::disk, 64 * kibibyte),
      size_limit("memory", &Limits::memory, mebibyte),
      count_limit("processes", &Limits::processes),
      count_limit("cpus", &Limits::cpus),
      umask_setting(),
      system_setting("uid", &System::uid, read_uid),
      system_setting("aslr", &System::aslr, &yaml::Node::as_flag),
      system_setting("hostname", &System::hostname, read_hostname),
      system_setting("tmp_exec", &System::tmp_exec, &yaml::Node::as_flag),
      system_setting("tty", &System::tty, &yaml::Node::as_flag),
  };
  return table;
}

const Setting* find_setting(const std::string& id) {
  const auto found = std::ranges::find(settings(), id, &Setting::id);
  return found == settings().end() ? nullptr : &*found;
}

}  // namespace reprobox

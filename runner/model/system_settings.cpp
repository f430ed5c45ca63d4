// The keys of `system`.
#include <fmt/core.h>

#include "runner/model/environment.hpp"
#include "runner/model/settings.hpp"
#include "runner/model/surroundings.hpp"

namespace reprobox {
namespace {

using sandbox::System;

template <typename Value>
Setting system_setting(const std::string& name, Value System::*member, std::function<Json(const std::string&)> read) {
  return {name, std::move(read), [=](const Json& value, sandbox::Spec& spec) { value.get_to(spec.system.*member); },
          System().*member};
}

Setting flag_setting(const std::string& name, bool System::*member) {
  return system_setting(name, member, [=](const std::string& text) { return read_flag(name, text); });
}

Json read_uid(const std::string& text) {
  const std::optional<std::uint64_t> uid = parse_number(text);
  if (!uid || *uid >= 0xffffffff) refuse_value("uid", text, "a user id", "Write a number from 0 to 4294967294.");
  return *uid;
}

Json read_hostname(const std::string& name) {
  if (name.empty() || name.size() > 64 || printable_line(name) != name || contains(name, " ")) {
    refuse_value("hostname", name, "a host name", "Write 1 to 64 characters, without spaces.");
  }
  return name;
}

Setting umask_setting() {
  const auto read = [](const std::string& text) -> Json {
    const std::optional<std::uint64_t> mask = parse_number(replace_all(text, "0o", ""), 8);
    if (!mask || *mask > 0777) refuse_value("umask", text, "a mask", "Write three octal digits, such as 022.");
    return fmt::format("{:03o}", *mask);
  };
  const auto apply = [](const Json& value, sandbox::Spec& spec) {
    spec.system.umask = parse_number(value_text(value), 8).value();
  };
  return {"umask", read, apply, fmt::format("{:03o}", System().umask)};
}

}  // namespace

const std::vector<Setting>& system_settings() {
  static const std::vector<Setting> table{
      umask_setting(),
      system_setting("uid", &System::uid, read_uid),
      flag_setting("aslr", &System::aslr),
      system_setting("hostname", &System::hostname, read_hostname),
      flag_setting("tmp_exec", &System::tmp_exec),
      flag_setting("tty", &System::tty),
      workdir_setting(),
      clock_setting(),
      dir_order_setting(),
  };
  return table;
}

}  // namespace reprobox

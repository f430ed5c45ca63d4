// The keys of `limits`.
#include <fmt/core.h>

#include "runner/model/settings.hpp"

namespace reprobox {
namespace {

using sandbox::Limits;
using sandbox::unlimited;

bool says_unlimited(const std::string& text) { return to_lower(trim(text)) == "unlimited"; }
Json spell_size(std::uint64_t bytes) { return bytes == unlimited ? "unlimited" : exact_size(bytes); }
Json spell_count(std::uint64_t count) { return count == unlimited ? Json("unlimited") : Json(count); }

Setting size_limit(const std::string& name, std::uint64_t Limits::*member, std::uint64_t least, std::uint64_t step) {
  const auto bytes_in = [](const std::string& text) { return says_unlimited(text) ? unlimited : parse_size(text); };
  const auto read = [=](const std::string& text) {
    const std::optional<std::uint64_t> bytes = bytes_in(text);
    if (!bytes) refuse_value(name, text, "a size", "Write a number with K, M or G, such as 8M, or `unlimited`.");
    if (*bytes < least) {
      refuse_value(name, text, "a usable size",
                   fmt::format("The least is {}. A bare number counts bytes: add K, M or G.", exact_size(least)));
    }
    return spell_size(*bytes);
  };
  const auto apply = [=](const Json& value, sandbox::Spec& spec) { spec.limits.*member = bytes_in(value).value(); };
  return {name, read, apply, spell_size(Limits().*member), [=](const Json& value) { return bytes_in(value).value(); },
          step};
}

Setting count_limit(const std::string& name, std::uint64_t Limits::*member) {
  const auto read = [=](const std::string& text) {
    const std::optional<std::uint64_t> count = says_unlimited(text) ? unlimited : parse_number(text);
    if (!count || *count == 0) refuse_value(name, text, "a count", "Write a whole number from 1 up, or `unlimited`.");
    return spell_count(*count);
  };
  const auto number = [](const Json& value) { return value.is_string() ? unlimited : value.get<std::uint64_t>(); };
  const auto apply = [=](const Json& value, sandbox::Spec& spec) { spec.limits.*member = number(value); };
  return {name, read, apply, spell_count(Limits().*member), number};
}

}  // namespace

const std::vector<Setting>& limit_settings() {
  constexpr std::uint64_t page = 4 * kibibyte;
  static const std::vector<Setting> table{
      size_limit("stack", &Limits::stack, 16 * kibibyte, page),
      count_limit("nofile", &Limits::nofile),
      size_limit("address_space", &Limits::address_space, mebibyte, mebibyte),
      size_limit("file_size", &Limits::file_size, 0, 1),
      size_limit("shm", &Limits::shm, 4 * kibibyte, page),
      size_limit("disk", &Limits::disk, 64 * kibibyte, page),
      size_limit("memory", &Limits::memory, mebibyte, mebibyte),
      count_limit("processes", &Limits::processes),
      count_limit("cpus", &Limits::cpus),
  };
  return table;
}

}  // namespace reprobox

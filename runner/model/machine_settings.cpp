// The keys of `machine`, but for `sysctl`.
#include "runner/model/environment.hpp"
#include "runner/model/settings.hpp"

namespace reprobox {
namespace {

// The kernel and its page size choose a package together, before there is a Spec.
void applied_elsewhere(const Json& /*value*/, sandbox::Spec& /*spec*/) {}

Json read_page_size(const std::string& text) {
  const std::optional<std::uint64_t> bytes = parse_size(text);
  if (bytes != 4 * kibibyte && bytes != 16 * kibibyte && bytes != 64 * kibibyte) {
    refuse_value("page_size", text, "a page size", "Write 4K or, for arm64, 16K. 64K needs a kernel of your own.");
  }
  return exact_size(*bytes);
}

Setting memory_setting() {
  const auto read = [](const std::string& text) -> Json {
    const std::optional<std::uint64_t> bytes = parse_size(text);
    if (!bytes || *bytes < 128 * mebibyte || *bytes > 1024 * gibibyte) {
      refuse_value("memory", text, "a size", "Write one from 128M to 1T, such as 512M or 4G.");
    }
    return exact_size(*bytes / mebibyte * mebibyte);
  };
  const auto bytes_in = [](const Json& value) { return parse_size(value_text(value)).value(); };
  const auto apply = [=](const Json& value, sandbox::Spec& spec) { spec.machine.value().memory = bytes_in(value); };
  // What the kernel takes for itself varies by some MiB from boot to boot, so a finer threshold would be chance.
  return {"memory", read, apply, exact_size(sandbox::Machine().memory), bytes_in, 16 * mebibyte};
}

Setting cores_setting() {
  const auto read = [](const std::string& text) -> Json {
    const std::optional<std::uint64_t> count = parse_number(text);
    if (!count || *count == 0 || *count > 255) refuse_value("cores", text, "a count", "Write a number from 1 to 255.");
    return *count;
  };
  const auto apply = [](const Json& value, sandbox::Spec& spec) { value.get_to(spec.machine.value().cores); };
  return {"cores", read, apply, sandbox::Machine().cores, [](const Json& value) { return value.get<std::uint64_t>(); }};
}

}  // namespace

const std::vector<Setting>& machine_settings() {
  // The manifest's reader checks a kernel's name, and finds its file.
  static const std::vector<Setting> table{
      memory_setting(),
      cores_setting(),
      {"kernel", [](const std::string& text) -> Json { return trim(text); }, applied_elsewhere, "default"},
      {"page_size", read_page_size, applied_elsewhere, "4K"},
  };
  return table;
}

}  // namespace reprobox

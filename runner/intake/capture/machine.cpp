#include "runner/intake/capture/machine.hpp"

#include <algorithm>

#include "runner/formats/record/new_record.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t largest_generated_file = 512 * mebibyte;

void take_locales(const Observation& seen, Strings& apt_specs, Draft& draft) {
  const std::string archive_name = "/usr/lib/locale/locale-archive";
  if (!seen.activity.used.contains(archive_name)) return;
  const std::string archive = small_file(archive_name, largest_generated_file);
  std::set<std::string> commands;
  for (const auto& [variable, name] : seen.invocation.variables) {
    const Strings parts = split(name, ".");
    if ((variable != "LANG" && !variable.starts_with("LC_")) || parts.empty() || parts.size() > 2 ||
        !contains(name, "_"))
      continue;
    const std::string charset = parts.size() == 2 ? to_lower(replace_all(parts[1], "-", "")) : "";
    if (!contains(archive, parts[0] + (charset.empty() ? "" : "." + charset) + '\0')) continue;
    const std::string map = charset == "utf8" ? "UTF-8" : charset.empty() ? "ISO-8859-1" : to_upper(parts[1]);
    commands.insert(shell_command({"localedef", "-i", parts[0], "-f", map, name}));
  }
  draft.setup.insert(draft.setup.end(), commands.begin(), commands.end());
  const auto is_locales = [](const std::string& spec) { return spec.starts_with("locales="); };
  if (!commands.empty() && std::ranges::none_of(apt_specs, is_locales)) apt_specs.emplace_back("locales");
}

void take_loader_cache(const Observation& seen, const Inventory& inventory, Draft& draft) {
  const std::string cache = small_file("/etc/ld.so.cache", largest_generated_file);
  Paths folders;
  for (const std::string& library : seen.activity.libraries) {
    if (inventory.loose.contains(real_path(library)) && contains(cache, library + '\0'))
      folders.insert(fs::path(library).parent_path());
  }
  if (folders.empty()) return;
  draft.document["files"]["/etc/ld.so.conf.d/captured.conf"] = {
      {"text", join({folders.begin(), folders.end()}, "\n") + "\n"}};
  draft.setup.emplace_back("ldconfig");
}

void take_account(const Observation& seen, Draft& draft) {
  const Json uid = draft.document.value(Json::json_pointer("/system/uid"), Json());
  if (uid.is_null() || !seen.activity.used.contains("/etc/passwd")) return;
  // An account may also come from a directory service, and the login then still sets the name.
  if (!contains(small_file("/etc/passwd"), fmt::format(":x:{}:", uid.dump())) &&
      seen.invocation.variable("LOGNAME").empty())
    return;
  draft.document["files"]["/etc/passwd"] = {
      {"text", fmt::format("root:x:0:0::/root:/bin/sh\nuser:x:{0}:{0}::/root:/bin/sh\n", uid.dump())}};
}

bool is_gpu(const std::string& path) {
  return path.starts_with("/dev/nvidia") || is_within_any(path, {"/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/accel"});
}

bool is_in_every_sandbox(const std::string& device) {
  return device == "/dev" || is_within_any(device, {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                                                    "/dev/urandom", "/dev/tty", "/dev/pts", "/dev/ptmx", "/dev/shm",
                                                    "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"});
}

}  // namespace

std::string cpu_model(const HostFacts& host, bool illegal_instruction) {
  const Strings flags = split(host.cpu_flags);
  const auto has = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
  if (host.arch != "amd64" || flags.empty() || has("avx512f")) return {};
  if (has("avx2")) return illegal_instruction ? "Haswell" : "";
  if (has("avx")) return "SandyBridge";
  return has("sse4_2") ? "Nehalem" : has("ssse3") ? "core2duo" : "qemu64";
}

void take_generated_files(const Observation& seen, const Inventory& inventory, Strings& apt_specs, Draft& draft) {
  take_locales(seen, apt_specs, draft);
  take_loader_cache(seen, inventory, draft);
  take_account(seen, draft);
}

void name_what_stays_behind(const Observation& seen, Draft& draft) {
  Paths touched = seen.activity.used;
  touched.insert(seen.activity.written.begin(), seen.activity.written.end());
  Strings gpus;
  Strings devices;
  for (const std::string& path : touched) {
    if (is_within(path, "/dev") && !is_in_every_sandbox(path)) (is_gpu(path) ? gpus : devices).push_back(path);
  }
  const auto loads = [&](std::string_view start) {
    return std::ranges::any_of(seen.activity.libraries,
                               [&](const fs::path& library) { return library.filename().native().starts_with(start); });
  };
  if (gpus.empty() && loads("libcuda.so")) gpus.emplace_back("its driver, libcuda");
  if (!gpus.empty()) draft.not_carried.push_back(fmt::format("the GPU ({})", listed_briefly(gpus, 4)));
  if (!devices.empty()) draft.not_carried.push_back("the devices " + listed_briefly(devices, 7));
  if (seen.activity.network) {
    draft.not_carried.emplace_back("the network, which the command used; `network: true` gives the sandbox its host's");
  }
  if ((loads("libxcb.so") && !seen.invocation.variable("DISPLAY").empty()) ||
      (loads("libwayland-client.so") && !seen.invocation.variable("WAYLAND_DISPLAY").empty())) {
    draft.not_carried.emplace_back("the display");
  }
  if (!seen.traced) {
    draft.not_carried.emplace_back(
        "files that neither the command nor its scripts name, since ptrace is refused here; nor could a GPU or the "
        "network be seen");
  }
  if (seen.activity.truncated)
    draft.not_carried.emplace_back("the files that it used last: there were too many to list");
  const auto denied = std::ranges::find_if(seen.activity.refused, [&](const auto& refusal) {
    return refusal.second == "Permission denied" &&
           contains(seen.outcome.err, fs::path(refusal.first).filename().native());
  });
  if (denied != seen.activity.refused.end()) {
    draft.not_carried.push_back(
        fmt::format("who owns {}, which was refused: in the sandbox the script owns every file", denied->first));
  }
  if (seen.outcome.kind != sandbox::Kind::pass) {
    draft.not_carried.emplace_back("files and packages that the command would have used after it failed");
  }
  draft.not_carried.push_back(fmt::format("the kernel (Linux {})", this_host().kernel));
}

}  // namespace reprobox::capture

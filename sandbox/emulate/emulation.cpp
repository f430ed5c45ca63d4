#include "sandbox/emulate/emulation.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "sandbox/base/error.hpp"
#include "sandbox/emulate/architecture.hpp"
#include "sandbox/emulate/cpu_probe.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::size_t longest_model = 400;  // the shim has room for this

std::string checked_model(const std::string& typed) {
  std::string model = replace_all(typed, " ", "");
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("_.,+=-", std::string(1, static_cast<char>(c)));
  };
  if (model.size() > longest_model || model == "help" || !std::all_of(model.begin(), model.end(), allowed)) {
    throw Error(Fault::input, fmt::format("'{}' is not a CPU model", printable_line(typed, 60)),
                "Name a QEMU model, with features to add or remove: Nehalem, or Haswell,-avx2.");
  }
  return model;
}

// The model is a stranger's text, so even this QEMU runs in a sandbox.
Spec qemu_alone(const Emulation& emulation, const std::string& model, const std::string& probe) {
  return {.command = {"/qemu", "-cpu", model, "/probe"},
          .placements = {{Placement::Kind::text, "/probe", probe, 0755}},
          .mounts = {{emulation.qemu, "/qemu"}},
          .allow_weak = true};
}

[[noreturn]] void refuse_model(const Emulation& emulation, const std::string& reason, const std::string& help) {
  const std::string name = emulation.cpu.substr(0, emulation.cpu.find(','));
  Strings models;
  for (const std::string& line : split_lines(help.substr(0, help.find("Recognized CPUID flags")))) {
    const Strings words = split(line);
    if (words.size() > 1 && words[0] == "x86") {
      models.push_back(words[1]);
    } else if (line.starts_with(' ') && !words.empty()) {
      models.push_back(words[0]);
    }
  }
  const std::optional<std::string> nearest = nearest_word(name, models);
  throw Error(
      Fault::input, fmt::format("QEMU has no {} CPU '{}': {}", emulation.arch, emulation.cpu, trim(reason)),
      fmt::format("{}`{} -cpu help` lists the models and their features.",
                  nearest && nearest != name ? fmt::format("Did you mean {}? ", *nearest) : "", emulation.qemu));
}

// Older ones lack AVX and the usual arm64 model.
void require_recent_qemu(const Emulation& emulation, const std::function<Outcome(const Spec&)>& run) {
  const Outcome outcome =
      run({.command = {"/qemu", "-version"}, .mounts = {{emulation.qemu, "/qemu"}}, .allow_weak = true});
  std::pair<int, int> version;
  if (RE2::PartialMatch(outcome.out, R"(version (\d+)\.(\d+))", &version.first, &version.second) &&
      version < std::pair(7, 2)) {
    throw Unsupported(fmt::format("the {} CPU '{}' needs QEMU 7.2 or newer, and {} is {}.{}", emulation.arch,
                                  emulation.cpu, emulation.qemu, version.first, version.second),
                      "Put a newer, statically linked one first on PATH. Debian 12 and Ubuntu 24.04 have one.");
  }
}

std::string ask_cpu(Emulation& emulation, const std::string& probe, const std::function<Outcome(const Spec&)>& run) {
  const Outcome outcome = run(qemu_alone(emulation, emulation.cpu, probe));
  require_started(outcome);
  if (outcome.exit == 127) throw Unsupported(emulation.qemu + " is not statically linked", qemu_remedy());
  if (outcome.kind != Kind::pass || contains(outcome.err, ".avx ")) require_recent_qemu(emulation, run);
  if (outcome.kind != Kind::pass) {
    refuse_model(emulation, last_lines(outcome.err, 1), run(qemu_alone(emulation, "help", probe)).out);
  }
  if (contains(outcome.err, ".avx512f ")) {
    emulation.missing.push_back(fmt::format("QEMU cannot emulate AVX-512, so {} runs without it.", emulation.cpu));
  }
  return outcome.out;
}

}  // namespace

REPROBOX_DEFINE_JSON(Emulation, arch, qemu, cpu, cpuinfo, missing)

bool needs_emulation(const Spec& spec) {
  return spec.mode == Mode::sandbox && !spec.command.empty() &&
         (!spec.cpu.empty() || (!spec.arch.empty() && spec.arch != host_arch()));
}

Emulation plan_emulation(const Spec& spec, const std::function<Outcome(const Spec&)>& run) {
  const Architecture& architecture = architecture_named(spec.arch.empty() ? host_arch() : spec.arch);
  Emulation emulation{.arch = std::string(architecture.name),
                      .qemu = find_qemu(architecture),
                      .cpu = spec.cpu.empty() ? std::string(architecture.usual_cpu) : checked_model(spec.cpu)};
  const std::optional<std::string> probe = cpu_probe(architecture);
  if (!probe && !spec.cpu.empty()) {
    throw Error(Fault::input, fmt::format("a CPU model cannot be chosen for {}", architecture.name),
                "Leave `cpu` out, or use amd64 or arm64.");
  }
  const std::string answer = probe ? ask_cpu(emulation, *probe, run) : "";
  emulation.cpuinfo = cpuinfo_text(architecture, answer, static_cast<unsigned>(::sysconf(_SC_NPROCESSORS_ONLN)));
  // Otherwise every program would start with warnings about features that only a kernel uses.
  if (architecture.name == "amd64") emulation.cpu += ",check=off";
  return emulation;
}

}  // namespace reprobox::sandbox

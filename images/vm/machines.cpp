#include "images/vm/machines.hpp"

#include <algorithm>
#include <list>

#include "images/client/client.hpp"
#include "images/vm/guest_job.hpp"
#include "images/vm/guest_root.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/step.hpp"
#include "sandbox/launch/pattern_search.hpp"

namespace reprobox::images {
namespace {

using sandbox::Kind;
using sandbox::Outcome;

constexpr int emulation_slowdown = 10;
constexpr Seconds kvm_patience{10};
constexpr Seconds kvm_answer_age{24 * 3600};
constexpr std::size_t most_idle_machines = 4;
constexpr std::uint64_t largest_guest_disk = 64 * gibibyte;

// A guest in which either of these has changed is no longer as it booted: a kernel marks itself after an oops or a
// warning, and counts the processes that it has killed for lack of memory.
constexpr const char* state_script = "grep -he '^[0-9]' -e '^oom_kill ' /proc/sys/kernel/tainted /proc/vmstat";
constexpr std::string_view no_kills = "oom_kill 0\n";

struct RunningMachine {
  std::unique_ptr<Guest> guest;
  std::string state;  // as it booted
};

// A guest gets a copy of a mount. Only an installer's folder in the store is ever written back.
Hardware hardware_for(const sandbox::Spec& spec, const Store& store) {
  const auto would_be_written = [&](const sandbox::Mount& mount) {
    return mount.writable && !mount.host.starts_with((fs::weakly_canonical(store.cache_folder()) / "").native());
  };
  const char* refused = spec.mode != sandbox::Mode::sandbox || spec.host_root ? "this machine's own files"
                        : spec.network                                        ? "a network"
                        : std::ranges::any_of(spec.mounts, would_be_written)  ? "a mount that it can write to"
                                                                              : nullptr;
  if (refused != nullptr) throw Unsupported(fmt::format("a virtual machine cannot have {}", refused), "");
  const std::uint64_t disk = spec.keep_writes_in || spec.installing ? largest_guest_disk : spec.limits.disk;
  return {*spec.machine, spec.arch.empty() ? sandbox::host_arch() : spec.arch, spec.cpu,
          std::clamp(disk, sandbox::Limits().disk, largest_guest_disk)};
}

// Nothing if the kernel takes them all.
std::optional<Outcome> refusal_of_sysctls(Guest& guest) {
  for (const auto& [name, value] : guest.hardware().machine.sysctls) {
    const Strings answer = split(guest.ask(
        fmt::format(
            "if [ ! -f {} ]; then uname -r; sysctl -a 2>/dev/null | cut -d' ' -f1; elif ! {}; then uname -r; fi",
            shell_word("/proc/sys/" + replace_all(name, ".", "/")), sysctl_command(name, value)),
        "set a sysctl"));
    if (answer.empty()) continue;
    Outcome refusal{.error = fmt::format("Linux {} has no sysctl {}", answer[0], name), .impossible = true};
    if (answer.size() == 1) refusal.error = fmt::format("Linux {} refuses `{}` for {}", answer[0], value, name);
    if (const auto nearest = nearest_word(name, answer)) refusal.remedy = fmt::format("Did you mean {}?", *nearest);
    return refusal;
  }
  return std::nullopt;
}

// The command's guest has stopped, or no longer answers.
void judge_lost_guest(const sandbox::Spec& spec, const Guest& guest, GuestResult& result) {
  const std::string& console = guest.console();
  const std::size_t panic = console.find(panic_words);
  if (panic == std::string::npos && result.end == GuestReply::End::stopped) {
    throw Error(Fault::machine, "the virtual machine was ended from outside:\n" + trim(last_lines(console, 10)),
                "If `dmesg` says that this host ran out of memory, try a lower -j or less `memory`.");
  }
  Outcome& outcome = result.outcome;
  outcome.kind = panic == std::string::npos ? Kind::timeout : Kind::panic;
  if (outcome.kind == Kind::timeout) return;
  const std::string last_words = last_lines(console.substr(0, console.find('\n', panic)), 40) + "\n";
  outcome.err += last_words;
  sandbox::PatternSearch search(spec.patterns);
  search.add(last_words);
  const std::vector<bool> found = search.finish();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i]) add_once(outcome.matched, spec.patterns[i]);
  }
}

// Guests wait between commands, and the one that has waited longest makes room for a new one.
class Machines final : public sandbox::Backend {
 public:
  explicit Machines(Store& store) : store_(store) {}

  Outcome run(const sandbox::Spec& given) override {
    Hardware hardware = hardware_for(given, store_);
    hardware.kvm = offers_kvm(hardware) && kvm_boots(hardware);
    sandbox::Spec spec = given;
    const bool is_emulated = !hardware.kvm;
    if (is_emulated) spec.timeout *= emulation_slowdown;
    RunningMachine machine = take_idle(hardware);
    if (!machine.guest) {
      machine.guest = boot(hardware);
      if (std::optional<Outcome> refusal = refusal_of_sysctls(*machine.guest)) return *refusal;
      machine.state = machine.guest->ask(state_script, "read its state");
    }
    Outcome outcome = run_in(std::move(machine), spec);
    if (is_emulated && !spec.interactive) {
      outcome.missing.emplace_back(
          fmt::format("The virtual machine is emulated in software, which is slow: each timeout is {} times as long.",
                      emulation_slowdown));
    }
    return outcome;
  }

 private:
  FolderDisk& folders() {
    const std::scoped_lock guard(mutex_);
    return folders_ ? *folders_ : folders_.emplace(store_);
  }

  // Some hosts, nested ones above all, make a KVM machine that then hardly runs. One small guest decides for the whole
  // command, since guests of both kinds would be a difference between the sides.
  bool kvm_boots(const Hardware& wanted) {
    std::call_once(kvm_tried_, [&] {
      const Json question{{"kvm_boots", wanted.machine.kernel}, {"host", read_file("/proc/sys/kernel/random/boot_id")}};
      if (const std::optional<Json> answer = store_.recall(question, kvm_answer_age)) {
        kvm_boots_ = *answer == true;
        return;
      }
      require_vm_programs(wanted.arch);
      const progress::Step step("Trying KVM");
      Hardware small{.arch = wanted.arch, .disk = sandbox::Limits().disk, .kvm = true};
      small.machine.kernel = wanted.machine.kernel;
      small.machine.memory = 512 * mebibyte;
      small.machine.cores = 1;
      try {
        const Guest guest(small, folders(), store_.scratch(), kvm_patience);
        kvm_boots_ = true;
      } catch (const Error& error) {
        if (error.fault() != Fault::machine) throw;
        progress::note(fmt::format("No guest booted under this host's KVM within {}.", format_duration(kvm_patience)));
      }
      store_.remember(question, kvm_boots_);
    });
    return kvm_boots_;
  }

  std::unique_ptr<Guest> boot(const Hardware& hardware) {
    require_vm_programs(hardware.arch);
    std::call_once(announced_, [&] {
      progress::note(hardware.kvm ? "Starting a virtual machine"
                                  : "Starting a virtual machine, under software emulation");
    });
    const progress::Step step("Booting a virtual machine");
    return std::make_unique<Guest>(hardware, folders(), store_.scratch());
  }

  Outcome run_in(RunningMachine machine, const sandbox::Spec& spec) {
    Guest& guest = *machine.guest;
    const GuestRoot root = plan_root(spec, guest, folders());
    guest.ask(root.mount, "stack the layers");
    const GuestJob job{spec, guest, folders(), store_};
    const Stopwatch clock;
    GuestResult result = guest.hardware().arch == sandbox::host_arch() ? run_with_agent(job) : run_with_busybox(job);
    Outcome& outcome = result.outcome;
    if (result.end != GuestReply::End::exited) {
      outcome.duration = clock.elapsed();
      judge_lost_guest(spec, guest, result);
      return outcome;
    }
    const bool is_last = spec.interactive || outcome.kind == Kind::error;
    // What cannot be taken down shows in the answer too.
    const std::string state =
        guest.ask(fmt::format("{{ {} }} || echo busy\n{}",
                              is_last ? ":;" : replace_all(trim(root.unmount), "\n", " && ") + ";", state_script),
                  "read its state");
    if (!state.ends_with(no_kills) && (outcome.kind == Kind::fail || outcome.kind == Kind::crash)) {
      outcome.kind = Kind::out_of_memory;
    }
    if (state == machine.state && !is_last) keep_idle(std::move(machine));
    return outcome;
  }

  RunningMachine take_idle(const Hardware& hardware) {
    const std::scoped_lock guard(mutex_);
    const auto found = std::ranges::find(idle_, hardware, [](const auto& it) { return it.guest->hardware(); });
    if (found == idle_.end()) return {};
    RunningMachine machine = std::move(*found);
    idle_.erase(found);
    return machine;
  }

  void keep_idle(RunningMachine machine) {
    const std::scoped_lock guard(mutex_);
    idle_.push_front(std::move(machine));
    // Each may hold all its memory. Trials that run at once each need a guest, so those of one machine count as one.
    std::vector<Hardware> kinds;
    idle_.remove_if([&](const RunningMachine& it) {
      if (std::ranges::count(kinds, it.guest->hardware()) > 0) return false;
      if (kinds.size() == most_idle_machines) return true;
      kinds.push_back(it.guest->hardware());
      return false;
    });
  }

  Store& store_;
  std::once_flag announced_;
  std::once_flag kvm_tried_;
  bool kvm_boots_ = false;
  std::mutex mutex_;
  std::optional<FolderDisk> folders_;
  std::list<RunningMachine> idle_;  // the latest first
};

}  // namespace

std::unique_ptr<sandbox::Backend> make_machines(Store& store) { return std::make_unique<Machines>(store); }

std::string describe_vm_support() {
  const Hardware hardware{.arch = sandbox::host_arch()};
  require_vm_programs(hardware.arch);
  const Reply reply = call({.command = {qemu_command(hardware).at(0), "--version"}, .timeout = Seconds(30)});
  if (reply.status != 0) throw Error(Fault::machine, "QEMU does not start: " + trim(reply.err), "Install it again.");
  return fmt::format(
      "`machine` and --in vm run {}, on {}",
      offers_kvm(hardware) ? "with KVM if a guest boots under it" : "under software emulation, which is slow",
      first_line(reply.out));
}

}  // namespace reprobox::images

#include <sys/resource.h>

#include "images/roots/oci.hpp"
#include "runner/model/delta_kinds.hpp"
#include "runner/output/export/steps.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/confine/syscall_names.hpp"

namespace reprobox::docker {
namespace {

// A profile replaces Docker's own, so it also refuses the riskiest of the calls that Docker's does.
Json seccomp_profile(const std::map<std::string, Json>& rules) {
  Strings risky{"add_key",     "bpf",       "io_uring_setup", "keyctl",          "mount",
                "move_mount",  "open_tree", "fsopen",         "perf_event_open", "pivot_root",
                "request_key", "setns",     "unshare",        "userfaultfd"};
  std::erase_if(risky, [&](const std::string& name) { return rules.contains(name); });
  Json calls = Json::array();
  const auto refuse = [&](const Strings& names, int error) {
    calls.push_back({{"names", names}, {"action", "SCMP_ACT_ERRNO"}, {"errnoRet", error}});
  };
  for (const auto& [name, error] : rules) refuse({name}, sandbox::errno_number(value_text(error)).value_or(EPERM));
  if (!risky.empty()) refuse(risky, EPERM);
  return {{"defaultAction", "SCMP_ACT_ALLOW"}, {"syscalls", calls}};
}

// The sandbox's hard limit is this machine's. A rootless engine can grant no more than its user has, which is 524,288
// under systemd.
std::uint64_t most_open_files() {
  rlimit host{};
  check(::getrlimit(RLIMIT_NOFILE, &host), "read the limit on open files");
  return std::min<std::uint64_t>(host.rlim_max, 524'288);
}

class RunPlan {
 public:
  RunPlan(const Subject& subject, Export& out) : subject_(subject), side_(subject.side), out_(out) {}

  Strings make() {
    // Without --init the script is process 1, which ignores its own SIGABRT.
    flags_ = {"docker", "run", "--rm", "--init", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"};
    add("--platform", platform_of(side_.request.arch));
    if (subject_.manifest.network != Network::always) add("--network", "none");
    add_limits();
    add_system();
    add_syscalls();
    add_gaps();
    flags_.push_back(subject_.image_name);
    out_.run_command = shell_command(flags_);
    return wrapper_;
  }

 private:
  void add(const std::string& flag, const std::string& value) { flags_.insert(flags_.end(), {flag, value}); }
  bool is_set(const DeltaId& id) const { return setting_of(side_, id) != find_setting(id)->default_value; }
  void gap(const std::string& sentence) { out_.gaps.push_back(printable_line(sentence)); }

  // As Docker spells it: bytes or a count, and -1 for no limit.
  std::string number(const DeltaId& id) const {
    const std::optional<std::uint64_t> value = parse_size(value_text(setting_of(side_, id)));
    return value ? std::to_string(*value) : "-1";
  }

  // As in the sandbox, a limit below the usual one is hard, and the script may raise any other as far as `ceiling`.
  void add_soft_limit(const std::string& name, std::uint64_t usual, std::uint64_t ceiling) {
    const std::uint64_t soft = parse_size(number(DeltaId(DeltaKind::limit, name))).value_or(ceiling);
    const auto spelt = [](std::uint64_t value) { return value == sandbox::unlimited ? "-1" : std::to_string(value); };
    add("--ulimit", fmt::format("{}={}:{}", name, spelt(soft), spelt(soft < usual ? soft : std::max(soft, ceiling))));
  }

  void add_limits() {
    // Docker's own defaults for these two depend on the daemon.
    add_soft_limit("stack", sandbox::Limits().stack, sandbox::unlimited);
    add_soft_limit("nofile", sandbox::Limits().nofile, most_open_files());
    if (is_set("limit:file_size")) add("--ulimit", "fsize=" + number("limit:file_size"));
    if (is_set("limit:shm")) add("--shm-size", number("limit:shm") == "-1" ? "1024g" : number("limit:shm"));
    // --memory-swap counts memory and swap together.
    if (is_set("limit:memory")) {
      add("--memory", number("limit:memory"));
      add("--memory-swap", number("limit:memory"));
    }
    if (is_set("limit:processes")) add("--pids-limit", number("limit:processes"));
    if (is_set("limit:cpus"))
      add("--cpuset-cpus", fmt::format("0-{}", setting_of(side_, "limit:cpus").get<std::uint64_t>() - 1));
    // Docker refuses --ulimit as.
    if (is_set("limit:address_space"))
      wrapper_.insert(wrapper_.end(), {"/usr/bin/prlimit", "--as=" + number("limit:address_space")});
    if (is_set("limit:disk"))
      gap("Docker has no portable limit on what a container writes, so `limits.disk` is left out.");
  }

  void add_system() {
    flags_.push_back("--hostname=" + printable_line(value_text(setting_of(side_, "system:hostname"))));
    if (is_set("system:uid")) add("--user", fmt::format("{0}:{0}", value_text(setting_of(side_, "system:uid"))));
    if (is_set("system:uid")) gap("Only /work belongs to the script's user. In reprobox every file does.");
    if (is_set("system:tmp_exec")) add("--tmpfs", "/tmp:noexec,mode=1777");
    if (is_set("system:tty")) flags_.emplace_back("--tty");
    if (is_set("system:aslr")) wrapper_.insert(wrapper_.end(), {"/usr/bin/setarch", "--addr-no-randomize"});
    if (is_set("system:umask")) {
      const std::string script = fmt::format("umask {} && exec \"$@\"", value_text(setting_of(side_, "system:umask")));
      wrapper_.insert(wrapper_.end(), {"/bin/sh", "-c", script, "sh"});
    }
  }

  void add_syscalls() {
    const std::map<std::string, Json> rules = entries_of(side_.environment, DeltaKind::syscall);
    // Docker's own profile does not let a program turn ASLR off.
    if (rules.empty() && !is_set("system:aslr")) return;
    out_.files["seccomp.json"] = {json_text(seccomp_profile(rules), 2) + "\n"};
    add("--security-opt", "seccomp=seccomp.json");
    gap("seccomp.json takes the place of Docker's own profile and is looser: it refuses only the calls that it names.");
  }

  void add_gaps() {
    if (is_set("system:clock")) {
      gap(fmt::format("Docker cannot set the clock to {}, so the script sees the real time.",
                      value_text(setting_of(side_, "system:clock"))));
    }
    if (is_set("system:dir_order")) {
      gap(fmt::format("Docker cannot apply `dir_order: {}`, so folders are listed in the disk's order.",
                      value_text(setting_of(side_, "system:dir_order"))));
    }
    if (uses_machine(subject_.manifest)) {
      gap("A container runs on its host's kernel, so `machine` is left out: the kernel, page size, memory, cores and "
          "sysctls are the host's.");
    }
    if (side_.environment.contains("cpu")) {
      gap(fmt::format("Docker cannot emulate the CPU model {}, so the script sees the real CPU.",
                      value_text(side_.environment.at("cpu"))));
    }
    gap(fmt::format("On a machine that is not {}, Docker must emulate that architecture.", side_.request.arch));
    // A stranger's manifest must not put this machine's files into a command that is ready to paste.
    for (const auto& [target, mount] : subject_.manifest.mounts) {
      gap(fmt::format("The mount of {} is left out. If you trust the script, add --volume FOLDER:{}{} to the run.",
                      mount.host, target, mount.write ? "" : ":ro"));
    }
    if (side_.environment.contains("setup") && subject_.manifest.network == Network::none)
      gap("The setup can reach the network while the image builds.");
    gap(fmt::format("Nothing stops the script after its timeout of {}.", exact_duration(subject_.manifest.timeout)));
  }

  const Subject& subject_;
  const Side& side_;
  Export& out_;
  Strings flags_;
  Strings wrapper_;
};

}  // namespace

Json setting_of(const Side& side, const DeltaId& id) {
  return side.environment.contains(id) ? side.environment.at(id) : find_setting(id)->default_value;
}

std::string platform_of(const std::string& arch) {
  const images::Platform platform = images::platform_of(arch);
  return "linux/" + platform.architecture + (platform.variant.empty() ? "" : "/" + platform.variant);
}

Strings plan_run(const Subject& subject, Export& out) { return RunPlan(subject, out).make(); }

}  // namespace reprobox::docker

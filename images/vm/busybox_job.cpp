// run_with_busybox. Three shells start each other: the guest's makes namespaces, their process 1 mounts /proc and /dev
// and notes how the command ends, and the last one, inside the root, makes the placements and becomes the command.
#include <re2/re2.h>

#include "images/kernels/boot_files.hpp"
#include "images/vm/guest_job.hpp"
#include "images/vm/guest_root.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/launch/output.hpp"
#include "sandbox/launch/pattern_search.hpp"

namespace reprobox::images {
namespace {

using sandbox::Placement;
using sandbox::Spec;

constexpr std::string_view started_line = "started";

std::vector<sandbox::Missing> beyond_busybox(const Spec& spec) {
  using enum sandbox::Setting;
  const std::string where = fmt::format("a virtual machine for {} on this {} host", spec.arch, sandbox::host_arch());
  const char* refused = spec.system.uid != 0                     ? "set `system.uid`"
                        : spec.system.tty                        ? "set `system.tty`"
                        : !spec.failing_syscalls.empty()         ? "make `syscalls` fail"
                        : spec.keep_writes_in || spec.installing ? "keep what is written"
                                                                 : nullptr;
  if (refused != nullptr) {
    throw Unsupported(fmt::format("{} cannot {}", where, refused), fmt::format("Run it on an {} host.", spec.arch));
  }
  std::vector<sandbox::Missing> missing;
  const auto lacks = [&](bool is_wanted, sandbox::Setting setting, std::string_view what) {
    if (is_wanted) missing.emplace_back(fmt::format("There is no {} in {}.", what, where), setting);
  };
  const sandbox::Limits usual;
  lacks(spec.limits.memory != usual.memory, memory, "limit on memory");
  lacks(spec.limits.processes != usual.processes, processes, "limit on processes");
  lacks(spec.limits.cpus != usual.cpus, cpus, "limit on CPUs");
  lacks(spec.system.clock.has_value(), clock, "other clock");
  lacks(spec.system.dir_order != sandbox::DirOrder::kernel, dir_order, "other order of folders");
  lacks(spec.watch != sandbox::Watch::none, watch, "tracing, and so no backtrace,");
  return missing;
}

// `content` is a file that holds its bytes.
std::string placement_commands(const Placement& placement, const std::string& content) {
  const std::string target = shell_word(placement.target);
  if (placement.kind == Placement::Kind::absent) return fmt::format("rm -rf {}\n", target);
  if (placement.kind == Placement::Kind::folder) {
    return fmt::format("[ -d {0} ] || {{ rm -f {0}; mkdir -p {0}; chmod {1:o} {0}; }}\n", target,
                       (placement.mode & 0111) != 0 ? placement.mode : 0755);
  }
  const std::string start =
      fmt::format("rm -rf {}; mkdir -p {}; ", target, shell_word(fs::path(placement.target).parent_path().native()));
  if (placement.kind == Placement::Kind::link) {
    return start + fmt::format("ln -s -- {} {}\n", shell_word(placement.source), target);
  }
  return start + fmt::format("cat {0} >{1}; chmod {2:o} {1}\n", content, target, placement.mode);
}

// As in the sandbox, a limit below the usual one is hard.
std::string limit_commands(const sandbox::Limits& limits) {
  std::string commands = "ulimit -l 8192; ulimit -u 4096\n";
  const auto add = [&](char option, std::uint64_t sandbox::Limits::*member, std::uint64_t unit) {
    const std::uint64_t value = limits.*member;
    const std::string amount = value == sandbox::unlimited ? fmt::format("$(ulimit -H{})", option)
                               : option == 'n'             ? std::to_string(std::min(value, mebibyte))
                                                           : std::to_string(value / unit);
    commands += fmt::format("ulimit -{}{} {}\n", value < sandbox::Limits().*member ? "" : "S", option, amount);
  };
  add('s', &sandbox::Limits::stack, kibibyte);
  add('f', &sandbox::Limits::file_size, 512);
  add('v', &sandbox::Limits::address_space, kibibyte);
  add('n', &sandbox::Limits::nofile, 1);
  return commands;
}

// busybox would run its own `ls` for that name, so the program is looked up here.
std::string exec_commands(const Spec& spec) {
  std::string path = "/bin:/usr/bin";
  for (const std::string& variable : spec.variables) {
    if (variable.starts_with("PATH=")) path = variable.substr(5);
  }
  const std::string& name = spec.command.at(0);
  Strings candidates;
  for (const std::string& folder : contains(name, "/") ? Strings() : split(path, ":")) {
    candidates.push_back(folder + "/" + name);
  }
  return fmt::format(
      "program={0}\n"
      "for candidate in {1}; do if [ -f \"$candidate\" ] && [ -x \"$candidate\" ]; then program=$candidate; break; fi; "
      "done\n"
      "case $program in */*) ;; *) echo \"reprobox: cannot run $program: No such file or directory\" >&2; exit 127;; "
      "esac\n"
      "{2}exec {3}env -i {4} \"$program\" {5}\n",
      shell_word(name), shell_command(candidates), limit_commands(spec.limits), spec.system.aslr ? "" : "linux64 -R ",
      shell_command(spec.variables), shell_command(Strings(spec.command.begin() + 1, spec.command.end())));
}

// The files of a job are numbered, in a folder that the command sees as /dev/.job.
std::string inner_script(const Spec& spec) {
  std::string script = "set -e\n";
  for (std::size_t i = 0; i < spec.placements.size(); ++i) {
    script += placement_commands(spec.placements[i], fmt::format("/dev/.job/{}", i));
  }
  script += fmt::format(
      "mkdir -p {0}; cd {0}; umask {1:o}; echo 1000 >/proc/self/oom_score_adj\n"
      "echo {2} >&8; exec 8>&-\n",
      shell_word(spec.folder), spec.system.umask, started_line);
  return script + exec_commands(spec);
}

std::string namespace_script(const GuestJob& job, const std::string& files, bool on_terminal) {
  const Spec& spec = job.spec;
  std::string script = fmt::format(
      "set -e; cd {0}; hostname {1}; ip link set lo up\n"
      "mount -t proc proc proc; mount -t sysfs -o ro sys sys; mount -t tmpfs -o mode=755 dev dev\n"
      "cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev; mkdir dev/pts dev/shm dev/.job\n"
      "ln -s /proc/self/fd pts/ptmx dev; ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr\n"
      "mount -t devpts -o ptmxmode=666 pts dev/pts; mount -t tmpfs -o size={2} shm dev/shm\n"
      "mount -o bind {3} dev/.job; mount -o bind proc/sys proc/sys; mount -o remount,bind,ro proc/sys\n",
      root_in_guest, shell_word(spec.system.hostname), spec.limits.shm == sandbox::unlimited ? 0 : spec.limits.shm,
      files);
  if (!spec.system.tmp_exec) script += "mount -o bind tmp tmp; mount -o remount,bind,noexec tmp\n";
  for (const auto& [name, value] : namespace_sysctls(*spec.machine)) {
    const std::string file = shell_word("/proc/sys/" + replace_all(name, ".", "/"));
    script += fmt::format("[ ! -e {0} ] || [ \"$(cat {0})\" = {1} ] || {2}\n", file, shell_word(value),
                          sysctl_command(name, value));
  }
  for (const sandbox::Mount& mount : spec.mounts) {
    const std::string point = shell_word("." + mount.target);
    const std::string make = fs::is_directory(mount.host) ? "mkdir -p {0}" : "mkdir -p \"$(dirname {0})\"; : >>{0}";
    script += fmt::format(fmt::runtime(make + "; mount -o bind {1} {0}\n"), point,
                          share_with_guest(mount.host, job.guest, job.folders));
  }
  // Of busybox's commands only `time` tells a signal from an exit status.
  return script + fmt::format(
                      "{}time -f 'status %x' -o /run/ending setsid {}unshare -r chroot . /dev/.job/busybox sh "
                      "/dev/.job/inner 3<&- 8>/run/started || :\n",
                      spec.input ? "cat dev/.job/input | " : "", on_terminal ? "-c " : "");
}

std::string job_files(const GuestJob& job) {
  const Spec& spec = job.spec;
  std::map<std::string, std::string> files{{"inner", inner_script(spec)}};
  if (spec.input) files["input"] = read_file(*spec.input);
  for (std::size_t i = 0; i < spec.placements.size(); ++i) {
    const Placement& placement = spec.placements[i];
    files[std::to_string(i)] = placement.kind == Placement::Kind::copy ? read_file(placement.source) : placement.source;
  }
  Sha256 hash;
  for (const auto& [name, content] : files) hash.add(name + sha256(content));
  return job.guest.mount(job.folders.add_made(spec.arch + hash.finish(), [&](const fs::path& folder) {
    fs::copy_file(fs::path(spec.machine->kernel) / busybox_name, folder / "busybox");
    for (const auto& [name, content] : files) write_file(folder / name, content, 0644, Durability::cache);
  }));
}

void read_ending(Guest& guest, sandbox::Outcome& outcome) {
  const std::string ending = guest.ask("cat /run/started /run/ending || :; rm -f /run/started", "say how it ended");
  int number = 0;
  if (!ending.starts_with(started_line)) {
    throw Error(Fault::machine, "the virtual machine cannot start the command: " + trim(last_lines(outcome.err, 5)));
  }
  if (RE2::PartialMatch(ending, R"(terminated by signal (\d+))", &number)) {
    outcome.kind = sandbox::Kind::crash;
    outcome.signal = sandbox::signal_name(number);
  } else if (RE2::PartialMatch(ending, R"((?m)^status (\d+))", &number)) {
    outcome.kind = number == 0 ? sandbox::Kind::pass : sandbox::Kind::fail;
    outcome.exit = number;
  } else {
    throw Error(Fault::machine, "the virtual machine has lost track of the command");
  }
}

struct KeptStream {
  explicit KeptStream(const Strings& patterns) : search(patterns) {}
  void add(std::string_view bytes) {
    kept.add(bytes);
    search.add(bytes);
    hash.add(bytes);
  }

  sandbox::BoundedOutput kept;
  sandbox::PatternSearch search;
  Sha256 hash;
};

}  // namespace

GuestResult run_with_busybox(const GuestJob& job) {
  const Spec& spec = job.spec;
  sandbox::Outcome outcome{.missing = beyond_busybox(spec)};
  const std::string files = job_files(job);
  KeptStream out(spec.patterns);
  KeptStream err(spec.patterns);
  const Stopwatch clock;
  GuestReply reply;
  {
    JoinedStreams streams(spec);
    GuestCall& call = streams.call;
    const std::string start =
        fmt::format("unshare -m -u -i -n -p -f sh -c {} {}", shell_word(namespace_script(job, files, call.on_terminal)),
                    streams.redirections);
    // The command gets pipes, as in the sandbox: a port cannot be opened again as /dev/stdout.
    call.script += call.on_terminal ? start : fmt::format("{{ {} 2>&1 >&9 9>&- | cat >&2; }} 9>&1 | cat", start);
    if (!spec.interactive) {
      call.patience = spec.timeout + Seconds(10);  // for the mounts
      call.out = [&](std::string_view bytes) { out.add(bytes); };
      call.err = [&](std::string_view bytes) { err.add(bytes); };
    }
    reply = job.guest.run(call);
  }
  outcome.duration = clock.elapsed();
  outcome.out = out.kept.text();
  outcome.err = err.kept.text();
  outcome.truncated = out.kept.truncated() || err.kept.truncated();
  outcome.out_sha256 = out.hash.finish();
  const std::vector<bool> in_out = out.search.finish();
  const std::vector<bool> in_err = err.search.finish();
  for (std::size_t i = 0; i < spec.patterns.size(); ++i) {
    if (in_out[i] || in_err[i]) outcome.matched.push_back(spec.patterns[i]);
  }
  if (reply.end == GuestReply::End::exited) read_ending(job.guest, outcome);
  return {outcome, reply.end};
}

}  // namespace reprobox::images

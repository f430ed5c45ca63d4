// run_with_agent
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "images/archive/archive.hpp"
#include "images/archive/folder_as_root.hpp"
#include "images/vm/guest_job.hpp"
#include "images/vm/guest_root.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/launch/guest_agent.hpp"

namespace reprobox::images {
namespace {

constexpr std::size_t longest_report = 64 * mebibyte;

std::string copy_in_guest(std::size_t mount) { return fmt::format("{}/{}", copies_in_guest, mount); }

void copy_to_guest(const GuestJob& job, const fs::path& folder, const std::string& copy) {
  const std::string fill =
      fs::is_empty(folder) ? "" : fmt::format("cp -a {}/. {}", job.guest.mount(job.folders.add_changing(folder)), copy);
  job.guest.ask(fmt::format("mkdir -p {}\n{}", copy, fill), "copy a folder");
}

sandbox::Spec spec_within(const GuestJob& job) {
  const auto share = [&](std::string& path) { path = share_with_guest(path, job.guest, job.folders); };
  sandbox::Spec spec = job.spec;
  spec.in_guest = {root_in_guest, namespace_sysctls(*spec.machine)};
  spec.machine.reset();
  spec.layers.clear();
  spec.cpu.clear();
  if (spec.keep_writes_in) spec.keep_writes_in = writes_in_guest;
  if (spec.input) share(*spec.input);
  for (std::size_t i = 0; i < spec.mounts.size(); ++i) {
    std::string& host = spec.mounts[i].host;
    if (spec.mounts[i].writable) {
      copy_to_guest(job, host, copy_in_guest(i));
      host = copy_in_guest(i);
    } else {
      share(host);
    }
  }
  for (sandbox::Placement& placement : spec.placements) {
    if (placement.kind != sandbox::Placement::Kind::copy) continue;
    // Each shared file takes a mount, and a source tree has thousands.
    if (fs::file_size(placement.source) > 4 * mebibyte) {
      share(placement.source);
    } else {
      placement.kind = sandbox::Placement::Kind::text;
      placement.source = read_file(placement.source);
    }
  }
  return spec;
}

std::string agent_in(const GuestJob& job) {
  if (::getauxval(AT_BASE) != 0) {
    throw Unsupported("this build of reprobox is not static, so a virtual machine cannot run it",
                      "Build it without sanitizers.");
  }
  const auto copy = [](const fs::path& folder) { fs::copy_file("/proc/self/exe", folder / "reprobox"); };
  return job.guest.mount(job.folders.add_made("agent", copy)) + "/reprobox";
}

sandbox::GuestReport read_report(const std::string& bytes) {
  try {
    return Json::from_msgpack(bytes);
  } catch (const Json::exception& error) {
    throw Error(Fault::machine, fmt::format("the virtual machine's report is damaged: {}", error.what()));
  }
}

// The names are a stranger's, so each resolves within the layer.
void restore_overlay_marks(const sandbox::GuestReport& report, const fs::path& layer) {
  const FolderAsRoot root(layer);
  for (const fs::path name : report.removed) {
    const Fd folder = root.folder(name.parent_path());
    check(::mknodat(folder.get(), name.filename().c_str(), S_IFCHR, 0), "mark {} as removed", name.native());
  }
  for (const std::string& name : report.opaque) {
    const Fd folder = root.folder(name);
    check(::setxattr(path_of(folder).c_str(), "user.overlay.opaque", "y", 1, 0), "mark {} as replaced", name);
  }
}

void copy_from_guest(const GuestJob& job, const std::string& copy, const fs::path& target) {
  const TemporaryFolder folder = job.store.scratch();
  const fs::path archive = folder.path() / "writes.tar";
  const Fd file = open_file(archive, O_WRONLY | O_CREAT | O_EXCL);
  const std::uint64_t most_bytes = job.guest.hardware().disk;
  std::uint64_t written = 0;
  const auto keep = [&](std::string_view bytes) {
    written += bytes.size();
    if (written > most_bytes) throw Error(Fault::environment, "the setup's files are too large");
    write_all(file.get(), bytes);
  };
  const GuestReply reply = job.guest.run({.script = fmt::format("tar -c -C {} .", copy),
                                          .patience = job.spec.timeout + guest_patience,
                                          .out = keep,
                                          .err = [](std::string_view /*that a socket was left out*/) {}});
  if (reply.end != GuestReply::End::exited || reply.status != 0) {
    throw Error(Fault::machine, "the virtual machine cannot send back what was written", "Give it more `memory`.");
  }
  unpack(archive, target, {.most_bytes = most_bytes});
}

void fetch_writes(const GuestJob& job, const sandbox::GuestReport& report) {
  const sandbox::Spec& spec = job.spec;
  for (std::size_t i = 0; i < spec.mounts.size(); ++i) {
    if (spec.mounts[i].writable) copy_from_guest(job, copy_in_guest(i), spec.mounts[i].host);
  }
  if (!spec.keep_writes_in || report.outcome.kind != sandbox::Kind::pass) return;
  // The guest began with what the layer held, and may have removed some of it.
  for (const fs::path& entry : fs::directory_iterator(*spec.keep_writes_in)) remove_tree(entry);
  copy_from_guest(job, writes_in_guest, *spec.keep_writes_in);
  restore_overlay_marks(report, *spec.keep_writes_in);
}

}  // namespace

GuestResult run_with_agent(const GuestJob& job) {
  const sandbox::Spec& spec = job.spec;
  const std::string agent = agent_in(job);
  const std::string message = sandbox::message_for_agent(spec_within(job));
  std::string report_bytes;
  std::string complaint;
  GuestReply reply;
  {
    JoinedStreams streams(spec);
    GuestCall& call = streams.call;
    call.input = message;
    call.script += fmt::format("exec {} {} {} {}", agent, sandbox::guest_agent_word,
                               spec.interactive ? "4>/run/report" : "4>&1", streams.redirections);
    if (!spec.interactive) {
      // The agent keeps the time itself. This is for a kernel that hangs.
      call.patience = spec.timeout + guest_patience / 4;
      call.out = [&](std::string_view bytes) { report_bytes += bytes.substr(0, longest_report - report_bytes.size()); };
      call.err = [&](std::string_view bytes) { complaint += bytes.substr(0, kibibyte - complaint.size()); };
    }
    reply = job.guest.run(call);
  }
  if (reply.end != GuestReply::End::exited) return {.end = reply.end};
  if (reply.status != 0) {
    throw Error(Fault::machine,
                trim(fmt::format("reprobox ended with status {} in the virtual machine. {}", reply.status, complaint)),
                "It may need more `memory`, or another value for a `sysctl`.");
  }
  const sandbox::GuestReport report =
      read_report(spec.interactive ? job.guest.ask("cat /run/report", "say how the command ended") : report_bytes);
  fetch_writes(job, report);
  return {report.outcome};
}

}  // namespace reprobox::images

#include "sandbox/launch/guest_agent.hpp"

#include <fcntl.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/confine/namespaces.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::sandbox {
namespace {

constexpr int spec_descriptor = 3;
constexpr int report_descriptor = 4;

// No more than that, since an interactive command's input follows.
std::string read_exactly(std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    const std::size_t count = read_some(spec_descriptor, bytes.data() + filled, size - filled);
    if (count == 0) throw Error(Fault::machine, "the guest got only a part of its job");
    filled += count;
  }
  return bytes;
}

Spec read_spec() {
  std::uint64_t size = 0;
  std::memcpy(&size, read_exactly(sizeof size).data(), sizeof size);
  return Json::from_msgpack(read_exactly(size));
}

// A loop device that reads through the page cache needs memory, in a context that may not kill for it. A guest that is
// short of memory would then hang, where a real machine kills a process.
void read_layers_directly() {
  for (const fs::directory_entry& device : fs::directory_iterator("/sys/block")) {
    const fs::path state = device.path() / "loop/dio";
    if (!fs::exists(state) || trim(read_file(state)) == "1") continue;
    const Fd loop = open_file("/dev" / device.path().filename(), O_RDONLY);
    check(::ioctl(loop.get(), LOOP_SET_DIRECT_IO, 1), "read a layer past the page cache");
  }
}

// Overlayfs marks a removed name with a device.
void take_overlay_marks(const fs::path& upper, GuestReport& report) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(upper)) {
    const std::string name = entry.path().lexically_relative(upper);
    char mark = 0;
    if (fs::is_character_file(entry.symlink_status())) {
      report.removed.push_back(name);
    } else if (::lgetxattr(entry.path().c_str(), "trusted.overlay.opaque", &mark, 1) == 1 && mark == 'y') {
      report.opaque.push_back(name);
    }
  }
  for (const std::string& name : report.removed) fs::remove(upper / name);
}

}  // namespace

REPROBOX_DEFINE_JSON(GuestReport, outcome, removed, opaque)

std::string message_for_agent(const Spec& spec) {
  std::string body;
  Json::to_msgpack(Json(spec), body);
  const std::uint64_t size = body.size();
  std::string message(sizeof size, '\0');
  std::memcpy(message.data(), &size, sizeof size);
  return message + body;
}

void be_guest_agent() {
  GuestReport report;
  try {
    Spec spec = read_spec();
    read_layers_directly();
    // A network that a user namespace has made hides many of its sysctls, so the sandbox shares one that root makes.
    unshare_network();
    spec.network = true;
    if (spec.in_guest) repeat_guest_sysctls(*spec.in_guest, "/proc/sys");
    report.outcome = Launcher().run(spec);
    if (spec.keep_writes_in) take_overlay_marks(*spec.keep_writes_in, report);
  } catch (const std::exception& error) {
    report.outcome = outcome_of_error(error);
  }
  std::string bytes;
  Json::to_msgpack(Json(report), bytes);
  write_all(report_descriptor, bytes);
  ::_exit(0);
}

}  // namespace reprobox::sandbox

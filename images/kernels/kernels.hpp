// The kernels that virtual machines boot: pinned by hash, fetched and unpacked like any other package.
#pragma once

#include <mutex>

#include "images/kernels/published.hpp"

namespace reprobox::images {

// Any thread may call it. A request that cannot be met is an environment fault.
class Kernels {
 public:
  Kernels(Context& context, const OfficialImage& official)
      : context_(context), official_(official), published_(context, official) {}

  // From now on these requests mean what a lock says.
  void adopt(const KernelPins& pins);
  // The kernel's packages and busybox. A request keeps its first answer.
  Packages pin(const KernelRequest& request);
  void fetch(const KernelRequest& request);
  // For sandbox::Machine::kernel. Quick when the store has it.
  fs::path unpack(const KernelRequest& request);

  // The names of the two kernels' packages and, in order between them, of all that Debian serves in their flavour.
  // Empty if they are not two of Debian's in one flavour.
  Strings from_one_to_other(const KernelRequest& one, const KernelRequest& other);

 private:
  Packages resolve(const KernelRequest& request);
  Packages recent(const Json& question, const std::function<Packages()>& find);

  Context& context_;
  OfficialImage official_;
  PublishedKernels published_;
  std::mutex mutex_;
  KernelPins pins_;
};

}  // namespace reprobox::images

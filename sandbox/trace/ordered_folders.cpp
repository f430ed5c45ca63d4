#include "sandbox/trace/ordered_folders.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>

#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

// It shares its position with the thread's own. Before Linux 6.9 only a process can be named, and not a thread.
Fd borrow_descriptor(pid_t thread, int descriptor) {
  constexpr int pidfd_thread = O_EXCL;
  Fd handle(static_cast<int>(::syscall(SYS_pidfd_open, thread, pidfd_thread)));
  if (!handle) handle = Fd(static_cast<int>(::syscall(SYS_pidfd_open, process_of(thread), 0)));
  return handle ? Fd(static_cast<int>(::syscall(SYS_pidfd_getfd, handle.get(), descriptor, 0))) : Fd();
}

// Both calls give an inode, the next position and the record's length. getdents64 goes on with the type and the name;
// getdents has numbers of the program's own width, and the type in the last byte.
std::string folder_record(const StoppedCall& call, const std::string& name, std::uint64_t inode, unsigned char type,
                          std::int64_t next) {
  const bool is_wide = call.name == "getdents64";
  const std::size_t width = is_wide ? 8 : call.word;
  const std::size_t head = 2 * width + sizeof(std::uint16_t);
  const auto length = static_cast<std::uint16_t>((head + name.size() + 2 + width - 1) / width * width);
  std::string record(length, '\0');
  std::memcpy(record.data(), &inode, width);
  std::memcpy(record.data() + width, &next, width);
  std::memcpy(record.data() + 2 * width, &length, sizeof length);
  record[is_wide ? head : length - 1] = static_cast<char>(type);
  record.replace(is_wide ? head + 1 : head, name.size(), name);
  return record;
}

}  // namespace

void OrderedFolders::at_entry(const StoppedCall& call) {
  if (order_ == DirOrder::kernel) return;
  const Fd folder = borrow_descriptor(call.thread, static_cast<int>(call.arguments[0]));
  if (!folder) {
    missed_any_ |= errno != EBADF && errno != ESRCH;
    return;
  }
  struct stat status {};
  if (::fstat(folder.get(), &status) < 0 || !S_ISDIR(status.st_mode)) return;  // the kernel has the right error
  std::int64_t position = ::lseek(folder.get(), 0, SEEK_CUR);
  if (position < 0) return;
  if (position == 0) position = read_listing(folder);
  call.answer(position < 0 ? position : hand_out(call, folder, position));
}

std::int64_t OrderedFolders::read_listing(const Fd& folder) {
  std::vector<Entry> entries;
  alignas(dirent64) std::array<char, 32768> buffer;
  while (const ssize_t size = ::getdents64(folder.get(), buffer.data(), buffer.size())) {
    if (size < 0) return -errno;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      entries.push_back({buffer.data() + at + offsetof(dirent64, d_name), entry->d_ino, entry->d_type});
      at += entry->d_reclen;
    }
  }
  std::ranges::sort(entries, {}, &Entry::name);
  // Some programs skip the first two entries unseen.
  const auto named = std::stable_partition(entries.begin(), entries.end(),
                                           [](const Entry& one) { return one.name == "." || one.name == ".."; });
  if (order_ == DirOrder::reversed) std::reverse(named, entries.end());

  forget_idle_listings();
  const std::int64_t first = next_position_;
  next_position_ += std::ssize(entries) + 1;
  entries_held_ += entries.size();
  listings_[first].entries = std::move(entries);
  return first;
}

std::int64_t OrderedFolders::hand_out(const StoppedCall& call, const Fd& folder, std::int64_t position) {
  const auto after = listings_.upper_bound(position);
  if (after == listings_.begin()) return -EIO;
  auto& [first, listing] = *std::prev(after);
  const std::int64_t end = first + std::ssize(listing.entries);
  if (position > end) return -EIO;
  listing.last_use = ++uses_;
  const auto room = static_cast<std::uint32_t>(call.arguments[2]);
  std::string records;
  std::int64_t next = position;
  for (; next < end; ++next) {
    const Entry& entry = listing.entries[next - first];
    const std::string record = folder_record(call, entry.name, entry.inode, entry.type, next + 1);
    if (records.size() + record.size() > room) break;
    records += record;
  }
  const bool is_written = write_memory(call.thread, call.arguments[1], records.data(), records.size());
  if (::lseek(folder.get(), is_written ? next : position, SEEK_SET) < 0) return -errno;
  if (!is_written) return -EFAULT;
  return records.empty() && next < end ? -EINVAL : std::ssize(records);
}

// Nobody tells the tracer when a folder is closed. So the half that has lain unused the longest goes at times.
void OrderedFolders::forget_idle_listings() {
  constexpr std::size_t most_entries = 2'000'000;
  if (entries_held_ < most_entries) return;
  std::vector<std::uint64_t> uses;
  uses.reserve(listings_.size());
  for (const auto& [first, listing] : listings_) uses.push_back(listing.last_use);
  const auto middle = uses.begin() + std::ssize(uses) / 2;
  std::ranges::nth_element(uses, middle);
  std::erase_if(listings_, [&](const auto& held) { return held.second.last_use < *middle; });
  entries_held_ = 0;
  for (const auto& [first, listing] : listings_) entries_held_ += listing.entries.size();
}

}  // namespace reprobox::sandbox

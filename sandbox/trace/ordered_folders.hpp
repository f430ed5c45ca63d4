// Answers a traced command's requests to list a folder, in the order of the names.
//
// The tracer borrows the command's descriptor. At position 0 it reads the whole folder and sorts it, and the listing
// is given a range of positions that no other has. The descriptor's position then says both which listing is being
// read and how far, so that dup, fork, telldir and seekdir work, and removing entries on the way skips none.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sandbox/base/fd.hpp"
#include "sandbox/spec/spec.hpp"
#include "sandbox/trace/stopped_call.hpp"

namespace reprobox::sandbox {

class OrderedFolders {
 public:
  explicit OrderedFolders(DirOrder order) : order_(order) {}

  // For getdents and getdents64.
  void at_entry(const StoppedCall& call);
  // Whether some folder had to be left to the kernel.
  bool missed_any() const { return missed_any_; }

 private:
  struct Entry {
    std::string name;
    std::uint64_t inode = 0;
    unsigned char type = 0;
  };
  struct Listing {
    std::vector<Entry> entries;
    std::uint64_t last_use = 0;
  };

  // The first position of the new listing, or -errno.
  std::int64_t read_listing(const Fd& folder);
  // The call's result.
  std::int64_t hand_out(const StoppedCall& call, const Fd& folder, std::int64_t position);
  void forget_idle_listings();

  DirOrder order_;
  std::map<std::int64_t, Listing> listings_;  // by their first position
  std::int64_t next_position_ = 1;
  std::size_t entries_held_ = 0;
  std::uint64_t uses_ = 0;
  bool missed_any_ = false;
};

}  // namespace reprobox::sandbox

// Files that several layers hold, each with other bytes, so that the order of the layers matters.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <vector>

#include "images/store/store.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {

struct Overlap {
  std::size_t lower = 0;  // places in the list of layers
  std::size_t upper = 0;  // the highest that has the paths, whose files are seen
  Strings paths;          // absolute and sorted
};

// Any thread may use it. It lists a layer once, and Python's bytecode does not count.
class OverlapFinder {
 public:
  explicit OverlapFinder(Store& store) : store_(store) {}

  // `layers` are the store's, lowest first.
  std::vector<Overlap> find(const Strings& layers);

 private:
  const Strings& files_in(const std::string& layer);

  Store& store_;
  std::mutex mutex_;
  std::map<std::string, Strings> files_;
};

}  // namespace reprobox::images

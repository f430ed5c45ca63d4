// Work that is shared among threads.
#pragma once

#include <cstddef>
#include <functional>

namespace reprobox {

// Calls `work` with each index below `count`, in order, on up to `threads` threads, this one among them. After a call
// has thrown no other starts, and the first error is thrown again once the running ones have ended.
void for_each_index(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

// One for each CPU, and no more than `most`.
std::size_t threads_up_to(std::size_t most);

}  // namespace reprobox

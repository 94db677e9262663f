#pragma once

#include <cstddef>
#include <functional>

namespace nearnash {

// Calls `work` in a TBB arena of that many threads; 0 is all that the CPU affinity allows.
void WithThreads(size_t threads, const std::function<void()>& work);

}  // namespace nearnash

#include "engine/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace nearnash {

void AdviseHugePages(void* block, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, block, bytes) == nullptr) return;
  madvise(block, bytes - bytes % kHugePage, MADV_HUGEPAGE);  // A refusal costs only speed.
}

}  // namespace nearnash

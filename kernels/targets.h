// The SIMD targets that this build and this machine have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nearnash {

struct SimdTarget {
  std::string_view name;
  size_t width;  // Doubles in a vector.
  bool fused;  // Targets that fuse a multiply and an add give the same bits, and so do the others.
};

// The one that kernels use.
SimdTarget CurrentSimdTarget();
// Best first.
std::vector<std::string> SimdTargets();
// Makes later runs use that one. For tests and benchmarks: not while any run is under way.
void UseSimdTarget(std::string_view name);

// While it lives, this thread treats denormal numbers as 0. Probabilities decay into that range,
// where some processors are a hundred times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  uint64_t before_;
};

}  // namespace nearnash

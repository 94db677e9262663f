// The SIMD targets that this build and this machine have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearnash {

// Best first.
std::vector<std::string> SimdTargets();
// Makes later runs use that one. For tests and benchmarks: not while other threads run kernels.
void UseSimdTarget(std::string_view name);

}  // namespace nearnash

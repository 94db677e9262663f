#include "kernels/targets.h"

#include <hwy/targets.h>

namespace nearnash {
namespace {

const std::vector<int64_t>& Available() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::vector<std::string> SimdTargets() {
  std::vector<std::string> names;
  for (const int64_t target : Available()) names.emplace_back(hwy::TargetName(target));
  return names;
}

void UseSimdTarget(std::string_view name) {
  for (const int64_t target : Available()) {
    if (name == hwy::TargetName(target)) hwy::SetSupportedTargetsForTest(target);
  }
}

}  // namespace nearnash

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/targets.cc"
#include <hwy/foreach_target.h>  // Includes this file again for each target.

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {

SimdTarget Describe() { return {hwy::TargetName(HWY_TARGET), kWidth<Wide>, HWY_NATIVE_FMA != 0}; }

}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#if HWY_ARCH_X86
#include <xmmintrin.h>
#endif

namespace nearnash {
namespace {

const std::vector<int64_t>& Available() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

#if HWY_ARCH_X86
constexpr uint64_t kFlushBits = 0x8040;  // Flush to zero, and denormals are zero.
uint64_t Mode() { return _mm_getcsr(); }
void SetMode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif HWY_ARCH_ARM_A64
constexpr uint64_t kFlushBits = 1 << 24;
uint64_t Mode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void SetMode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "The kernels need a way to flush denormal numbers: a denormal sum has no finite inverse."
#endif

}  // namespace

HWY_EXPORT(Describe);

SimdTarget CurrentSimdTarget() { return HWY_DYNAMIC_DISPATCH(Describe)(); }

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

FlushDenormals::FlushDenormals() : before_(Mode()) { SetMode(before_ | kFlushBits); }

FlushDenormals::~FlushDenormals() { SetMode(before_); }

}  // namespace nearnash
#endif

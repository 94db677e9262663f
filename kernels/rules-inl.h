// The compiled rules, for one SIMD target.
#if defined(NEARNASH_KERNELS_RULES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARNASH_KERNELS_RULES_INL_H
#undef NEARNASH_KERNELS_RULES_INL_H
#else
#define NEARNASH_KERNELS_RULES_INL_H
#endif

#include "kernels/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nearnash::HWY_NAMESPACE {
#include "kernels/rules/all.h"
}  // namespace nearnash::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Highway's shared library calibrates a benchmark timer whenever it is loaded, which takes longer
// than all else in solving a small game. The kernels want only its choice of a SIMD target, so the
// command makes that choice here and does not load it. The libraries and Python still do.
#include <hwy/targets.h>

namespace hwy {
namespace {

int64_t forced_targets = 0;

// A target needs every extension that Highway lets the compiler use for it. Not every compiler can
// ask for F16C and LZCNT, which all processors with AVX2 have.
int64_t DetectedTargets() {
  int64_t targets = HWY_STATIC_TARGET;
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("aes") ||
      !__builtin_cpu_supports("pclmul")) {
    return targets;
  }
  targets |= HWY_SSE4;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
    return targets;
  }
  targets |= HWY_AVX2;
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512cd")) {
    return targets;
  }
  return targets | HWY_AVX3;
}

}  // namespace

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

int64_t SupportedTargets() { return forced_targets != 0 ? forced_targets : DetectedTargets(); }

void SetSupportedTargetsForTest(int64_t targets) {
  forced_targets = targets;
  GetChosenTarget().DeInit();
}

}  // namespace hwy

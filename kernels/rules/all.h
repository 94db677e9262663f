// The compiled rules. A rule's header is read inside a namespace, once for each back end, so it has
// no guard, no includes and no namespace of its own. It may use kernels/rule.h and its block.
template <size_t kKernel>
struct Registered;
inline constexpr size_t kCounterBeforeRules = __COUNTER__ + 1;
#define NEARNASH_RULE(...) \
  template <>              \
  struct Registered<__COUNTER__ - kCounterBeforeRules> : std::type_identity<__VA_ARGS__> {}

// One line for each header. The order is that of `nearnash list`, and of a sweep's parameters.
// clang-format off
#include "kernels/rules/rm.h"
#include "kernels/rules/rm_plus.h"
#include "kernels/rules/dcfr.h"
#include "kernels/rules/dprm_plus.h"
#include "kernels/rules/smooth_prm_plus.h"
#include "kernels/rules/stable_prm_plus.h"
#include "kernels/rules/ir_prm_plus.h"
// clang-format on

#undef NEARNASH_RULE
inline constexpr size_t kKernels = __COUNTER__ - kCounterBeforeRules;

// An extra-gradient rule says so, and has a `LookAhead` that chooses the next profile.
template <class R>
concept LooksAhead = requires {
  R::kLooksAhead;
};

// So does a rule that reads its block's `steering`.
template <class R>
concept ReadsSteering = requires {
  R::kSteers;
};

// And one whose update is a long chain of dependent operations, such as a sort and a square root.
template <class R>
concept HasLongChain = requires {
  R::kLongChain;
};

// Calls body(rule) with the type that Rule::kernel stands for.
template <size_t kKernel = 0, class Body>
void WithRule(size_t kernel, const Body& body) {
  if constexpr (kKernel < kKernels) {
    if (kernel == kKernel) return body(typename Registered<kKernel>::type());
    WithRule<kKernel + 1>(kernel, body);
  }
}

#include "kernels/rule.h"

namespace nearnash {
namespace {

#include "kernels/rules/all.h"

}  // namespace

const std::vector<Rule>& CompiledRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (size_t kernel = 0; kernel < kKernels; ++kernel) {
      WithRule(kernel, [&]<class R>(R) {
        for (Rule rule : R::Rules()) {
          rule.looks_ahead = LooksAhead<R>;
          rule.kernel = kernel;
          all.push_back(std::move(rule));
        }
      });
    }
    return all;
  }();
  return rules;
}

void Dynamics::SetCoefficients(uint64_t t, uint64_t horizon,
                               std::vector<double>& coefficients) const {
  Coefficients own{};
  const double last = rule->reads_horizon ? static_cast<double>(horizon) : NAN;
  if (rule->coefficients != nullptr)
    own = rule->coefficients(arguments, static_cast<double>(t), last);
  coefficients.assign(own.begin(), own.end());
}

}  // namespace nearnash

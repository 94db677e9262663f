#include "kernels/rule.h"

#include "kernels/program.h"

namespace nearnash {
namespace {

#include "kernels/rules/all.h"

double OnNumbers(Operation operation, double a, double b, double c, double d) {
  switch (operation) {
    case Operation::kAdd:
      return a + b;
    case Operation::kSubtract:
      return a - b;
    case Operation::kMultiply:
      return a * b;
    case Operation::kDivide:
      return a / b;
    case Operation::kPower:
      return Power(a, b);
    case Operation::kMax:
      return a < b || std::isnan(b) ? b : a;
    case Operation::kMin:
      return a > b || std::isnan(b) ? b : a;
    case Operation::kAbs:
      return std::abs(a);
    case Operation::kSqrt:
      return std::sqrt(a);
    case Operation::kExp:
      return std::exp(a);
    case Operation::kLog:
      return std::log(a);
    case Operation::kIfLess:
      return a < b ? c : d;
    case Operation::kIfLessOrEqual:
      return a <= b ? c : d;
    case Operation::kIfEqual:
      return a == b ? c : d;
    default:
      return NAN;  // The others apply only to rows.
  }
}

void Evaluate(const std::vector<Instruction>& code, std::vector<double>& numbers) {
  for (const auto& [operation, by_action, out, in] : code) {
    numbers[out.index] = OnNumbers(operation, numbers[in[0].index], numbers[in[1].index],
                                   numbers[in[2].index], numbers[in[3].index]);
  }
}

}  // namespace

const std::vector<Rule>& CompiledRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (size_t kernel = 0; kernel < kKernels; ++kernel) {
      WithRule(kernel, [&]<class R>(R) {
        for (Rule rule : R::Rules()) {
          rule.looks_ahead = LooksAhead<R>;
          rule.steers = ReadsSteering<R>;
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
  if (const Program* program = rule->program.get()) {
    coefficients = program->numbers;
    coefficients[Program::kIteration] = static_cast<double>(t);
    coefficients[Program::kHorizon] = static_cast<double>(horizon);
    for (size_t k = 0; k < arguments.size(); ++k)
      coefficients[program->parameters[k]] = arguments[k];
    return Evaluate(program->each_iteration, coefficients);
  }
  Coefficients own{};
  const double last = rule->reads_horizon ? static_cast<double>(horizon) : NAN;
  if (rule->coefficients != nullptr)
    own = rule->coefficients(arguments, static_cast<double>(t), last);
  coefficients.assign(own.begin(), own.end());
}

void Dynamics::Start(size_t state, uint64_t horizon, std::span<double> strategy) const {
  if (const Program* program = rule->program.get()) {
    std::vector<double> numbers;
    SetCoefficients(1, horizon, numbers);
    numbers[Program::kActions] = static_cast<double>(strategy.size());
    for (double& entry : strategy) {
      numbers[Program::kProbability] = entry;
      Evaluate(program->start, numbers);
      entry = numbers[program->first_states[state]];
    }
  } else if (state == 0 && rule->start != nullptr) {
    rule->start(arguments, strategy);
  } else {
    std::ranges::fill(strategy, 0);
  }
}

}  // namespace nearnash

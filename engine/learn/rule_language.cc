#include "engine/learn/rule_language.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "engine/base/parse.h"
#include "engine/base/suggest.h"
#include "engine/learn/program_builder.h"
#include "engine/learn/rule_tokens.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using TokenKind = RuleToken::Kind;

struct RuleFunction {
  std::string_view name;
  Operation of_one;  // A reduction over the actions, from kSum on.
  std::optional<Operation> of_two;
};
constexpr std::array<RuleFunction, 7> kRuleFunctions = {
    {{"abs", Operation::kAbs},
     {"exp", Operation::kExp},
     {"log", Operation::kLog},
     {"sqrt", Operation::kSqrt},
     {"sum", Operation::kSum},
     {"max", Operation::kLargest, Operation::kMax},
     {"min", Operation::kSmallest, Operation::kMin}}};

constexpr std::array<std::string_view, 7> kKeywords = {"parameter", "state", "order", "average",
                                                       "play",      "value", "if"};
// They mean something else in a solver's name, or in an experiment's [[solver]].
constexpr std::array<std::string_view, 7> kTakenKeys = {"alt",  "sim", "w",   "g",
                                                        "seed", "dir", "rule"};

// A small whole power is a product, which is faster and takes a negative base.
constexpr double kMostFactors = 8;
constexpr double kMostWeightExponent = 100;

struct Variable {
  enum class Kind { kGiven, kParameter, kState, kInfosetState, kLocal };
  Kind kind;
  Quantity quantity;
};

Variable Given(Area area, uint16_t index, Extent extent) {
  return {Variable::Kind::kGiven, {{area, index}, extent}};
}

class RuleParser {
 public:
  RuleParser(std::string_view text, std::string_view origin) : tokens_(text, origin) {}

  Rule Parse() && {
    while (tokens_.next().kind != TokenKind::kEndOfText) {
      if (tokens_.next().kind != TokenKind::kEndOfLine) Statement();
      const RuleToken end = tokens_.Take();
      if (end.kind != TokenKind::kEndOfLine && end.kind != TokenKind::kEndOfText)
        tokens_.Refuse(end, fmt::format("expected the end of the line, not {}", end.Quoted()));
    }
    if (!variables_.contains("play"))
      tokens_.Refuse(tokens_.next(),
                     "the rule needs a line 'play WEIGHTS', such as: play max(R, 0)");
    Program& program = builder_.program();
    program.weights = variables_.at("play").quantity.operand;
    if (variables_.contains("value")) program.passed = variables_.at("value").quantity.operand;
    // A run always has a first state, whose norm it can record.
    if (program.first_states.empty()) program.first_states = {Program::kZero};
    rule_.states = program.first_states.size();
    rule_.defaults =
        fmt::format("{}_w{}{}", order_.value_or("alt"), weights_.value_or(2), rule_.defaults);
    rule_.program = std::make_shared<const Program>(std::move(program));
    return std::move(rule_);
  }

 private:
  void Statement() {
    const RuleToken first = tokens_.Take();
    if (first.kind != TokenKind::kName)
      tokens_.Refuse(first, fmt::format("a line cannot start with {}", first.Quoted()));
    if (tokens_.next().text.ends_with('=')) return Assignment(first);
    if (first.text == "play" || first.text == "value") return Result(first);
    if (first.text == "order" || first.text == "average") return Default(first);
    if (first.text != "parameter" && first.text != "state") {
      tokens_.Refuse(first, fmt::format("expected '=' after {}{}", first.Quoted(),
                                        DidYouMean(first.text, kKeywords)));
    }
    do {
      first.text == "state" ? State() : Parameter();
    } while (tokens_.Accept(","));
  }

  void Default(const RuleToken& keyword) {
    const RuleToken given = tokens_.next();
    if (keyword.text == "order" ? order_.has_value() : weights_.has_value())
      tokens_.Refuse(keyword, fmt::format("{} is given twice", keyword.Quoted()));
    if (keyword.text == "order") {
      order_ = tokens_.Take().text;
      if (order_ != "alt" && order_ != "sim") tokens_.Refuse(given, "the order is alt or sim");
    } else {
      tokens_.Expect("t");
      weights_ = tokens_.Accept("^") ? SignedNumber() : 1;
      if (*weights_ < 0 || *weights_ > kMostWeightExponent)
        tokens_.Refuse(given,
                       fmt::format("the weights' exponent is from 0 to {}", kMostWeightExponent));
    }
  }

  void Parameter() {
    const RuleToken name = NewName(tokens_.Take());
    if (name.text.find_first_of("0123456789_") != name.text.npos)
      tokens_.Refuse(name,
                     "a parameter's name has only letters, since a solver's name puts the value "
                     "right after it");
    if (std::ranges::count(kTakenKeys, name.text) > 0)
      tokens_.Refuse(name, fmt::format("{} has a meaning in every solver's name; choose another",
                                       name.Quoted()));
    if (rule_.parameters.size() == kMaxRuleParameters)
      tokens_.Refuse(name,
                     fmt::format("a rule may have at most {} parameters", kMaxRuleParameters));
    tokens_.Expect("=");
    const double value = SignedNumber();
    constexpr double kAny = std::numeric_limits<double>::infinity();
    SolverParameter parameter{std::string(name.text), "", -kAny, kAny};
    if (tokens_.Accept("from")) {
      parameter.lowest = SignedNumber();
      tokens_.Expect("to");
      parameter.highest = SignedNumber();
      if (parameter.lowest == parameter.highest || value < parameter.lowest ||
          value > parameter.highest)
        tokens_.Refuse(name, "the range must rise, and hold the default");
    }
    rule_.parameters.push_back(parameter);
    rule_.defaults += fmt::format("_{}{}", name.text, value);
    const Operand number = builder_.NewNumber();
    builder_.program().parameters.push_back(number.index);
    variables_.insert({name.text, {Variable::Kind::kParameter, {number}}});
  }

  void State() {
    const RuleToken name = NewName(tokens_.Take());
    std::vector<uint16_t>& states = builder_.program().first_states;
    if (states.size() == kMaxRuleStates)
      tokens_.Refuse(name, fmt::format("a rule may have at most {} states", kMaxRuleStates));
    starts_by_action_ = false;
    builder_.set_starting(true);
    const Quantity first = tokens_.Accept("=") ? Sum() : builder_.Constant(0);
    builder_.set_starting(false);
    const bool per_infoset = tokens_.Accept("per");
    if (per_infoset) tokens_.Expect("infoset");
    if (per_infoset && starts_by_action_)
      tokens_.Refuse(name, "a state per infoset cannot start from x, which differs by action");
    const Quantity row{{Area::kState, static_cast<uint16_t>(states.size())}, Extent::kAction};
    variables_.insert(
        {name.text, {per_infoset ? Variable::Kind::kInfosetState : Variable::Kind::kState, row}});
    states.push_back(first.operand.index);
  }

  // `play` and `value` are kept as variables, under names that no expression can reach.
  void Result(const RuleToken& keyword) {
    if (variables_.contains(keyword.text))
      tokens_.Refuse(keyword, fmt::format("{} is given twice", keyword.Quoted()));
    if (keyword.text == "play") return Bind(keyword.text, builder_.Weights(Sum()));
    Bind(keyword.text, builder_.InRow(AtMost(Extent::kInfoset, keyword, Sum()), Extent::kInfoset));
  }

  void Assignment(const RuleToken& name) {
    const auto known = variables_.find(name.text);
    const auto kind = known == variables_.end() ? Variable::Kind::kLocal : known->second.kind;
    if (known == variables_.end() || kind == Variable::Kind::kGiven) NewName(name);
    if (kind == Variable::Kind::kParameter)
      tokens_.Refuse(name, fmt::format("the parameter {} cannot change", name.Quoted()));
    if (kind == Variable::Kind::kLocal) return Bind(name.text, RightSide(name));

    const Operand state = known->second.quantity.operand;
    // What was named after the state's old value keeps that value.
    for (auto& [other, variable] : variables_) {
      if (variable.kind == Variable::Kind::kLocal && variable.quantity.operand == state)
        Bind(other, builder_.Copy(variable.quantity));
    }
    const Extent extent = kind == Variable::Kind::kState ? Extent::kAction : Extent::kInfoset;
    builder_.Store(AtMost(extent, name, RightSide(name)), state);
  }

  Quantity RightSide(const RuleToken& name) {
    const std::string_view sign = tokens_.next().text;
    if (!ArithmeticOf(sign[0])) {
      tokens_.Expect("=");
      return Sum();
    }
    tokens_.Take();
    const Quantity before = Look(name);
    return builder_.Apply(*ArithmeticOf(sign[0]), {before, Sum()});
  }

  void Bind(std::string_view name, Quantity quantity) {
    quantity.unnamed = false;
    variables_.insert_or_assign(name, Variable{Variable::Kind::kLocal, quantity});
    CheckSize();
  }

  Quantity AtMost(Extent extent, const RuleToken& target, const Quantity& quantity) const {
    if (quantity.extent > extent) {
      tokens_.Refuse(target, fmt::format("{} takes one number for the infoset, but this has one "
                                         "for each action; use sum, max or min",
                                         target.Quoted()));
    }
    return quantity;
  }

  RuleToken NewName(const RuleToken& name) const {
    if (name.kind != TokenKind::kName)
      tokens_.Refuse(name, fmt::format("expected a name, not {}", name.Quoted()));
    if (variables_.contains(name.text) || std::ranges::count(kKeywords, name.text) > 0 ||
        std::ranges::count(kRuleFunctions, name.text, &RuleFunction::name) > 0) {
      tokens_.Refuse(name,
                     fmt::format("{} already has a meaning; choose another name", name.Quoted()));
    }
    return name;
  }

  double SignedNumber() {
    const bool negative = tokens_.Accept("-");
    const RuleToken token = tokens_.Take();
    const std::optional<double> number = ParseNumber<double>(token.text);
    if (!number) tokens_.Refuse(token, fmt::format("expected a number, not {}", token.Quoted()));
    return negative ? 0 - *number : *number;
  }

  static std::optional<Operation> ArithmeticOf(char sign) {
    constexpr std::array kOperations = {Operation::kAdd, Operation::kSubtract, Operation::kMultiply,
                                        Operation::kDivide};
    const size_t at = std::string_view("+-*/").find(sign);
    return at < kOperations.size() ? std::optional(kOperations[at]) : std::nullopt;
  }

  // The operands of a braced list are parsed from left to right.
  Quantity Sum() {
    Quantity sum = Product();
    while (tokens_.next().text == "+" || tokens_.next().text == "-") {
      const Operation operation = *ArithmeticOf(tokens_.Take().text[0]);
      sum = builder_.Apply(operation, {sum, Product()});
    }
    return sum;
  }

  Quantity Product() {
    Quantity product = Factor();
    while (tokens_.next().text == "*" || tokens_.next().text == "/") {
      const Operation operation = *ArithmeticOf(tokens_.Take().text[0]);
      product = builder_.Apply(operation, {product, Factor()});
    }
    return product;
  }

  // Every recursion and every loop of the grammar passes through here.
  Quantity Factor() {
    if (++nesting_ > kMaxRuleNesting)
      tokens_.Refuse(tokens_.next(),
                     fmt::format("expressions may nest at most {} deep", kMaxRuleNesting));
    CheckSize();
    Quantity factor;
    if (tokens_.Accept("-")) {
      factor = builder_.Apply(Operation::kMultiply, {builder_.Constant(-1), Factor()});
    } else {
      factor = Atom();
      if (tokens_.Accept("^") || tokens_.Accept("**")) factor = Raised(factor, Factor());
    }
    --nesting_;
    return factor;
  }

  Quantity Raised(Quantity base, const Quantity& exponent) {
    const double factors = exponent.literal.value_or(0);
    if (factors < 1 || factors > kMostFactors || factors != std::floor(factors))
      return builder_.Apply(Operation::kPower, {base, exponent});
    base.unnamed = false;
    Quantity power = base;
    for (int k = 1; k < factors; ++k) power = builder_.Apply(Operation::kMultiply, {power, base});
    return power;
  }

  Quantity Atom() {
    const RuleToken token = tokens_.next();
    if (token.kind == TokenKind::kNumber) return builder_.Constant(SignedNumber());
    if (token.kind != TokenKind::kName && token.text != "(")
      tokens_.Refuse(token,
                     fmt::format("expected a number, a name or '(', not {}", token.Quoted()));
    tokens_.Take();
    if (token.text != "(" && !tokens_.Accept("(")) return Look(token);
    const Quantity inside = token.text == "(" ? Sum() : token.text == "if" ? Choice() : Call(token);
    if (tokens_.next().text != ")") {
      tokens_.Refuse(tokens_.next(),
                     fmt::format("expected ')' to close line {}, column {}, not {}", token.line,
                                 token.column, tokens_.next().Quoted()));
    }
    tokens_.Take();
    return inside;
  }

  Quantity Call(const RuleToken& name) {
    const auto* function = std::ranges::find(kRuleFunctions, name.text, &RuleFunction::name);
    if (function == kRuleFunctions.end()) {
      tokens_.Refuse(
          name,
          fmt::format("unknown function {}{}; there are abs, exp, log, sqrt, sum, max, min and if",
                      name.Quoted(), DidYouMean(name.text, kRuleFunctions, &RuleFunction::name)));
    }
    const Quantity first = Sum();
    if (tokens_.Accept(",")) {
      if (!function->of_two)
        tokens_.Refuse(name, fmt::format("{} takes one argument", name.Quoted()));
      return builder_.Apply(*function->of_two, {first, Sum()});
    }
    if (function->of_one < Operation::kSum) return builder_.Apply(function->of_one, {first});
    if (builder_.starting())
      tokens_.Refuse(name, "a state's first value cannot range over the actions");
    return builder_.Reduce(function->of_one, first);
  }

  // The inside of if(left < right, yes, no).
  Quantity Choice() {
    constexpr std::array<std::string_view, 6> kComparisons = {"<", "<=", ">", ">=", "==", "!="};
    Quantity left = Sum();
    const RuleToken sign = tokens_.Take();
    if (std::ranges::count(kComparisons, sign.text) == 0)
      tokens_.Refuse(sign, "'if' starts with a comparison, as in if(R > 0, R, 0)");
    Quantity right = Sum();
    tokens_.Expect(",");
    Quantity yes = Sum();
    tokens_.Expect(",");
    Quantity no = Sum();
    if (sign.text[0] == '>') std::swap(left, right);
    if (sign.text == "!=") std::swap(yes, no);
    Operation operation = sign.text.size() == 1 ? Operation::kIfLess : Operation::kIfLessOrEqual;
    if (sign.text == "==" || sign.text == "!=") operation = Operation::kIfEqual;
    return builder_.Apply(operation, {left, right, yes, no});
  }

  Quantity Look(const RuleToken& name) {
    const auto known = variables_.find(name.text);
    if (known == variables_.end() || std::ranges::count(kKeywords, name.text) > 0) {
      tokens_.Refuse(
          name,
          fmt::format(
              "unknown name {}{}; give it a value first, or declare it with 'state' or 'parameter'",
              name.Quoted(),
              DidYouMean(name.text, variables_, [](const auto& entry) { return entry.first; })));
    }
    const Quantity quantity = known->second.quantity;
    if (name.text == "T") rule_.reads_horizon = true;
    if (builder_.starting() && quantity.extent != Extent::kIteration) {
      if (name.text == "n") return {quantity.operand};
      if (name.text != "x")
        tokens_.Refuse(name,
                       "a state's first value can depend only on numbers, parameters, n and x");
      starts_by_action_ = true;
      return {{Area::kNumber, Program::kProbability}};
    }
    // A state per infoset is stored once for each action, as the others are.
    if (known->second.kind == Variable::Kind::kInfosetState)
      return builder_.Reduce(Operation::kFirst, quantity);
    return quantity;
  }

  void CheckSize() const {
    if (builder_.size() > kMaxRuleOperations)
      tokens_.Refuse(
          tokens_.next(),
          fmt::format("a rule may have at most {} operations and numbers", kMaxRuleOperations));
  }

  RuleTokens tokens_;
  ProgramBuilder builder_;
  Rule rule_;
  std::map<std::string_view, Variable> variables_ = {
      {"t", Given(Area::kNumber, Program::kIteration, Extent::kIteration)},
      {"T", Given(Area::kNumber, Program::kHorizon, Extent::kIteration)},
      {"n", Given(Area::kNumber, Program::kActions, Extent::kInfoset)},
      {"v", Given(Area::kTemporary, Program::kExpected, Extent::kInfoset)},
      {"r", Given(Area::kTemporary, Program::kRegrets, Extent::kAction)},
      {"u", Given(Area::kValues, 0, Extent::kAction)},
      {"x", Given(Area::kStrategy, 0, Extent::kAction)}};
  std::optional<std::string_view> order_;
  std::optional<double> weights_;
  size_t nesting_ = 0;
  bool starts_by_action_ = false;  // The present state's first value reads x.
};

}  // namespace

std::shared_ptr<const Rule> ParseRule(std::string_view name, std::string_view text,
                                      std::string_view origin) {
  if (text.size() > kMaxRuleBytes)
    throw InputError(fmt::format("{}: a rule may hold at most {} bytes", origin, kMaxRuleBytes));
  Rule rule = RuleParser(text, origin).Parse();
  rule.name = name;
  rule.source = text;
  if (text.starts_with("# ")) rule.description = text.substr(2, text.find_first_of("\r\n") - 2);
  return std::make_shared<const Rule>(std::move(rule));
}

void CheckWeights(const Rule& rule, WeightFaults faults, uint64_t iteration) {
  if (faults == 0) return;
  std::string_view weight = "a negative weight";
  if ((faults & kHugeWeight) != 0) weight = "a weight that overflows";
  if ((faults & kNaNWeight) != 0) weight = "a weight that is NaN";
  throw std::runtime_error(
      fmt::format("the rule '{}' played {} in iteration {}", rule.name, weight, iteration));
}

}  // namespace nearnash

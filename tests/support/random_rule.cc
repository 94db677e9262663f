#include "tests/support/random_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace nearnash::testing {
namespace {

using Number = long double;
using Numbers = std::vector<Number>;

struct Expression {
  std::string text;
  std::function<Numbers(const Names&)> value;
  bool by_action = false;
};

Expression Combine(std::string_view pattern, const Expression& a, const Expression& b,
                   Number (*function)(Number, Number)) {
  return {fmt::format(fmt::runtime(pattern), a.text, b.text),
          [=](const Names& names) {
            Numbers result = a.value(names);
            std::ranges::transform(result, b.value(names), result.begin(), function);
            return result;
          },
          a.by_action || b.by_action};
}

Expression OverActions(std::string_view name, const Expression& a) {
  return {fmt::format("{}({})", name, a.text), [=](const Names& names) {
            const Numbers all = a.value(names);
            const Number sum = std::accumulate(all.begin(), all.end(), 0.0L);
            return Numbers(all.size(), name == "sum"   ? sum
                                       : name == "max" ? std::ranges::max(all)
                                                       : std::ranges::min(all));
          }};
}

class Writer {
 public:
  explicit Writer(uint64_t seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }

  // No operation has a pole, or a step where rounding could tip it.
  Expression Any(int depth) {
    if (depth == 0 || Below(6) == 0) {
      const auto [name, by_action] =
          *std::next(known.begin(), static_cast<std::ptrdiff_t>(Below(known.size())));
      return {name, [name = name](const Names& names) { return names.at(name); }, by_action};
    }
    const Expression a = Any(depth - 1);
    const Expression b = Any(depth - 1);
    using N = Number;
    switch (Below(20)) {
      case 0:
        return Combine("({} - {})", a, b, [](N x, N y) { return x - y; });
      case 1:
        return Combine("{} * {}", a, b, [](N x, N y) { return x * y; });
      case 2:
        return Combine("({} / (1 + abs({})))", a, b,
                       [](N x, N y) { return x / (1 + std::abs(y)); });
      case 3:
        return Combine("max({}, {})", a, b, [](N x, N y) { return std::max(x, y); });
      case 4:
        return Combine("min({}, {})", a, b, [](N x, N y) { return std::min(x, y); });
      case 5:
        return Combine("max({} + {}, 0)", a, b, [](N x, N y) { return std::max(x + y, 0.0L); });
      case 6:
        return Combine("max(0, {} + 0.5 * {})", a, b,
                       [](N x, N y) { return std::max(x + y / 2, 0.0L); });
      case 7:
        return Combine("(-({})^2 + {})", a, b, [](N x, N y) { return y - x * x; });
      case 8:
        return Combine("exp(-abs({} * {}))", a, b,
                       [](N x, N y) { return std::exp(-std::abs(x * y)); });
      case 9:
        return Combine("log(1 + abs({} + {}))", a, b,
                       [](N x, N y) { return std::log(1 + std::abs(x + y)); });
      case 10:
        return Combine("sqrt(1 + max({} - {}, 0))", a, b,
                       [](N x, N y) { return std::sqrt(1 + std::max(x - y, 0.0L)); });
      case 11:
        return Combine("(1 + abs({}))^-abs({})", a, b,
                       [](N x, N y) { return std::pow(1 + std::abs(x), -std::abs(y)); });
      case 12:
        return Combine("if({0} > 0.3141, {1}, {0})", a, b,
                       [](N x, N y) { return x > 0.3141L ? y : x; });
      case 13:
        return Combine("({0} * if({0} > 0, 0.5, {1}))", a, b,
                       [](N x, N y) { return x * (x > 0 ? 0.5 : y); });
      case 14:
        return OverActions("sum", a);
      case 15:
        return OverActions("max", a);
      case 16:
        return OverActions("min", a);
      default:
        return Combine("({} + {})", a, b, [](N x, N y) { return x + y; });
    }
  }
  Expression ForInfoset(int depth) {
    const Expression any = Any(depth);
    return any.by_action ? OverActions("max", any) : any;
  }

  // Whether each differs by action.
  std::map<std::string, bool> known = {{"t", false}, {"n", false}, {"k", false}, {"v", false},
                                       {"P", false}, {"x", true},  {"u", true},  {"r", true},
                                       {"R", true},  {"S", true}};

 private:
  std::mt19937_64 random_;
};

}  // namespace

RandomRule::RandomRule(uint64_t seed)
    : text("parameter k = 0.75\nstate R, S = k * x - 1 / n\nstate P = n / 4 per infoset\n"),
      start([](Names& names) {
        const size_t n = names["x"].size();
        names["k"] = Numbers(n, 0.75);
        names["R"] = Numbers(n, 0);
        names["P"] = Numbers(n, n / 4.0L);
        for (const Number x : names["x"]) names["S"].push_back(0.75 * x - 1.0L / n);
      }) {
  Writer writer(seed);
  const auto add = [&](const std::string& name, const char* sign, const Expression& expression) {
    text += fmt::format("{} {}{}\n", name, sign, expression.text);
    statements.emplace_back([=](Names& names) { names[name] = expression.value(names); });
  };
  constexpr size_t kLines = 7;
  const size_t play = writer.Below(kLines);
  const size_t value = writer.Below(2 * kLines);
  statements.emplace_back([](Names& names) { names["value"] = names["v"]; });
  for (size_t line = 0; line < kLines; ++line) {
    const std::string name(1, "RSPab"[writer.Below(5)]);
    const int depth = static_cast<int>(writer.Below(3));
    const Expression expression = name == "P" ? writer.ForInfoset(depth) : writer.Any(depth);
    add(name, "= ", expression);
    if (name == "a" || name == "b") writer.known[name] = expression.by_action;
    if (line == value) add("value", "", writer.ForInfoset(1));
    if (line != play) continue;
    const Expression first = writer.Any(2);
    if (writer.Below(3) == 0) {
      add("play", "",
          Combine("max({} + 0.3141 - {}, 0)", first, writer.Any(0),
                  [](Number x, Number y) { return std::max(x - y + 0.3141L, 0.0L); }));
      continue;
    }
    add("play", "",
        Combine("abs({}) + max({}, 0) + 0.125", first, writer.Any(1),
                [](Number x, Number y) { return std::abs(x) + std::max(y, 0.0L) + 0.125; }));
  }
}

}  // namespace nearnash::testing

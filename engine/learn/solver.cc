#include "engine/learn/solver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <set>

#include "engine/base/parse.h"
#include "engine/base/suggest.h"
#include "engine/base/text.h"
#include "engine/learn/rule_language.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Over the horizon, the exponent of scheduled weights falls by this (Zhang, McAleer and Sandholm,
// 2024).
constexpr double kScheduleFall = 5;

constexpr size_t kLongestRuleName = 64;

struct Settings {
  std::string_view order;
  std::map<std::string_view, double> values;

  double Get(std::string_view key, double otherwise = 0) const {
    return values.contains(key) ? values.at(key) : otherwise;
  }
};

[[noreturn]] void Refuse(std::string_view name, std::string_view cause) {
  throw InputError(fmt::format("solver '{}': {}", name, cause));
}

double ParseValue(std::string_view name, const SolverParameter& parameter, std::string_view text) {
  if (parameter.lowest == parameter.highest) {
    if (!text.empty()) Refuse(name, fmt::format("{} takes no value", parameter.key));
    return 1;
  }
  const std::optional<double> value = ParseNumber<double>(text);
  const bool whole = parameter.key == "seed";
  if (!value && std::isinf(parameter.highest))
    Refuse(name, fmt::format("{} must be a number, not '{}'", parameter.key, text));
  if (!value || *value < parameter.lowest || *value > parameter.highest ||
      (whole && *value != std::floor(*value))) {
    Refuse(name, fmt::format("{} must be a {}number from {} to {}, not '{}'", parameter.key,
                             whole ? "whole " : "", parameter.lowest, parameter.highest, text));
  }
  return *value;
}

Settings ParseSettings(std::string_view name, const SolverFamily& family, std::string_view text) {
  Settings settings;
  for (const std::string_view part : Split(text, '_')) {
    if (part == "alt" || part == "sim") {
      if (!settings.order.empty()) Refuse(name, "the order is given twice");
      settings.order = part;
      continue;
    }
    const std::string_view key = KeyOf(part);
    const auto parameter = std::ranges::find(family.parameters, key, &SolverParameter::key);
    if (parameter == family.parameters.end()) {
      Refuse(name, fmt::format("unknown part '{}'{}; {} takes alt or sim, and {}, as in {}_{}",
                               part, DidYouMean(key, family.keys()), family.name,
                               fmt::join(family.keys(), ", "), family.name, family.defaults));
    }
    if (!settings.values.emplace(key, ParseValue(name, *parameter, part.substr(key.size())))
             .second) {
      Refuse(name, fmt::format("{} is given twice", key));
    }
  }
  return settings;
}

std::string CanonicalName(const SolverFamily& family, const Settings& settings) {
  std::string name = fmt::format("{}_{}", family.name, settings.order);
  for (const SolverParameter& parameter : family.parameters) {
    const double value = settings.Get(parameter.key);
    if (!settings.values.contains(parameter.key) || value == parameter.implied) continue;
    name += "_" + parameter.key;
    if (parameter.lowest != parameter.highest) name += fmt::format("{}", value);
  }
  return name;
}

// The family, and the rest of the name. A rule's own name may hold '_', so the longest one wins.
std::pair<SolverFamily, std::string_view> FindFamily(std::string_view name,
                                                     const UserRules& rules) {
  std::string_view head = name;
  while (!head.empty()) {
    const std::string_view rest = name.substr(head.size());
    const auto own = std::ranges::find(rules, head, &Rule::name);
    if (own != rules.end()) return {FamilyOf(*own), rest};
    for (const SolverFamily& family : SolverFamilies()) {
      if (head == family.name || head == family.alias) return {family, rest};
    }
    const size_t last = head.substr(0, kLongestRuleName + 1).rfind('_');
    if (last == head.npos) break;
    head = head.substr(0, last);
  }
  std::vector<std::string> known;
  for (const auto& rule : rules) known.push_back(rule->name);
  for (const SolverFamily& family : SolverFamilies()) {
    known.push_back(family.name);
    if (!family.alias.empty()) known.emplace_back(family.alias);
  }
  const std::string families = fmt::to_string(fmt::join(known, ", "));
  const size_t first_pool = known.size();
  for (const Pool& pool : Pools()) known.emplace_back(pool.name);
  throw InputError(fmt::format(
      "unknown solver '{}'{}. A name is RULE_ORDER[_PARAMETER...], such as pcfr+_alt_w2; the rules "
      "are {}, and any that you add from a rule file; the pools are {}",
      name, DidYouMean(head, known), families,
      fmt::join(std::span(known).subspan(first_pool), ", ")));
}

}  // namespace

Solver ParseSolver(std::string_view name, const UserRules& rules) {
  const auto [family, rest] = FindFamily(name, rules);
  const std::string& rule = family.name;
  if (family.method == "path") {
    if (!rest.empty()) Refuse(name, "path takes no order or parameters");
    return {.name = rule, .family = rule, .method = family.method, .iterates = false};
  }

  const Settings defaults = ParseSettings(name, family, family.defaults);
  Settings settings = ParseSettings(name, family, rest);
  settings.values.insert(defaults.values.begin(), defaults.values.end());
  if (settings.order.empty()) settings.order = defaults.order;
  if (family.method == "sampling") {
    if (settings.order == "sim")
      Refuse(name, fmt::format("{0} is alternating only; use {0}_alt", rule));
    return {.name = CanonicalName(family, settings),
            .family = rule,
            .method = family.method,
            .sampling = Sampling{settings.values.contains("eps"), settings.Get("eps"),
                                 static_cast<uint64_t>(settings.Get("seed"))}};
  }
  if (family.rule->looks_ahead && settings.order == "alt") {
    Refuse(name, fmt::format("{0} is simultaneous only; use {0}_sim", rule));
  }
  const bool seeded = settings.values.contains("seed");
  if (settings.values.contains("dir") && !seeded)
    Refuse(name, "dir needs a seed, as in _seed1_dir0.5");
  const std::string& needed = family.rule->seed_needs;
  if (seeded && !needed.empty() && !settings.values.contains(needed))
    Refuse(name, fmt::format("{} would ignore its first strategies; add _{}", rule, needed));

  Solver solver{.name = CanonicalName(family, settings),
                .family = family.name,
                .dynamics = {family.rule, settings.order == "alt"},
                .weights = {settings.Get("w")}};
  for (const SolverParameter& parameter : family.rule->parameters)
    solver.dynamics.arguments.push_back(settings.Get(parameter.key));
  if (settings.values.contains("g")) solver.weights = {settings.Get("g"), -kScheduleFall};
  if (seeded) solver.start = {static_cast<uint64_t>(settings.Get("seed")), settings.Get("dir", 1)};
  return solver;
}

std::vector<Solver> ParseSolvers(std::string_view list, const UserRules& rules) {
  std::vector<Solver> solvers;
  std::set<std::string> seen;
  for (const std::string_view item : Split(list, ',')) {
    const auto pool = std::ranges::find(Pools(), item, &Pool::name);
    for (const std::string_view name : pool == Pools().end() ? std::vector{item} : pool->solvers) {
      Solver solver = ParseSolver(name, rules);
      if (seen.insert(solver.name).second) solvers.push_back(std::move(solver));
    }
  }
  if (solvers.empty()) throw InputError("no solver was named; try pool16");
  return solvers;
}

void AddRule(UserRules& rules, std::string_view name, std::string_view text,
             std::string_view origin) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}; choose another name for the rule", origin, cause));
  };
  const auto plain = [](char c) { return std::isalnum(c, std::locale::classic()); };
  const auto allowed = [&](char c) {
    return plain(c) || c == '+' || c == '-' || c == '.' || c == '_';
  };
  if (name.empty() || name.size() > kLongestRuleName || !plain(name[0]) ||
      !std::ranges::all_of(name, allowed))
    refuse(fmt::format("a name is a letter or digit and then up to {} of those or + - . _",
                       kLongestRuleName - 1));
  for (const std::string_view part : Split(name, '_')) {
    if (part == "alt" || part == "sim")
      refuse(fmt::format("'{}' in a name is the solver's order", part));
  }
  // A shipped rule file may be copied and edited, since results files hold the text that ran.
  const bool taken = std::ranges::any_of(SolverFamilies(), [&](const SolverFamily& family) {
    return (name == family.name && !(family.rule && family.rule->program)) || name == family.alias;
  });
  if (taken || std::ranges::count(Pools(), name, &Pool::name) > 0)
    refuse(fmt::format("'{}' is built in", name));
  const auto same = std::ranges::find(rules, name, &Rule::name);
  if (same == rules.end()) return rules.push_back(ParseRule(name, text, origin));
  if ((*same)->source != text) refuse(fmt::format("another rule is called '{}'", name));
}

UserRules RulesOf(const std::vector<Solver>& solvers) {
  UserRules rules;
  for (const Solver& solver : solvers) {
    if (!solver.source().empty() && std::ranges::count(rules, solver.family, &Rule::name) == 0)
      rules.push_back(solver.dynamics.rule);
  }
  return rules;
}

}  // namespace nearnash

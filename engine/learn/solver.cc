#include "engine/learn/solver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/base/error.h"
#include "engine/base/parse.h"
#include "engine/base/text.h"

namespace nearnash {
namespace {

constexpr std::string_view kPath = "path";

// Over the horizon, the exponent of scheduled weights falls by this (Zhang, McAleer and Sandholm,
// 2024).
constexpr double kScheduleFall = 5;

// The parameters of the average and of the first strategies, which no rule sees.
const std::vector<SolverParameter>& AverageParameters() {
  static const std::vector<SolverParameter> parameters = {
      {"w", "iteration t has weight t^w in the average", 0, 100},
      {"g", "the weights' exponent falls from g to g - 5 over the horizon", 0, 100}};
  return parameters;
}
const std::vector<SolverParameter>& StartParameters() {
  static const std::vector<SolverParameter> parameters = {
      {"seed", "draw the first strategies from a Dirichlet distribution with this seed", 0,
       4294967295},
      {"dir", "that distribution's concentration (default 1)", 0.01, 1e6, 1}};
  return parameters;
}

std::string_view KeyOf(std::string_view part) {
  return part.substr(0, part.find_first_of("0123456789+-."));
}

// Appends those of `more` whose keys are new, and pass the test.
template <class Test>
void AddParameters(std::vector<SolverParameter>& all, const std::vector<SolverParameter>& more,
                   Test&& test) {
  for (const SolverParameter& parameter : more) {
    if (test(parameter.key) && std::ranges::count(all, parameter.key, &SolverParameter::key) == 0)
      all.push_back(parameter);
  }
}
bool AnyKey(std::string_view /*key*/) { return true; }

SolverFamily FamilyOf(const std::shared_ptr<const Rule>& rule) {
  SolverFamily family{rule->name, rule->description, rule->defaults, {}, rule};
  for (const std::string_view part : Split(rule->defaults, '_')) {
    const auto named = [&](std::string_view key) { return key == KeyOf(part); };
    AddParameters(family.parameters, AverageParameters(), named);
    AddParameters(family.parameters, rule->parameters, named);
  }
  AddParameters(family.parameters, rule->parameters, AnyKey);
  AddParameters(family.parameters, StartParameters(), AnyKey);
  return family;
}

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
      Refuse(name, fmt::format("unknown part '{}'; {} takes alt or sim, and {}, as in {}_{}", part,
                               family.name, fmt::join(family.keys(), ", "), family.name,
                               family.defaults));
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

const SolverFamily& FindFamily(std::string_view name, std::string_view rule) {
  const auto family = std::ranges::find(SolverFamilies(), rule, &SolverFamily::name);
  if (family != SolverFamilies().end()) return *family;
  std::vector<std::string_view> rules;
  std::vector<std::string_view> pools;
  for (const SolverFamily& known : SolverFamilies()) rules.push_back(known.name);
  for (const Pool& pool : Pools()) pools.push_back(pool.name);
  throw InputError(fmt::format(
      "unknown solver '{}'. A name is RULE_ORDER[_PARAMETER...], such as pcfr+_alt_w2; the rules "
      "are {}; the pools are {}",
      name, fmt::join(rules, ", "), fmt::join(pools, ", ")));
}

}  // namespace

Solver ParseSolver(std::string_view name) {
  const std::string_view rule = name.substr(0, name.find('_'));
  const SolverFamily& family = FindFamily(name, rule);
  if (rule == kPath) {
    if (name != kPath) Refuse(name, "path takes no order or parameters");
    return {.name = std::string(kPath),
            .family = std::string(kPath),
            .method = kPath,
            .iterates = false};
  }

  const Settings defaults = ParseSettings(name, family, family.defaults);
  Settings settings = ParseSettings(name, family, name.substr(rule.size()));
  settings.values.insert(defaults.values.begin(), defaults.values.end());
  if (settings.order.empty()) settings.order = defaults.order;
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

std::vector<Solver> ParseSolvers(std::string_view list) {
  std::vector<Solver> solvers;
  std::set<std::string> seen;
  for (const std::string_view item : Split(list, ',')) {
    const auto pool = std::ranges::find(Pools(), item, &Pool::name);
    for (const std::string_view name : pool == Pools().end() ? std::vector{item} : pool->solvers) {
      Solver solver = ParseSolver(name);
      if (seen.insert(solver.name).second) solvers.push_back(std::move(solver));
    }
  }
  if (solvers.empty()) throw InputError("no solver was named; try pool16");
  return solvers;
}

std::vector<std::string_view> SolverFamily::keys() const {
  std::vector<std::string_view> keys;
  for (const SolverParameter& parameter : parameters) keys.push_back(parameter.key);
  return keys;
}

const std::vector<SolverParameter>& SolverParameters() {
  static const std::vector<SolverParameter> parameters = [] {
    std::vector<SolverParameter> all = AverageParameters();
    for (const Rule& rule : CompiledRules()) AddParameters(all, rule.parameters, AnyKey);
    AddParameters(all, StartParameters(), AnyKey);
    return all;
  }();
  return parameters;
}

const std::vector<SolverFamily>& SolverFamilies() {
  static const std::vector<SolverFamily> families = [] {
    std::vector<SolverFamily> all;
    for (const Rule& rule : CompiledRules()) all.push_back(FamilyOf(std::make_shared<Rule>(rule)));
    all.push_back({std::string(kPath), "the barrier path; its bound is its verified gap"});
    return all;
  }();
  return families;
}

const std::vector<Pool>& Pools() {
  static const std::vector<std::string_view> sixteen = {"rm+_alt_w1",
                                                        "rm+_alt_w2",
                                                        "pcfr+_alt_w1",
                                                        "pcfr+_alt_w2",
                                                        "dprm+_alt_w2_lam0.1",
                                                        "dprm+_alt_w2_lam0.3",
                                                        "dprm+_alt_w1_lam0.3",
                                                        "dcfr_alt_w2",
                                                        "dcfr+_alt_a1.5_w4",
                                                        "pdcfr+_alt_a1.5_w5",
                                                        "hs-pcfr+_alt_g30",
                                                        "hs-dcfr_alt_g15",
                                                        "sprm+_alt_eta10000_w2",
                                                        "stprm+_alt_eta1000_w2",
                                                        "exrm+_sim_eta10000_w2",
                                                        "irprm+_alt_w2"};
  static const std::vector<Pool> pools = {
      {"pool16", "the first paper's pool", sixteen},
      {"pool7", "its original seven", {sixteen.begin(), sixteen.begin() + 7}},
      {"controls", "its controls", {"rm+_alt_w0", "pcfr+_alt_w0", "pcfr+_sim_w2"}},
      {"leduc3",
       "its twelve solvers for three-player Leduc",
       {"rm+_alt_w0", "rm+_alt_w1", "rm+_alt_w2", "pcfr+_alt_w0", "pcfr+_alt_w1", "pcfr+_alt_w2",
        "pdcfr+_alt_a1.5_w5", "hs-pcfr+_alt_g30", "stprm+_alt_eta1000_w2", "dcfr+_alt_a1.5_w4",
        "dcfr_alt_w2", "sprm+_alt_eta10000_w2"}},
  };
  return pools;
}

}  // namespace nearnash

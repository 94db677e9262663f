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

struct Family : SolverFamily {
  Rule rule = Rule::kRm;
};

const std::vector<Family>& Families() {
  static const std::vector<Family> families = {
      {{"rm", "regret matching, as in plain CFR", "alt_w0", "w seed dir"}, Rule::kRm},
      {{"rm+", "regret matching+, as in CFR+", "alt_w1", "w seed dir"}, Rule::kRmPlus},
      {{"pcfr+", "predictive RM+", "alt_w2", "w seed dir"}, Rule::kPcfrPlus},
      {{"dprm+", "predictive RM+ that steers towards uncorrelated play", "alt_w2_lam0.3",
        "w lam seed dir"},
       Rule::kDprmPlus},
      {{"dcfr", "discounted CFR", "alt_a1.5_b0_w2", "a b w seed dir"}, Rule::kDcfr},
      {{"dcfr+", "discounted CFR+", "alt_a1.5_w4", "a w seed dir"}, Rule::kDcfrPlus},
      {{"pdcfr+", "predictive discounted CFR+", "alt_a1.5_w5", "a w seed dir"}, Rule::kPdcfrPlus},
      {{"hs-pcfr+", "predictive RM+ with scheduled weights", "alt_g30", "g seed dir"},
       Rule::kPcfrPlus},
      {{"hs-dcfr", "discounted CFR with scheduled weights and discounts", "alt_g15", "g seed dir"},
       Rule::kDcfr},
      {{"sprm+", "smooth predictive RM+", "alt_eta10000_w2", "eta w seed dir"},
       Rule::kSmoothPrmPlus},
      {{"stprm+", "stable predictive RM+", "alt_eta1000_w2", "eta w seed dir"},
       Rule::kStablePrmPlus},
      {{"exrm+", "extra-gradient RM+ (sim only)", "sim_eta10000_w2", "eta w seed dir"},
       Rule::kExRmPlus},
      {{"irprm+", "increasing-regret predictive RM+", "alt_w2", "w unit seed dir"},
       Rule::kIrPrmPlus},
      {{"iregprm+", "extra-gradient IR-PRM+ (sim only)", "sim_w2", "w unit seed dir"},
       Rule::kIregPrmPlus},
      {{kPath, "the barrier path; its bound is its verified gap", "", ""}},
  };
  return families;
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

Settings ParseSettings(std::string_view name, const Family& family, std::string_view text) {
  Settings settings;
  const std::vector<std::string_view> keys = Split(family.keys, ' ');
  for (const std::string_view part : Split(text, '_')) {
    if (part == "alt" || part == "sim") {
      if (!settings.order.empty()) Refuse(name, "the order is given twice");
      settings.order = part;
      continue;
    }
    const std::string_view key = part.substr(0, part.find_first_of("0123456789+-."));
    if (std::ranges::find(keys, key) == keys.end()) {
      Refuse(name, fmt::format("unknown part '{}'; {} takes alt or sim, and {}, as in {}_{}", part,
                               family.name, fmt::join(keys, ", "), family.name, family.defaults));
    }
    const auto parameter = std::ranges::find(SolverParameters(), key, &SolverParameter::key);
    if (!settings.values.emplace(key, ParseValue(name, *parameter, part.substr(key.size())))
             .second) {
      Refuse(name, fmt::format("{} is given twice", key));
    }
  }
  return settings;
}

std::string CanonicalName(const Family& family, const Settings& settings,
                          const Settings& defaults) {
  std::string name = fmt::format("{}_{}", family.name, settings.order);
  for (const std::string_view key : Split(family.keys, ' ')) {
    if (!settings.values.contains(key)) continue;
    const double value = settings.Get(key);
    // The paper's name for DCFR leaves its standard discounts out.
    const bool usual_discount =
        family.name == "dcfr" && key != "w" && value == defaults.Get(key, NAN);
    if (usual_discount || (key == "dir" && value == 1)) continue;
    name += key == "unit" ? "_unit" : fmt::format("_{}{}", key, value);
  }
  return name;
}

const Family& FindFamily(std::string_view name, std::string_view rule) {
  const auto family = std::ranges::find(Families(), rule, &Family::name);
  if (family != Families().end()) return *family;
  std::vector<std::string_view> rules;
  std::vector<std::string_view> pools;
  for (const Family& known : Families()) rules.push_back(known.name);
  for (const Pool& pool : Pools()) pools.push_back(pool.name);
  throw InputError(fmt::format(
      "unknown solver '{}'. A name is RULE_ORDER[_PARAMETER...], such as pcfr+_alt_w2; the rules "
      "are {}; the pools are {}",
      name, fmt::join(rules, ", "), fmt::join(pools, ", ")));
}

}  // namespace

Solver ParseSolver(std::string_view name) {
  const std::string_view rule = name.substr(0, name.find('_'));
  const Family& family = FindFamily(name, rule);
  if (rule == kPath) {
    if (name != kPath) Refuse(name, "path takes no order or parameters");
    return {.name = std::string(kPath), .family = std::string(kPath), .path = true};
  }

  const Settings defaults = ParseSettings(name, family, family.defaults);
  Settings settings = ParseSettings(name, family, name.substr(rule.size()));
  settings.values.insert(defaults.values.begin(), defaults.values.end());
  if (settings.order.empty()) settings.order = defaults.order;
  if (defaults.order == "sim" && settings.order == "alt") {
    Refuse(name, fmt::format("{0} is simultaneous only; use {0}_sim", rule));
  }
  const bool seeded = settings.values.contains("seed");
  if (settings.values.contains("dir") && !seeded)
    Refuse(name, "dir needs a seed, as in _seed1_dir0.5");
  if (seeded && family.rule == Rule::kIregPrmPlus && !settings.values.contains("unit")) {
    Refuse(name, "from the zero start iregprm+ always plays uniformly first; add _unit");
  }

  Solver solver{.name = CanonicalName(family, settings, defaults),
                .family = std::string(rule),
                .dynamics = {.rule = family.rule,
                             .alternating = settings.order == "alt",
                             .alpha = {settings.Get("a")},
                             .beta = {settings.Get("b")},
                             .eta = settings.Get("eta"),
                             .lambda = settings.Get("lam"),
                             .unit_start = settings.values.contains("unit")},
                .weights = {settings.Get("w")}};
  // The hyperparameter schedules of Zhang, McAleer and Sandholm (2024).
  if (settings.values.contains("g")) solver.weights = {settings.Get("g"), -5};
  if (rule == "hs-dcfr") {
    solver.dynamics.alpha = {1, 3};
    solver.dynamics.beta = {-1, -2};
  }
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

const std::vector<SolverParameter>& SolverParameters() {
  static const std::vector<SolverParameter> parameters = {
      {"w", "iteration t has weight t^w in the average", 0, 100},
      {"g", "the weights' exponent falls from g to g - 5 over the horizon", 0, 100},
      {"a", "alpha: positive regret is discounted by t^a / (t^a + 1)", -20, 20},
      {"b", "beta: negative regret is discounted by t^b / (t^b + 1)", -20, 20},
      {"lam", "lambda: the strength of the steering", 0, 1e6},
      {"eta", "the step size, per unit of payoff", 1e-30, 1e30},
      {"unit", "start from a regret vector of norm 1 instead of 0", 0, 0},
      {"seed", "draw the first strategies from a Dirichlet distribution with this seed", 0,
       4294967295},
      {"dir", "that distribution's concentration (default 1)", 0.01, 1e6},
  };
  return parameters;
}

const std::vector<SolverFamily>& SolverFamilies() {
  static const std::vector<SolverFamily> families(Families().begin(), Families().end());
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

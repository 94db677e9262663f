#include "engine/learn/solver_families.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/learn/rule_language.h"

namespace nearnash {
namespace {

// The parameters of the average and of the first strategies, which no rule sees.
const std::vector<SolverParameter>& AverageParameters() {
  static const std::vector<SolverParameter> parameters = {
      {"w", "iteration t has weight t^w in the average", 0, 100},
      {"g", "the weights' exponent falls from g to g - 5 over the horizon", 0, 100}};
  return parameters;
}
const std::vector<SolverParameter>& StartParameters() {
  static const std::vector<SolverParameter> parameters = {
      {"seed",
       "seeds mccfr's samples, or draws a learner's first strategies from a Dirichlet distribution",
       0, 4294967295},
      {"dir", "that distribution's concentration (default 1)", 0.01, 1e6, 1}};
  return parameters;
}

SolverParameter Exploration() {
  // Without exploration, an action that loses its probability is never sampled again.
  return {"eps", "the share of uniform play in the updating player's samples", 0.001, 1};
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

}  // namespace

std::string_view KeyOf(std::string_view part) {
  return part.substr(0, part.find_first_of("0123456789+-."));
}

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

std::vector<std::string_view> SolverFamily::keys() const {
  std::vector<std::string_view> keys;
  for (const SolverParameter& parameter : parameters) keys.push_back(parameter.key);
  return keys;
}

const std::vector<SolverParameter>& SolverParameters() {
  static const std::vector<SolverParameter> parameters = [] {
    std::vector<SolverParameter> all = AverageParameters();
    for (const Rule& rule : CompiledRules()) AddParameters(all, rule.parameters, AnyKey);
    all.push_back(Exploration());
    AddParameters(all, StartParameters(), AnyKey);
    return all;
  }();
  return parameters;
}

const std::vector<SolverFamily>& SolverFamilies() {
  static const std::vector<SolverFamily> families = [] {
    std::vector<SolverFamily> all;
    for (const Rule& rule : CompiledRules()) all.push_back(FamilyOf(std::make_shared<Rule>(rule)));
    for (const auto& [name, text] : ShippedRules())
      all.push_back(FamilyOf(ParseRule(name, text, fmt::format("{}.rule", name))));
    std::ranges::find(all, "rm", &SolverFamily::name)->alias = "cfr";
    std::ranges::find(all, "rm+", &SolverFamily::name)->alias = "cfr+";
    const SolverParameter& seed = StartParameters()[0];
    all.push_back({"mccfr-es",
                   "Monte Carlo CFR with external sampling (alt only)",
                   "alt_seed0",
                   {seed},
                   nullptr,
                   "sampling"});
    all.push_back({"mccfr-os",
                   "Monte Carlo CFR with outcome sampling (alt only)",
                   "alt_eps0.6_seed0",
                   {Exploration(), seed},
                   nullptr,
                   "sampling"});
    all.push_back({.name = "path",
                   .description = "the barrier path; its bound is its verified gap",
                   .method = "path"});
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

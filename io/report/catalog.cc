#include "io/report/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/analysis/selection.h"
#include "engine/families/builtin.h"
#include "io/experiment/experiment.h"
#include "io/report/report.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

Table Games() {
  Table table{"games",
              "Games",
              {"A GAME is NAME:key=value,... or a .efg, .nfg or .csv file. A seeded one takes "
               "seed=N, or --seeds."},
              {"name", "seeded", "description"}};
  for (const Family& family : Families())
    table.Add({family.name, family.seeded, family.description});
  return table;
}

Table GameParameters() {
  Table table{"game_parameters",
              "Game parameters",
              {},
              {"game", "parameter", "default", "values", "description"}};
  for (const Family& family : Families()) {
    for (const Parameter& parameter : family.parameters) {
      const bool drawn = parameter.kind == Parameter::Kind::kDrawn;
      table.Add({family.name, parameter.name, drawn ? "drawn" : parameter.default_value,
                 parameter.Choices(), parameter.description});
    }
  }
  return table;
}

Table Solvers() {
  Table table{"solvers",
              "Solvers",
              {"A name is RULE_ORDER[_PARAMETER...], with ORDER alt or sim and any values.",
               "`nearnash list NAME` prints a rule file, which explains its own parameters."},
              {"rule", "default", "parameters", "description"}};
  for (const SolverFamily& family : SolverFamilies()) {
    std::string description = family.description;
    if (!family.alias.empty()) description += fmt::format("; also called {}", family.alias);
    if (family.rule && family.rule->program) description += " (a rule file)";
    table.Add({family.name,
               family.defaults.empty() ? family.name : family.name + "_" + family.defaults,
               fmt::format("{}", fmt::join(family.keys(), " ")), description});
  }
  return table;
}

Table SolverKeys() {
  Table table{"solver_parameters", "Solver parameters", {}, {"parameter", "values", "meaning"}};
  for (const SolverParameter& parameter : SolverParameters()) {
    const bool flag = parameter.lowest == parameter.highest;
    table.Add({parameter.key,
               flag ? "a flag" : fmt::format("from {} to {}", parameter.lowest, parameter.highest),
               parameter.meaning});
  }
  return table;
}

Table PoolMembers() {
  Table table{"pools", "Pools", {}, {"name", "description", "solvers"}};
  for (const Pool& pool : Pools()) {
    table.Add({pool.name, pool.description, fmt::to_string(fmt::join(pool.solvers, ","))});
  }
  return table;
}

Table MeasureNames() {
  Table table{"measures", "Measures", {}, {"name", "default", "description"}};
  for (size_t m = 0; m < kMeasureCount; ++m) {
    const auto measure = static_cast<Measure>(m);
    table.Add({Name(measure), Measures::Default().Has(measure), Description(measure)});
  }
  return table;
}

Table CriterionNames() {
  Table table{"rules", "Selection rules, for report --rule", {}, {"name", "selects"}};
  for (const auto& info : reports::Criteria()) table.Add({info.name, info.description});
  return table;
}

Table TableNames() {
  Table table{"tables", "Tables, for report --table", {}, {"name", "figure", "description"}};
  for (const ReportTableInfo& info : ReportTables()) {
    table.Add({info.name, info.figure, info.description});
  }
  return table;
}

Table Experiments() {
  Table table{"experiments",
              "Experiments, for run NAME",
              {"`nearnash list NAME` prints an experiment's file."},
              {"name", "instances", "solvers", "iterations", "checkpoints", "description"}};
  for (const ShippedExperiment& shipped : ShippedExperiments()) {
    const Experiment experiment = LoadExperiment(shipped);
    const Grid& grid = experiment.grid;
    table.Add({shipped.name, grid.instances.size(), grid.solvers.size(), grid.iterations(),
               grid.checkpoints.size(), experiment.description});
  }
  return table;
}

struct Topic {
  std::string_view name;
  std::vector<Table (*)()> tables;
};

}  // namespace

std::vector<Table> Catalog(std::string_view topic) {
  static const std::vector<Topic> topics = {
      {"games", {Games, GameParameters}}, {"solvers", {Solvers, SolverKeys}},
      {"pools", {PoolMembers}},           {"measures", {MeasureNames}},
      {"rules", {CriterionNames}},        {"tables", {TableNames}},
      {"experiments", {Experiments}},
  };
  std::vector<Table> tables;
  std::vector<std::string_view> names;
  for (const Topic& known : topics) {
    names.push_back(known.name);
    if (!topic.empty() && topic != known.name) continue;
    for (const auto make : known.tables) tables.push_back(make());
  }
  if (tables.empty()) {
    throw InputError(fmt::format("unknown topic '{}'; the choices are {}", Printable(topic),
                                 fmt::join(names, ", ")));
  }
  return tables;
}

}  // namespace nearnash

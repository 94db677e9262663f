#include "io/report/spot_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "engine/base/memory.h"
#include "engine/holdem/expand.h"
#include "io/text/table.h"

namespace nearnash {
namespace {

using holdem::Spot;
using holdem::SpotOutcome;

struct SpotStop {
  std::string_view name;
  std::string_view reason;
};

// By SpotOutcome::Reason.
constexpr std::array<SpotStop, 5> kSpotStops = {{{"reached", ""},
                                                 {"time_limit", "the time limit ran out"},
                                                 {"iterations", "the iterations ran out"},
                                                 {"interrupted", "the solver was interrupted"},
                                                 {"exhausted", "the solver could do no better"}}};

std::string Fact(std::string_view name, std::string_view text) {
  return fmt::format("{:<16}{}\n", name, text);
}

std::string Rendered(const Table& table) {
  std::ostringstream out;
  WriteTable(out, table, TableFormat::kText);
  return out.str();
}

double TotalGain(const std::vector<double>& gains) {
  return std::accumulate(gains.begin(), gains.end(), 0.0);
}

// What a best response that ignores the locks gains beyond one that keeps them.
std::vector<double> LockCosts(const holdem::Score& score) {
  std::vector<double> costs = score.free_gains;
  for (size_t i = 0; i < costs.size(); ++i) costs[i] = std::max(0.0, costs[i] - score.gains[i]);
  return costs;
}

std::string Exploitability(const Spot& spot, const std::vector<double>& gains) {
  return fmt::format("{:.4g}, which is {:.3g}% of the pot", TotalGain(gains) / spot.players(),
                     100 * ShareOfPot(spot.tree, gains));
}

nlohmann::ordered_json SpotScoreJson(const SpotVerdict& verdict) {
  const Spot& spot = *verdict.spot;
  const holdem::Score& score = verdict.score;
  nlohmann::ordered_json json = {{"gap", std::ranges::max(score.gains)},
                                 {"gains", score.gains},
                                 {"values", score.values},
                                 {"nashconv", TotalGain(score.gains)},
                                 {"exploitability", TotalGain(score.gains) / spot.players()},
                                 {"exploitability_of_pot", ShareOfPot(spot.tree, score.gains)},
                                 {"pots", std::span(spot.tree.pots).first(spot.players())}};
  if (verdict.locked) json["lock_costs"] = LockCosts(score);
  return json;
}

SpotVerdict VerdictOf(const SpotSolution& solution) {
  return {solution.spot, solution.score, !solution.spot->locks.empty()};
}

}  // namespace

std::string SpotText(const Spot& spot) {
  const holdem::ExplicitSize size = MeasureSpot(spot);
  const uint64_t needed = SpotMemory(spot), available = AvailableMemory();
  std::string text = Fact("format", "holdem") + Fact("board", holdem::CardNames(spot.board)) +
                     Fact("pot", fmt::to_string(spot.pot)) +
                     Fact("lines", fmt::to_string(spot.tree.terminals)) +
                     Fact("terminals", fmt::format("{:.0f}", size.terminals));
  if (!spot.locks.empty()) text += Fact("locks", fmt::to_string(spot.locks.size()));
  text += Fact("memory", fmt::format("{} to solve; {}{} is available", BytesText(needed),
                                     needed > available ? "it does not fit, since only " : "",
                                     BytesText(available)));
  text += Fact(
      "as .efg",
      fmt::format("{:.0f} nodes{}", size.expanded_nodes,
                  size.expanded_nodes > holdem::kMaxExpandedNodes ? ", too many to convert" : ""));
  Table table{.columns = {"player", {"stack", Digits::kFull}, "hands", "infosets", "sequences"}};
  if (!spot.prizes.empty()) table.columns.emplace_back("pot in prizes");
  for (size_t i = 0; i < spot.players(); ++i) {
    std::vector<Cell> row = {spot.name(i), spot.stacks[i], spot.ranges[i].size(),
                             static_cast<uint64_t>(size.infosets[i]),
                             static_cast<uint64_t>(size.sequences[i])};
    if (!spot.prizes.empty()) row.emplace_back(spot.tree.pots[i]);
    table.Add(std::move(row));
  }
  return text + '\n' + Rendered(table);
}

std::string SpotJson(const Spot& spot) {
  const holdem::ExplicitSize size = MeasureSpot(spot);
  const uint64_t needed = SpotMemory(spot), available = AvailableMemory();
  nlohmann::ordered_json json = {{"title", "Hold'em on " + holdem::CardNames(spot.board)},
                                 {"format", "holdem"},
                                 {"players", spot.players()},
                                 {"board", holdem::CardNames(spot.board)},
                                 {"pot", spot.pot},
                                 {"stacks", spot.stacks},
                                 {"lines", spot.tree.terminals},
                                 {"terminals", static_cast<uint64_t>(size.terminals)},
                                 {"locks", spot.locks.size()},
                                 {"memory_bytes", needed},
                                 {"available_bytes", available},
                                 {"fits", needed <= available},
                                 {"convertible", size.expanded_nodes <= holdem::kMaxExpandedNodes},
                                 {"fingerprint", fmt::format("{:016x}", Fingerprint(spot))}};
  for (size_t i = 0; i < spot.players(); ++i) {
    json["player_names"].push_back(spot.name(i));
    json["hands"].push_back(spot.ranges[i].size());
    json["infosets"].push_back(static_cast<uint64_t>(size.infosets[i]));
    json["sequences"].push_back(static_cast<uint64_t>(size.sequences[i]));
    json["pots"].push_back(spot.tree.pots[i]);
  }
  return json.dump() + '\n';
}

std::string SolutionVerdict(const SpotSolution& solution) {
  const std::string found = fmt::format(
      "a verified exploitability of {:.3g}% of the pot{}", 100 * solution.exploitability,
      solution.spot->locks.empty() ? "" : " among the strategies that keep the locks");
  if (solution.reached()) return fmt::format("Target reached, with {}.", found);
  return fmt::format("Target not reached: {}. The best answer has {}.",
                     kSpotStops[solution.stop].reason, found);
}

std::string SolutionText(const SpotSolution& solution) {
  std::string work =
      fmt::format("{} of {}, in {:.3g} s", solution.iterations, solution.solver, solution.seconds);
  if (solution.continued_from > 0)
    work += fmt::format(" from iteration {}", solution.continued_from);
  return SolutionVerdict(solution) + "\n\n" + VerdictText(VerdictOf(solution)) +
         Fact("iterations", work);
}

std::string SolutionJson(const SpotSolution& solution) {
  nlohmann::ordered_json json = SpotScoreJson(VerdictOf(solution));
  json["reached"] = solution.reached();
  json["target_of_pot"] = solution.target;
  json["stop"] = kSpotStops[solution.stop].name;
  json["solver"] = solution.solver;
  json["seconds"] = solution.seconds;
  json["iterations"] = solution.iterations;
  json["continued_from"] = solution.continued_from;
  return json.dump() + '\n';
}

std::string VerdictText(const SpotVerdict& verdict) {
  const Spot& spot = *verdict.spot;
  const holdem::Score& score = verdict.score;
  Table table{.columns = {"player", "value", "gain"}};
  if (verdict.locked) table.columns.emplace_back("cost of locks");
  for (size_t i = 0; i < spot.players(); ++i) {
    std::vector<Cell> row = {spot.name(i), score.values[i], score.gains[i]};
    if (verdict.locked) row.emplace_back(LockCosts(score)[i]);
    table.Add(std::move(row));
  }
  return Rendered(table) + '\n' +
         Fact("gap", fmt::format("{:.6g}", std::ranges::max(score.gains))) +
         Fact("exploitability", Exploitability(spot, score.gains)) +
         (verdict.locked ? Fact("without locks", Exploitability(spot, score.free_gains)) : "");
}

std::string VerdictJson(const SpotVerdict& verdict) { return SpotScoreJson(verdict).dump() + '\n'; }

}  // namespace nearnash

#include "io/report/boards.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/base/text.h"
#include "engine/holdem/expand.h"
#include "engine/holdem/line.h"
#include "io/formats/profile_file.h"
#include "io/report/spot_view.h"
#include "io/report/tables.h"
#include "nearnash/error.h"

namespace nearnash {
namespace reports {
namespace {

using holdem::Place;
using holdem::TreeNode;

// A spot's values and its first choice, or a weighted sum of several spots'.
struct BoardRow {
  size_t instance = 0;
  std::string board;
  double weight = 0;
  double probability =
      0;  // In proportion: the weight, times that of the deals that the board leaves.
  std::string solver;
  double exploitability = 0;
  std::vector<double> values;
  std::vector<std::pair<std::string, double>> actions;
  bool locked = false;
  bool misweighed = false;
};

std::vector<BoardRow> ReadBoardRows(const Analysis& analysis) {
  std::vector<BoardRow> rows;
  for (const size_t i : analysis.instances) {
    const std::optional<KeptAnswer> kept = ReadKeptAnswer(analysis, i);
    if (!kept) continue;
    const holdem::Spot& spot = kept->file->spot;
    const double weight = kept->file->grid.weight;
    BoardRow& row = rows.emplace_back(
        BoardRow{i, holdem::CardNames(spot.board), weight, weight * holdem::DealWeight(spot.ranges),
                 kept->solver, kept->exploitability, kept->score.values});
    row.locked = !spot.locks.empty();
    row.misweighed = MisweighsFlop(spot, kept->file->grid);
    if (const std::vector<Place> places = KeptPlaces(spot, spot.first_street()); !places.empty()) {
      const TreeNode& node = spot.tree.nodes[places[0].node];
      const std::vector<double> frequencies = kept->strategies.ActionFrequencies(places[0]);
      for (size_t a = 0; a < frequencies.size(); ++a) {
        const std::string action = ActionName(spot.tree.nodes[node.children[a]].action);
        row.actions.emplace_back(fmt::format("{} {}", spot.name(node.player), action),
                                 frequencies[a]);
      }
    }
  }
  return rows;
}

// Adds the columns that follow the leading ones, and returns the actions among them.
std::vector<std::string> AddBoardColumns(Table& table, size_t players,
                                         const std::vector<BoardRow>& rows) {
  if (std::ranges::any_of(rows, &BoardRow::locked)) {
    table.notes.emplace_back(
        "Where a spot has locks, its exploitability and whether it is solved are given those.");
  }
  table.columns.push_back(tables::Short("exploitability_of_pot"));
  for (size_t i = 1; i <= players; ++i) table.columns.emplace_back(fmt::format("value_{}", i));
  std::vector<std::string> actions;
  for (const BoardRow& row : rows) {
    for (const auto& [action, frequency] : row.actions) {
      if (std::ranges::find(actions, action) != actions.end()) continue;
      actions.push_back(action);
      table.columns.emplace_back(action, Digits::kPercent);
    }
  }
  return actions;
}

// The mean of the rows, by their probabilities.
void AddBoardMean(Table& table, std::vector<Cell> cells, size_t players,
                  const std::vector<std::string>& actions,
                  const std::vector<const BoardRow*>& rows) {
  double total = 0, exploitability = 0;
  for (const BoardRow* row : rows) total += row->probability;
  std::vector<double> values(rows[0]->values.size());
  std::map<std::string, double> frequencies;
  for (const BoardRow* row : rows) {
    const double share = row->probability / total;
    exploitability += share * row->exploitability;
    for (size_t i = 0; i < values.size(); ++i) values[i] += share * row->values[i];
    for (const auto& [action, frequency] : row->actions) frequencies[action] += share * frequency;
  }
  cells.emplace_back(exploitability);
  for (size_t i = 0; i < players; ++i) cells.push_back(i < values.size() ? values[i] : Cell());
  for (const std::string& action : actions) {
    cells.push_back(frequencies.contains(action) ? frequencies[action] : Cell());
  }
  table.Add(std::move(cells));
}

std::string ParamsBesideBoard(const Instance& instance) {
  std::vector<std::string_view> params = Split(instance.params, ';');
  std::erase_if(params, [](std::string_view param) {
    return param.starts_with("board=") || param.starts_with("weight=");
  });
  return fmt::to_string(fmt::join(params, ";"));
}

}  // namespace

std::optional<KeptAnswer> ReadKeptAnswer(const Analysis& analysis, size_t instance) {
  if (!IsSpot(analysis.instance(instance))) return {};
  const Outcome outcome = analysis.selector.Select(Criterion::kC1, instance, analysis.solvers);
  if (!outcome.point) return {};
  const size_t solver = outcome.point->solver;
  const auto stored = ReadBestProfile(analysis.results, {instance, solver}, Iterate::kAverage);
  if (!stored) return {};
  const auto file =
      std::make_shared<const SpotFile>(ReadSpotFile(ReadInstance(analysis.results, instance)));
  if (GridFingerprint(file->spot, file->grid) != analysis.results.facts[instance].fingerprint) {
    throw InputError(
        fmt::format("{}: this build reads it as another game than the one that was run",
                    Printable(Spelling(analysis.instance(instance)))));
  }
  const auto [score, strategies] = UnpackSpot(file->spot.players(), stored->packed);
  return KeptAnswer{file,
                    {file->spot, file->grid.kept_street, {strategies.begin(), strategies.end()}},
                    score,
                    ShareOfPot(file->spot.tree, score.gains),
                    analysis.solver(solver).name,
                    analysis.Iteration({solver, stored->checkpoint}),
                    outcome.finished};
}

Table KeptStrategyTable(const KeptAnswer& kept) {
  Table table = StrategyTable({}, {});
  table.more_rows = [&kept](const RowVisitor& visit) {
    const holdem::Spot& spot = kept.file->spot;
    const double deals = holdem::DealWeight(spot.ranges);
    for (const Place& place : KeptPlaces(spot, kept.file->grid.kept_street)) {
      const TreeNode& node = spot.tree.nodes[place.node];
      const holdem::Range& range = spot.ranges[node.player];
      const std::vector<double> strategy = kept.strategies.Strategy(place);
      const std::vector<double> weights =
          kept.strategies.Inspect(place).players[node.player].frequency;
      const double total = deals * holdem::Runouts(spot, node.street);
      for (size_t h = 0; h < range.size(); ++h) {
        if ((range.hands[h].set() & holdem::SetOf(place.dealt)) != 0) continue;
        const std::string label = InfosetLabel(spot, place, range.hands[h]);
        for (size_t a = 0; a < node.children.size(); ++a) {
          visit({spot.name(node.player),
                 label,
                 ActionName(spot.tree.nodes[node.children[a]].action),
                 strategy[a * range.size() + h],
                 weights[h] / total,
                 node.player + 1,
                 {},
                 a + 1,
                 {}});
        }
      }
    }
  };
  return table;
}

SelectedProfile ExpandKeptAnswer(const KeptAnswer& kept) {
  if (kept.file->grid.kept_street != holdem::kRiver) {
    throw InputError(
        "a whole profile needs the spot to be run with keep=river; `show` and `export "
        "--table strategies` read the streets that were kept");
  }
  holdem::Expansion expansion = Expand(kept.file->spot);
  Profile profile =
      ExpandProfile(expansion, [&](const Place& place) { return kept.strategies.Strategy(place); });
  return {std::move(expansion.game), std::move(profile), kept.solver, kept.iteration,
          kept.finished};
}

Table tables::Boards(const Analysis& analysis) {
  const std::vector<BoardRow> rows = ReadBoardRows(analysis);
  Table table{.title = "Each spot's values, and how often its first choice is made each way",
              .columns = {"game", "params", "board", "weight", "solver"}};
  const auto actions = AddBoardColumns(table, analysis.results.players, rows);
  for (const BoardRow& row : rows) {
    const Instance instance = analysis.instance(row.instance);
    AddBoardMean(table,
                 {instance.game, ParamsBesideBoard(instance), row.board, row.weight, row.solver},
                 analysis.results.players, actions, {&row});
  }
  return table;
}

Table tables::BoardMeans(const Analysis& analysis) {
  const std::vector<BoardRow> rows = ReadBoardRows(analysis);
  std::vector<std::pair<std::string, std::string>> order;
  std::map<std::pair<std::string, std::string>, std::vector<const BoardRow*>> groups;
  for (const BoardRow& row : rows) {
    const Instance instance = analysis.instance(row.instance);
    const auto [group, is_new] = groups.try_emplace({instance.game, ParamsBesideBoard(instance)});
    if (is_new) order.push_back(group->first);
    group->second.push_back(&row);
  }
  Table table{.title = "The means over the boards that have an answer",
              .notes = {"A board counts by its weight, times that of the deals that it leaves."},
              .columns = {"game", "params", "boards", "weight"}};
  if (std::ranges::any_of(rows, &BoardRow::misweighed))
    table.notes.push_back(fmt::format("But {}.", kMisweighedFlops));
  const auto actions = AddBoardColumns(table, analysis.results.players, rows);
  for (const auto& key : order) {
    double weight = 0;
    for (const BoardRow* row : groups[key]) weight += row->weight;
    AddBoardMean(table, {key.first, key.second, groups[key].size(), weight},
                 analysis.results.players, actions, groups[key]);
  }
  return table;
}

Table tables::Frequencies(const Analysis& analysis) {
  Table table{.title = "How often each action of the first street is taken, where it can be",
              .columns = {"game", "params", "board", "weight", "line", "player", "action",
                          Percent("frequency")}};
  const auto rows = [](const Analysis& late, const RowSink& visit) {
    for (const size_t i : late.instances) {
      const std::optional<KeptAnswer> kept = ReadKeptAnswer(late, i);
      if (!kept) continue;
      const holdem::Spot& spot = kept->file->spot;
      for (const Place& place : KeptPlaces(spot, spot.first_street())) {
        const TreeNode& node = spot.tree.nodes[place.node];
        const std::vector<double> frequencies = kept->strategies.ActionFrequencies(place);
        for (size_t a = 0; a < frequencies.size(); ++a) {
          visit({late.instance(i).game, ParamsBesideBoard(late.instance(i)),
                 holdem::CardNames(spot.board), kept->file->grid.weight, LineName(spot, place),
                 spot.name(node.player), ActionName(spot.tree.nodes[node.children[a]].action),
                 frequencies[a]});
        }
      }
    }
  };
  return WithLateRows(std::move(table), analysis, rows);
}

}  // namespace reports

SpotView OpenView(const std::filesystem::path& path, const ReportOptions& options) {
  if (IsAnswerFile(path)) return ViewAnswer(ReadAnswer(path));
  if (IsSpotName(path.string())) {
    throw InputError("show reads an answer; `nearnash solve SPOT -o FILE.h5` stores one");
  }
  const Results results = OpenResults(path);
  const reports::Analysis analysis(results, options);
  if (analysis.instances.size() > 1) {
    throw InputError(fmt::format(
        "the file has {} instances; choose one, as with --game '{}'", analysis.instances.size(),
        Printable(reports::Spelling(analysis.instance(analysis.instances[0])))));
  }
  auto read =
      analysis.instances.empty() ? std::nullopt : ReadKeptAnswer(analysis, analysis.instances[0]);
  if (!read) throw InputError(Printable(path.string()) + ": holds no answer to a hold'em spot");
  const auto kept = std::make_shared<const reports::KeptAnswer>(*std::move(read));
  const auto strategy = [kept](const holdem::Place& place) {
    return kept->strategies.Strategy(place);
  };

  SpotAnswer stored;
  stored.instance = analysis.instance(analysis.instances[0]);
  stored.spot = {kept, &kept->file->spot};
  stored.exploitability = kept->exploitability;
  if (kept->file->grid.kept_street == holdem::kRiver) {
    stored.answer = std::make_shared<const holdem::Answer>(*stored.spot, strategy);
    return ViewAnswer(stored);
  }
  const auto inspect = [kept](std::span<const holdem::Place> places) {
    std::vector<holdem::Inspection> found;
    for (const holdem::Place& place : places) found.push_back(kept->strategies.Inspect(place));
    return found;
  };
  return {stored.instance, stored.spot, stored.exploitability, kept->file->grid.kept_street,
          strategy,        inspect};
}

}  // namespace nearnash

// Battleship (Farina, Ling, Fang and Sandholm, 2019), in its zero-sum form. Each player hides one
// ship of two cells, and then they fire in turn. Whoever sinks the other's ship first wins its
// value.
#include <fmt/core.h>

#include <array>

#include "engine/families/tree.h"
#include "nearnash/error.h"

namespace nearnash::games {
namespace {

constexpr double kShipValue = 2;
constexpr size_t kShots = 3;        // For each player.
constexpr size_t kLongestSide = 7;  // So that a board's cells are the bits of one word.

using Cells = uint64_t;

class Battle {
 public:
  explicit Battle(const Settings& settings) : tree_(settings, NumberedPlayers(2)) {
    const size_t width = settings.Integer("width");
    const size_t cells = width * settings.Integer("height");
    for (size_t cell = 0; cell < cells; ++cell) {
      cell_names_.push_back(
          fmt::format("{:c}{}", 'a' + static_cast<int>(cell % width), cell / width + 1));
    }
    for (size_t cell = 0; cell < cells; ++cell) {
      if (cell % width + 1 < width) AddPlace(cell, cell + 1);
    }
    for (size_t cell = 0; cell + width < cells; ++cell) AddPlace(cell, cell + width);
  }

  Game Build() && {
    Hide(0);
    return std::move(tree_).Finish();
  }

 private:
  void AddPlace(size_t bow, size_t stern) {
    places_.push_back(Cells{1} << bow | Cells{1} << stern);
    place_names_.push_back(cell_names_[bow] + cell_names_[stern]);
  }

  void Hide(size_t player) {
    if (player == 2) return Fire(0, {0, 0});
    tree_.Decide(player, "start",
                 std::vector<std::string_view>(place_names_.begin(), place_names_.end()));
    for (size_t place = 0; place < places_.size(); ++place) {
      ships_[player] = places_[place];
      knows_[player] = place_names_[place];
      Hide(player + 1);
    }
  }

  // `fired` holds the cells at which each player has shot.
  void Fire(size_t turn, const std::array<Cells, 2>& fired) {
    const size_t player = turn % 2;
    const Cells target = ships_[1 - player];
    actions_.clear();
    const auto is_open = [&](size_t cell) { return (fired[player] >> cell & 1) == 0; };
    for (size_t cell = 0; cell < cell_names_.size(); ++cell) {
      if (is_open(cell)) actions_.emplace_back(cell_names_[cell]);
    }
    tree_.Decide(player, knows_[player], actions_);
    for (size_t cell = 0; cell < cell_names_.size(); ++cell) {
      if (!is_open(cell)) continue;
      std::array<Cells, 2> after = fired;
      after[player] |= Cells{1} << cell;
      if ((after[player] & target) == target) {
        const double first = player == 0 ? kShipValue : -kShipValue;
        tree_.Pay(std::array{first, -first});
        continue;
      }
      if (turn + 1 == 2 * kShots) {
        tree_.Pay(std::array{0.0, 0.0});
        continue;
      }
      const bool hit = (target >> cell & 1) != 0;
      const Append shot(knows_[player], ", ", hit ? "hit " : "miss ", cell_names_[cell]);
      const Append shot_at(knows_[1 - player], ", under fire at ", cell_names_[cell]);
      Fire(turn + 1, after);
    }
  }

  Tree tree_;
  std::vector<std::string> cell_names_;
  std::vector<Cells> places_;  // Where a ship can lie.
  std::vector<std::string> place_names_;
  std::array<Cells, 2> ships_{};
  std::array<std::string, 2> knows_;
  std::vector<std::string_view> actions_;  // Of the node at hand.
};

Size MeasureBattle(const Settings& settings) {
  const auto width = static_cast<double>(settings.Integer("width"));
  const auto height = static_cast<double>(settings.Integer("height"));
  const double cells = width * height;
  if (cells < 2) throw InputError("the board has no room for a ship of two cells");
  // [k]: the orders in which k shots can be fired without sinking a given ship.
  std::array<double, kShots + 1> afloat{1};
  double all_miss = 1;
  double one_hit = 0;
  for (size_t k = 0; k < kShots; ++k) {
    one_hit = one_hit * (cells - 1 - k) + all_miss * 2;
    all_miss *= cells - 2 - k;
    afloat[k + 1] = all_miss + one_hit;
  }
  double decisions = 0;
  double nodes = 1;
  for (size_t turn = 0; turn < 2 * kShots; ++turn) {
    const size_t own_shots = turn / 2;
    const double here = afloat[own_shots] * afloat[turn - own_shots];
    decisions += here;
    nodes += here * (cells - own_shots);
  }
  const double places = (width - 1) * height + width * (height - 1);
  return {2, 1 + places + places * places * nodes, places * places * (nodes - decisions)};
}

}  // namespace

Definition Battleship() {
  return {.family = {.name = "battleship",
                     .description = "Battleship with one ship of two cells and three shots each",
                     .parameters = {{"width", Kind::kInteger, "columns", "2", 1, kLongestSide},
                                    {"height", Kind::kInteger, "rows", "2", 1, kLongestSide}}},
          .build = [](const Settings& settings) { return Battle(settings).Build(); },
          .size = MeasureBattle};
}

}  // namespace nearnash::games

// What a built-in game's file provides, and the tree that it writes its rules into.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "engine/base/numpy_random.h"
#include "engine/families/builtin.h"
#include "engine/game/game_builder.h"

namespace nearnash::games {

using Kind = Parameter::Kind;

// Bounds the parameters that are payoffs.
inline constexpr double kLargestStake = 1e9;

// One instance's parameters, already checked against their ranges.
struct Settings {
  using Value = std::variant<size_t, double, bool, std::vector<size_t>>;

  std::map<std::string, Value> values;
  uint64_t seed = 0;
  std::string title;

  size_t Integer(const std::string& name) const { return std::get<size_t>(values.at(name)); }
  double Real(const std::string& name) const { return std::get<double>(values.at(name)); }
  bool Flag(const std::string& name) const { return std::get<bool>(values.at(name)); }
  const std::vector<size_t>& Shape(const std::string& name) const {
    return std::get<std::vector<size_t>>(values.at(name));
  }
};

// In doubles, since a game that is about to be refused can overflow any integer.
struct Size {
  size_t players;
  double nodes;
  double terminals;
};

struct Rules {
  Family family;
  Game (*build)(const Settings&);
  // What `build` would give, without building. Needed if it can pass engine/base/limits.h.
  Size (*size)(const Settings&) = nullptr;
  // The values of the kDrawn parameters. All are drawn even if some are given, so that giving one
  // leaves the others as they were.
  std::vector<NamedValue> (*draw)(const Settings&, NumpyRandom&) = nullptr;
};

// Each is defined in the file of its name.
Rules BiasedLeduc();
Rules BiasedShapley();
Rules Centipede();
Rules Goofspiel();
Rules Kuhn();
Rules Leduc();
Rules RandomMatrix();
Rules RandomTree();
Rules Sheriff();
Rules StackedMatrix();

// "Player 1", "Player 2", ...
std::vector<std::string> NumberedPlayers(size_t count);

// Names for `count` actions: the numbers from `first` on.
class NumberedActions {
 public:
  NumberedActions(size_t count, size_t first);
  NumberedActions(const NumberedActions&) = delete;  // The views point into this object.
  NumberedActions& operator=(const NumberedActions&) = delete;

  std::span<const std::string_view> all() const { return views_; }
  std::string_view operator[](size_t action) const { return views_[action]; }

 private:
  std::vector<std::string> names_;
  std::vector<std::string_view> views_;
};

// Takes a tree's nodes in depth-first preorder: a node, then the subtree of each action in turn.
class Tree {
 public:
  Tree(const Settings& settings, const std::vector<std::string>& player_names);

  // `knows` is all that the player has seen and done. Its nodes with equal text form an infoset,
  // and the text is that infoset's label.
  void Decide(size_t player, std::string_view knows, std::span<const std::string_view> actions);
  // Chance picks an outcome in proportion to `weights`, or uniformly if there are none.
  void Chance(std::string_view label, std::span<const std::string_view> outcomes,
              std::span<const double> weights = {});
  void Pay(std::span<const double> payoffs) { builder_.Terminal(payoffs); }

  Game Finish() && { return std::move(builder_).Finish(); }

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Infosets = std::unordered_map<std::string, Index, TextHash, std::equal_to<>>;

  GameBuilder builder_;
  std::vector<Infosets> infosets_;  // By player.
  Infosets chance_;
};

// Appends to a text until the end of the scope: what is known inside one subtree.
class Append {
 public:
  template <class... Pieces>
  explicit Append(std::string& text, const Pieces&... pieces) : text_(text), size_(text.size()) {
    ((text += pieces), ...);
  }
  Append(const Append&) = delete;
  Append& operator=(const Append&) = delete;
  ~Append() { text_.resize(size_); }

 private:
  std::string& text_;
  size_t size_;
};

// Makes the last payoff minus the sum of the others.
void BalanceLast(std::span<double> payoffs);

}  // namespace nearnash::games

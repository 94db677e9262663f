// A game from a Python function that plays it once. The function is called once for each terminal:
// its moves repeat those of the last play, up to the one that is to take its next option.
#include <fmt/format.h>
#include <boost/container_hash/hash.hpp>

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "engine/base/limits.h"
#include "engine/families/tree.h"
#include "io/text/payoffs.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "python/bindings.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;

std::string Shortened(const std::string& text, size_t most) {
  return text.size() <= most ? text : ValidUtf8(text.substr(0, most)) + "…";
}

std::string ReprOf(nb::handle value) { return Shortened(nb::repr(value).c_str(), 100); }

// As a range, a list or a tuple. The package's function makes one of anything else.
nb::object Listed(nb::handle options) {
  PyObject* const object = options.ptr();
  if (PyRange_Check(object) || PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    return nb::borrow(options);
  }
  return nb::module_::import_("nearnash.building").attr("_listed")(options);
}

// The function may change its list later, as when it deals from a deck. The copy is a list too,
// since Python is quickest to compare two of a kind.
nb::object Frozen(const nb::object& listed) {
  return PyList_CheckExact(listed.ptr()) ? listed.attr("copy")() : listed;
}

// As it is hashed, and shown in messages.
nb::object Immutable(const nb::object& listed) {
  return PyList_CheckExact(listed.ptr()) ? nb::tuple(listed) : listed;
}

bool SameItems(const nb::object& frozen, const nb::object& listed) {
  if (frozen.is(listed)) return true;
  if (frozen.is_none() || listed.is_none()) return false;
  if (frozen.type().is(listed.type())) return frozen.equal(listed);
  return nb::tuple(frozen).equal(nb::tuple(listed));
}

std::string ReprOfListed(const nb::object& listed) { return ReprOf(Immutable(listed)); }

class Play {
 public:
  Play(std::string title, size_t players, size_t max_moves)
      : builder_(std::move(title), games::NumberedPlayers(players)),
        players_(players),
        max_moves_(max_moves) {}

  size_t players() const { return players_; }

  nb::object Chance(nb::handle outcomes, nb::handle weights, nb::handle seen_by) {
    nb::object odds = nb::borrow(weights);
    if (weights.is_none() && PyDict_Check(outcomes.ptr())) odds = outcomes.attr("values")();
    return Take({kChance, Seats(seen_by), Listed(outcomes), odds.is_none() ? odds : Listed(odds)});
  }
  nb::object Choose(nb::handle player, nb::handle actions, nb::handle seen_by) {
    const size_t seat = Seat(player);
    return Take({seat, Seats(seen_by) | uint64_t{1} << seat, Listed(actions), nb::none()});
  }
  void Show(nb::handle value, nb::handle seen_by) {
    Take({kShown, Seats(seen_by), nb::make_tuple(value), nb::none()});
  }

  // `function` takes the Python object that stands for this one.
  Game Build(nb::handle self, nb::handle function) {
    // A second call shows payoffs that are drawn at random. It is made for a sample of the plays.
    constexpr size_t kSample = 1024, kEvery = 64;
    for (size_t plays = 0; !builder_.complete(); ++plays) {
      const std::vector<double> payoffs = PlayOnce(self, function);
      repeating_ = plays < kSample || plays % kEvery == 0;
      if (repeating_ && PlayOnce(self, function) != payoffs)
        FailAsRandom("it returned other payoffs");
      repeating_ = false;
      builder_.Terminal(payoffs);
      while (!moves_.empty() && ++moves_.back().taken == moves_.back().count) moves_.pop_back();
    }
    finished_ = true;
    Game game = std::move(builder_).Finish();
    formats::CheckRanges(game);
    return game;
  }

  // The play so far, one move after another.
  std::string Story() const {
    constexpr size_t kEnds = 12;  // Of a long play, so many moves are shown at either end.
    std::vector<std::string> told;
    for (size_t k = 0; k < made_; ++k) {
      if (k == kEnds && made_ > 2 * kEnds) {
        told.push_back(fmt::format("… {} more moves …", made_ - 2 * kEnds));
        k = made_ - kEnds;
      }
      const Move& move = moves_[k];
      told.push_back(fmt::format("{} {}", Verb(move.mover), ReprOf(move.options[move.taken])));
    }
    return told.empty() ? "(no move yet)" : fmt::to_string(fmt::join(told, ", "));
  }

 private:
  static constexpr size_t kChance = kMaxPlayers, kShown = kMaxPlayers + 1;

  struct Move {
    size_t mover;
    uint64_t seen_by;  // A bit for each seat.
    nb::object options, weights;
    size_t count = 0, taken = 0;
    std::vector<Index> knowledge;  // Of each player, before this move.
  };
  using Sight = std::array<size_t, 3>;  // The knowledge before it, the mover and what was seen.
  struct Known {
    Index infoset;
    nb::object actions;
  };

  static std::string Verb(size_t mover) {
    if (mover == kChance) return "chance draws";
    return mover == kShown ? "the game shows" : fmt::format("player {} chooses", mover);
  }

  size_t Seat(nb::handle player) const {
    size_t seat = 0;
    if (!PyBool_Check(player.ptr()) && nb::try_cast(player, seat) && seat < players_) return seat;
    throw InputError(
        fmt::format("{} is no player; they count from 0 to {}", ReprOf(player), players_ - 1));
  }

  uint64_t Seats(nb::handle seen_by) const {
    if (seen_by.is_none()) return (uint64_t{1} << players_) - 1;
    // One of NumPy's integers is no int, and its arrays too have __index__.
    if (PyLong_Check(seen_by.ptr()) || !nb::isinstance<nb::iterable>(seen_by))
      return uint64_t{1} << Seat(seen_by);
    uint64_t seats = 0;
    for (const nb::handle player : seen_by) seats |= uint64_t{1} << Seat(player);
    return seats;
  }

  std::vector<double> PlayOnce(nb::handle self, nb::handle function) {
    made_ = 0;
    const nb::object returned = function(self);
    if (broken_) throw InputError("the function caught an error that one of its moves raised");
    if (made_ < moves_.size()) FailAsRandom("it ended, where it had gone on before");
    std::vector<double> payoffs;
    if (!nb::try_cast(returned, payoffs) || payoffs.size() != players_ ||
        !std::ranges::all_of(payoffs, [](double payoff) { return std::isfinite(payoff); })) {
      throw InputError(fmt::format("the function must return {} finite payoffs, but returned {}",
                                   players_, ReprOf(returned)));
    }
    return payoffs;
  }

  [[noreturn]] static void FailAsRandom(std::string_view change) {
    throw InputError(fmt::format(
        "the function is not deterministic: after the same moves {}. Draw with game.chance, and "
        "keep nothing from one call to the next",
        change));
  }

  nb::object Take(Move move) {
    if (finished_ || broken_) throw InputError("this play of the game is over");
    broken_ = true;  // Unless the move is made.
    if (made_ == moves_.size()) {
      if (repeating_) FailAsRandom("it went on, where it had ended before");
      Add(std::move(move));
    } else if (const Move& old = moves_[made_];
               old.mover != move.mover || old.seen_by != move.seen_by ||
               !SameItems(old.options, move.options) || !SameItems(old.weights, move.weights)) {
      const bool alike = old.mover == move.mover && SameItems(old.options, move.options);
      FailAsRandom(alike ? "a move had other weights, or was seen by other players"
                         : fmt::format("once {} from {}, and then {} from {}", Verb(old.mover),
                                       ReprOfListed(old.options), Verb(move.mover),
                                       ReprOfListed(move.options)));
    }
    broken_ = false;
    const Move& made = moves_[made_++];
    return made.options[made.taken];
  }

  void Add(Move move) {
    if (made_ == max_moves_) {
      throw InputError(
          fmt::format("a play never ends, or has more than max_moves={} moves", max_moves_));
    }
    move.options = Frozen(move.options);
    move.weights = Frozen(move.weights);
    move.count = nb::len(move.options);
    if (move.count == 0 || move.count > kMaxNodes) {
      throw InputError(fmt::format("{} from {} options; there must be 1 to {}", Verb(move.mover),
                                   move.count, kMaxNodes));
    }
    if (PyObject_Hash(Immutable(move.options).ptr()) == -1) {
      PyErr_Clear();
      throw InputError(
          fmt::format("options must be hashable, as numbers, strings and tuples are, unlike {}",
                      ReprOfListed(move.options)));
    }
    move.knowledge = moves_.empty() ? std::vector<Index>(players_) : KnowledgeAfter(moves_.back());
    if (move.mover == kChance) AddChance(move);
    if (move.mover < players_) AddDecision(move);
    moves_.push_back(std::move(move));
  }

  // What a player knows is the list of all that it has seen, numbered as it first comes up. It sees
  // who moved and the option's value, and of its own moves which option it was.
  std::vector<Index> KnowledgeAfter(const Move& move) {
    const nb::object value = move.options[move.taken];
    const auto seen = nb::cast<size_t>(values_.attr("setdefault")(value, values_.size()));
    std::vector<Index> knowledge = move.knowledge;
    for (size_t i = 0; i < players_; ++i) {
      if ((move.seen_by >> i & 1) == 0) continue;
      const Sight key = {knowledge[i], move.mover, i == move.mover ? move.taken : seen};
      knowledge[i] = histories_[i].try_emplace(key, histories_[i].size() + 1).first->second;
    }
    return knowledge;
  }

  // Only its end, if it is long, since every infoset of a deep game would repeat its parent's.
  std::string KnownText(size_t player) const {
    constexpr size_t kLongest = 200;
    std::string text;
    for (size_t k = moves_.size(); k-- > 0;) {
      if ((moves_[k].seen_by >> player & 1) == 0) continue;
      if (text.size() > kLongest) return "…, " + text;
      const nb::object value = moves_[k].options[moves_[k].taken];
      if (!text.empty()) text.insert(0, ", ");
      text.insert(0, nb::str(value).c_str());
    }
    return text.empty() ? "start" : text;
  }

  std::vector<std::string_view> LabelsOf(const nb::object& options) {
    labels_.clear();
    for (const nb::handle option : options) labels_.emplace_back(nb::str(option).c_str());
    return {labels_.begin(), labels_.end()};
  }

  void AddChance(const Move& move) {
    std::vector<double> odds(move.count, 1);
    const bool numbers = move.weights.is_none() || nb::try_cast(move.weights, odds);
    const auto total = static_cast<double>(std::accumulate(odds.begin(), odds.end(), 0.0L));
    if (!numbers || odds.size() != move.count || std::ranges::min(odds) < 0 ||
        !std::isnormal(total)) {
      throw InputError(
          fmt::format("expected {} finite weights, none negative and not all 0, found {}",
                      move.count, ReprOfListed(move.weights)));
    }
    for (double& weight : odds) weight /= total;
    builder_.Chance(builder_.AddChanceInfoset("", LabelsOf(move.options), odds));
  }

  void AddDecision(const Move& move) {
    const auto [entry, fresh] = infosets_[move.mover].try_emplace(move.knowledge[move.mover]);
    Known& known = entry->second;
    if (fresh) {
      known = {builder_.AddInfoset(move.mover, KnownText(move.mover), LabelsOf(move.options)),
               move.options};
    } else if (!SameItems(known.actions, move.options)) {
      throw InputError(fmt::format(
          "player {} is offered different actions on the same knowledge ({}): {} here, and {} in "
          "an "
          "earlier play. If it can tell the two apart, let it see why, with seen_by or game.show",
          move.mover, KnownText(move.mover), ReprOfListed(move.options),
          ReprOfListed(known.actions)));
    }
    builder_.Decision(move.mover, known.infoset);
  }

  GameBuilder builder_;
  size_t players_;
  size_t max_moves_;
  std::vector<Move> moves_;  // Of the present play, as far as they are known.
  size_t made_ = 0;          // By this call of the function.
  bool repeating_ = false, broken_ = false, finished_ = false;
  nb::dict values_;
  std::array<std::unordered_map<Sight, Index, boost::hash<Sight>>, kMaxPlayers> histories_;
  std::array<std::unordered_map<Index, Known>, kMaxPlayers> infosets_;  // By knowledge.
  std::vector<std::string> labels_;
};

}  // namespace

void BindBuilding(nb::module_& module) {
  nb::class_<Play>(module, "Play", "What a function given to nearnash.build makes its moves on.")
      .def(nb::init<std::string, size_t, size_t>())
      .def_prop_ro("players", &Play::players)
      .def("chance", &Play::Chance, "outcomes"_a, "weights"_a = nb::none(),
           "seen_by"_a = nb::none(),
           "Returns one of the outcomes, drawn in proportion to the weights.")
      .def("choose", &Play::Choose, "player"_a, "actions"_a, "seen_by"_a = nb::none(),
           "Returns the action that the player, counted from 0, chooses.")
      .def("show", &Play::Show, "value"_a.none(), "seen_by"_a = nb::none(),
           "Tells players a value.")
      .def("_story", [](const Play& play) { return Text(play.Story()); })
      .def("_build", [](nb::handle self, nb::handle function) {
        return nb::cast<Play&>(self).Build(self, function);
      });
}

}  // namespace nearnash::python

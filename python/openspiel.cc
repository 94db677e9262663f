// The walk of an OpenSpiel game. It goes through OpenSpiel's Python interface, so that nothing is
// linked to it, and spends little beyond those calls.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "engine/families/tree.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "python/bindings.h"

namespace nearnash::python {
namespace {

// A method of a game's states. Looking it up and binding it at every call would cost a tenth more.
class StateMethod {
 public:
  explicit StateMethod(const char* name) : name_(name) {}

  template <class... Arguments>
  nb::object operator()(nb::handle state, const Arguments&... arguments) {
    if (!state.type().is(type_)) {
      type_ = nb::borrow(state.type());
      function_ = type_.attr(name_);
    }
    return function_(state, arguments...);
  }

 private:
  const char* name_;
  nb::object type_, function_;
};

// Without a copy, unless a game that is written in Python returned something else.
nb::list AsList(const nb::object& items) {
  return PyList_CheckExact(items.ptr()) ? nb::borrow<nb::list>(items) : nb::list(items);
}

// The walk keeps several objects for each infoset, and makes no cycles for Python to collect.
struct PausedCollector {
  ~PausedCollector() {
    if (was_on) PyGC_Enable();
  }

  bool was_on = PyGC_Disable() != 0;
};

// A simultaneous move becomes one decision of each player in seat order, none seeing the others'.
class SpielWalk {
 public:
  SpielWalk(nb::handle game, size_t max_nodes, nb::handle check_size)
      : infosets_(nb::cast<size_t>(game.attr("num_players")())),
        builder_(nb::str(game).c_str(), games::NumberedPlayers(infosets_.size())),
        max_nodes_(max_nodes),
        check_size_(check_size) {
    Enter(game.attr("new_initial_state")());
  }

  nb::object Finish() && {
    while (!open_.empty()) {
      TakeNextAction();
      if (builder_.game().nodes.size() > max_nodes_) return nb::none();
      if (++steps_ == kStepsBeforeEstimate) check_size_();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    return nb::make_tuple(std::move(builder_).Finish(), infosets_);
  }

 private:
  static constexpr int kChanceId = -1, kSimultaneousId = -2, kTerminalId = -4, kNoAction = -1;
  // About as long as the estimate of the game's size takes.
  static constexpr size_t kStepsBeforeEstimate = 2000;

  struct Open {
    nb::object state;
    nb::list actions;
    bool spare;                             // Nobody else holds the state.
    std::optional<std::vector<int>> joint;  // At a simultaneous move, the earlier seats' actions.
    size_t next = 0;
  };

  void TakeNextAction() {
    Open& top = open_.back();
    nb::object state = top.state;
    const nb::object action = top.actions[top.next++];
    std::optional<std::vector<int>> joint = top.joint;
    const bool last = top.next == top.actions.size();
    const bool reuse = last && top.spare;
    if (last) open_.pop_back();
    if (joint) {
      joint->push_back(nb::cast<int>(action));
      return EnterJoint(std::move(state), *std::move(joint));
    }
    // Copying a state is the dearest of the calls.
    if (!reuse) return Enter(child_(state, action));
    apply_action_(state, action);
    Enter(std::move(state));
  }

  void Enter(nb::object state) {
    const int player = nb::cast<int>(current_player_(state));
    if (player == kTerminalId) {
      payoffs_.clear();
      for (const nb::handle payoff : AsList(returns_(state)))
        payoffs_.push_back(nb::cast<double>(payoff));
      if (payoffs_.size() != infosets_.size()) throw InputError("a terminal lacks some payoffs");
      builder_.Terminal(payoffs_);
    } else if (player == kChanceId) {
      nb::list actions = Deal(state);
      open_.push_back({std::move(state), std::move(actions), true});
    } else if (player == kSimultaneousId) {
      EnterJoint(std::move(state), {});
    } else {
      nb::list actions = AsList(legal_actions_(state, player));
      const bool first = Decide(state, player, actions);
      open_.push_back({std::move(state), std::move(actions), !first});
    }
  }

  void EnterJoint(nb::object state, std::vector<int> joint) {
    for (size_t player = joint.size(); player < infosets_.size(); ++player) {
      nb::list actions = AsList(legal_actions_(state, player));
      if (nb::len(actions) > 0) {
        Decide(state, player, actions);
        return open_.push_back({std::move(state), std::move(actions), false, std::move(joint)});
      }
      joint.push_back(kNoAction);
    }
    nb::object child = clone_(state);
    apply_actions_(child, joint);
    Enter(std::move(child));
  }

  std::vector<std::string_view> LabelsOf(nb::handle state, int player, const nb::list& actions) {
    labels_.clear();
    for (const nb::handle action : actions)
      labels_.append(action_to_string_(state, player, action));
    std::vector<std::string_view> views;
    for (const nb::handle label : labels_) views.push_back(nb::cast<std::string_view>(label));
    return views;
  }

  // Returns whether the state is the first of its infoset, and so is kept.
  bool Decide(nb::handle state, size_t player, const nb::list& actions) {
    const nb::object key = information_state_string_(state, player);
    const nb::dict& known = infosets_.at(player);
    const auto found = nb::borrow<nb::tuple>(PyDict_GetItem(known.ptr(), key.ptr()));
    try {
      Index index = 0;
      if (found.is_valid()) {
        if (!actions.equal(found[1]))
          throw InputError("the states of an infoset differ in their actions");
        index = nb::cast<Index>(found[0]);
      } else {
        index = builder_.AddInfoset(player, nb::cast<std::string_view>(key),
                                    LabelsOf(state, static_cast<int>(player), actions));
        known[key] = nb::make_tuple(index, actions, state);
      }
      builder_.Decision(player, index);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{} (information state {})", error.what(), nb::repr(key).c_str()));
    }
    return !found.is_valid();
  }

  nb::list Deal(nb::handle state) {
    const nb::tuple outcomes(chance_outcomes_(state));
    if (!deals_.contains(outcomes)) {
      nb::list actions;
      std::vector<double> odds;
      for (const nb::handle outcome : outcomes) {
        actions.append(outcome[0]);
        odds.push_back(nb::cast<double>(outcome[1]));
      }
      const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
      constexpr double kRounding = 1e-9;
      if (!(std::abs(total - 1) <= kRounding) || std::ranges::min(odds) < 0) {
        throw InputError(
            fmt::format("chance probabilities {} sum to {}", fmt::join(odds, ", "), total));
      }
      const Index index = builder_.AddChanceInfoset("", LabelsOf(state, kChanceId, actions), odds);
      deals_[outcomes] = nb::make_tuple(index, actions);
    }
    const nb::object deal = deals_[outcomes];
    builder_.Chance(nb::cast<Index>(deal[0]));
    return nb::cast<nb::list>(deal[1]);
  }

  std::vector<nb::dict>
      infosets_;  // By player and key: the index, the actions and the first state.
  GameBuilder builder_;
  size_t max_nodes_;
  nb::handle check_size_;
  size_t steps_ = 0;
  std::vector<Open> open_;
  nb::dict deals_;
  nb::list labels_;
  std::vector<double> payoffs_;
  StateMethod action_to_string_{"action_to_string"}, apply_action_{"apply_action"},
      apply_actions_{"apply_actions"}, chance_outcomes_{"chance_outcomes"}, child_{"child"},
      clone_{"clone"}, current_player_{"current_player"},
      information_state_string_{"information_state_string"}, legal_actions_{"legal_actions"},
      returns_{"returns"};
};

}  // namespace

void BindOpenSpiel(nb::module_& module) {
  module.def("walk_openspiel", [](nb::handle game, size_t max_nodes, nb::handle check_size) {
    const PausedCollector paused;
    return SpielWalk(game, max_nodes, check_size).Finish();
  });
}

}  // namespace nearnash::python

// What can be learnt of a profile or of plans without solving.
#include "engine/form/sequence_form.h"
#include "engine/game/assessment.h"
#include "engine/game/responses.h"
#include "engine/game/treeplex.h"
#include "engine/game/verify.h"
#include "io/formats/picture.h"
#include "io/formats/profile_file.h"
#include "io/report/describe.h"
#include "python/bindings.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;
using Doubles = nb::ndarray<const double, nb::ndim<1>, nb::c_contig>;

nb::object VectorArray(std::vector<double> values) {
  const size_t size = values.size();
  return Array(std::move(values), {size});
}

// From one weight for each action, in the order of an NE line. The caller has checked them.
HeldProfile FromWeights(const Game& game, const Doubles& weights) {
  HeldProfile held;
  const double* next = weights.data();
  for (const Player& player : game.players) {
    std::vector<double> own(player.sequences, 1);
    std::copy_n(next, own.size() - 1, own.begin() + 1);
    next += own.size() - 1;
    held.profile.push_back(Normalised(player.infosets, std::move(own)));
  }
  return held;
}

// From a text, or without one from the file of that name.
std::vector<HeldProfile> ReadHeld(const Game& game, const Path& name,
                                  const std::optional<std::string>& text) {
  std::vector<HeldProfile> held;
  for (Profile& profile :
       text ? ParseProfiles(*text, name.string(), game) : ReadProfiles(name, game)) {
    held.push_back({std::move(profile)});
  }
  return held;
}

// For each player, the profile with its best response, and its actions' values.
nb::list ListResponses(const Game& game, const HeldProfile& held) {
  nb::list listed;
  for (const Response& response : ResponsesTo(game, held.profile)) {
    HeldProfile changed = held;
    changed.profile[listed.size()] = response.best;
    const std::vector<double> values(response.values.begin() + 1, response.values.end());
    listed.append(nb::make_tuple(std::move(changed), VectorArray(values)));
  }
  return listed;
}

// A verdict's JSON with the play that is dominated, which takes ten times as long to find.
std::string VerifyWithDominated(const Game& game, const HeldProfile& held,
                                const std::vector<double>& stakes) {
  Verdict verdict = Verify(game, held.profile);
  verdict.dominated = FindDominatedPlay(game, held.profile, stakes);
  return VerdictJson(game, stakes, {&verdict, 1});
}

// Chance's reach by terminal, and the last sequences and the payoffs by player and terminal.
nb::tuple TerminalArrays(const Game& game) {
  const size_t n = game.players.size();
  const size_t terminals = game.terminals();
  std::vector<double> chance(terminals);
  std::vector<int64_t> last(n * terminals);
  std::vector<double> payoffs(n * terminals);
  ForEachTerminal(game, [&](size_t z, double reach, std::span<const Index> sequences) {
    chance[z] = reach;
    for (size_t i = 0; i < n; ++i) {
      last[i * terminals + z] = sequences[i];
      payoffs[i * terminals + z] = game.payoffs[z * n + i] + game.players[i].offset;
    }
  });
  return nb::make_tuple(VectorArray(std::move(chance)), Array(std::move(last), {n, terminals}),
                        Array(std::move(payoffs), {n, terminals}));
}

nb::object InfosetArray(const Game& game, size_t seat) {
  std::vector<int64_t> rows;
  for (const Infoset& infoset : game.players.at(seat).infosets) {
    rows.insert(rows.end(), {infoset.parent, infoset.first, infoset.actions});
  }
  return Array(std::move(rows), {game.players[seat].infosets.size(), 3});
}

nb::list ClassArrays(const Game& game) {
  nb::list arrays;
  for (const SequenceForm::Side& side : Compile(game).sides) {
    arrays.append(Array(std::vector<int64_t>(side.class_of.begin(), side.class_of.end()),
                        {side.class_of.size()}));
  }
  return arrays;
}

nb::list ListPlans(const Game& game, const HeldProfile& held) {
  nb::list plans;
  for (std::vector<double>& plan :
       PlansOf(game.players, StrategiesOf(game.players, held.profile))) {
    plans.append(VectorArray(std::move(plan)));
  }
  return plans;
}

nb::object BestPlan(const Game& game, size_t seat, const Doubles& gradient) {
  const std::vector<Infoset>& infosets = game.players.at(seat).infosets;
  std::vector<double> values(gradient.data(), gradient.data() + gradient.size());
  BestResponse(infosets, values);
  return VectorArray(RealizationPlan(infosets, GreedyStrategy(infosets, values)));
}

}  // namespace

void BindProfileTools(nb::module_& module) {
  module.def("normalised", FromWeights);
  module.def("read_profiles", ReadHeld, "game"_a, "name"_a, "text"_a.none(), WithoutGil());
  module.def("verify_with_dominated", VerifyWithDominated, WithoutGil());
  module.def("responses", ListResponses);
  module.def("action_table", [](const Game& game, const HeldProfile& held) {
    return ActionValueTable(game, held.profile);
  });
  module.def("gains", [](const Game& game, const HeldProfile& held) {
    return ScoreProfile(game, held.profile).gains;
  });
  module.def("terminal_arrays", TerminalArrays);
  module.def("infoset_array", InfosetArray);
  module.def("class_arrays", ClassArrays);
  module.def("plans", ListPlans);
  module.def("best_plan", BestPlan);
  module.def(
      "draw",
      [](const Game& game, const HeldProfile* held) {
        return DrawTree(game, held == nullptr ? nullptr : &held->profile);
      },
      "game"_a, "profile"_a.none());
  module.def("render_picture", RenderPicture, WithoutGil());
  module.def("write_picture", WritePicture, WithoutGil());
}

}  // namespace nearnash::python

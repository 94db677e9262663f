// Games and profiles.
#include <sstream>

#include "engine/base/huge_pages.h"
#include "engine/families/builtin.h"
#include "engine/families/tree.h"
#include "engine/game/stakes.h"
#include "io/formats/game_file.h"
#include "io/formats/loaded_game.h"
#include "io/formats/other_readers.h"
#include "io/formats/profile_file.h"
#include "io/text/payoffs.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"
#include "nearnash/load.h"
#include "python/bindings.h"
#include "python/job.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string_view>;

template <class Get>
auto ByPlayer(Get get) {
  return [get](const Game& game) {
    nb::list values;
    for (const Player& player : game.players) values.append(get(player));
    return values;
  };
}

// The name of the format, and the text. A table is far shorter than its tree.
nb::tuple ToText(const Game& game) {
  const bool one_shot = IsOneShot(game);
  std::ostringstream out;
  Job().Run([&] { (one_shot ? WriteNfg : WriteEfg)(out, game); });
  return nb::make_tuple(one_shot ? ".nfg" : ".efg",
                        nb::bytes(out.view().data(), out.view().size()));
}

// A file's own numbers are always kept, since the game may later be saved or verified exactly.
// With it comes how it was read.
std::pair<ReadGame, std::string> Load(const Path& name, const std::optional<nb::bytes>& text,
                                      const std::string& params) {
  Instance instance = text ? InMemory(name.string(), *text) : ParseInstance(name.string());
  if (text) instance.params = params;
  Job job;
  std::string format;
  const auto describe = [&](std::string_view said) { format = said; };
  LoadedGame loaded = job.Run([&] {
    return LoadWithSpans(instance, {.exact = true, .warn = job.warn(), .describe = describe});
  });
  return {ReadGame{std::move(loaded.game), std::move(loaded.spans)}, std::move(format)};
}

Game FromArrays(const std::vector<std::vector<std::string>>& actions,
                const nb::ndarray<const double, nb::ndim<1>, nb::c_contig>& payoffs) {
  std::vector<double> copy;
  ReserveHuge(copy, payoffs.size());
  copy.assign(payoffs.data(), payoffs.data() + payoffs.size());
  Game game = MatrixGame("", games::NumberedPlayers(actions.size()), actions, std::move(copy));
  formats::CheckRanges(game);
  return game;
}

// From integers and fractions as text, in the same order.
Game FromExactArrays(const std::vector<std::vector<std::string>>& actions, const Names& payoffs) {
  const size_t n = actions.size();
  formats::Matrix matrix{.players = games::NumberedPlayers(n), .actions = actions};
  formats::Rounder rounder(true);
  formats::ReadCentred(formats::Source("payoffs", ""), rounder, [&] {
    matrix.Allocate(rounder);
    for (size_t at = 0; at < payoffs.size(); ++at) {
      const std::optional<Rational> payoff = Rational::Parse(payoffs[at]);
      if (!payoff) throw InputError("a payoff is not a finite number");
      matrix.Set(rounder, at / n, at % n, *payoff);
    }
    return true;
  });
  return std::move(matrix).Finish(rounder);
}

// A list for each of the player's infosets.
nb::list ActionLabels(const Game& game, size_t seat) {
  const Player& player = game.players.at(seat);
  nb::list infosets;
  for (const Infoset& infoset : player.infosets) {
    nb::list labels;
    for (Index a = 0; a < infoset.actions; ++a)
      labels.append(Text(player.action_labels[infoset.first + a]));
    infosets.append(labels);
  }
  return infosets;
}

void BindGame(nb::module_& module) {
  nb::class_<Game>(module, "Game")
      .def_prop_ro("title", [](const Game& game) { return Text(game.title); })
      .def_prop_ro("players", ByPlayer([](const Player& p) { return Text(p.name); }))
      .def_prop_ro("infosets", ByPlayer([](const Player& p) { return p.infosets.size(); }))
      .def_prop_ro("sequences", ByPlayer([](const Player& p) { return p.sequences; }))
      .def_prop_ro("payoff_ranges", ByPlayer([](const Player& p) { return p.payoff_range(); }))
      .def_prop_ro("terminals", &Game::terminals)
      .def_prop_ro("fingerprint", Fingerprint)
      .def("stakes", Stakes, WithoutGil())
      .def("action_labels", ActionLabels)
      .def("to_text", ToText)
      .def("with_gambit_labels",
           [](Game game) {
             FitLabelsToGambit(game);
             return game;
           })
      .def(
          "save",
          [](const Game& game, const Path& path, bool force) { WriteGame(path, force, game); },
          WithoutGil());
  const nb::class_<ReadGame, Game> read_game(module, "ReadGame");
  module.def("is_builtin", [](const Path& name) { return IsBuiltin(name.string()); });
  module.def("load", Load, "name"_a, "text"_a = nb::none(), "params"_a = "");
  module.def("matrix_game", FromArrays);
  module.def("exact_matrix_game", FromExactArrays);
}

void BindProfile(nb::module_& module) {
  nb::class_<HeldProfile>(module, "Profile")
      .def("__init__",
           [](HeldProfile* held, const Game& game, std::string_view line) {
             new (held) HeldProfile{std::move(ParseProfiles(line, "the profile", game)[0])};
           })
      .def("probabilities",
           [](const HeldProfile& held, size_t player) {
             const std::vector<double>& own = held.profile.at(player);
             return Array(std::vector(own.begin() + 1, own.end()), {own.size() - 1});
           })
      .def("ne_line", [](const HeldProfile& held) { return NeLine(held.profile); })
      .def(
          "table",
          [](const HeldProfile& held, const Game& game) {
            return StrategyTable(game, held.profile);
          },
          WithoutGil())
      .def(
          "save",
          [](const HeldProfile& held, const Game& game, const Path& path, bool force) {
            WriteProfile(path, force, game, held.profile);
          },
          WithoutGil());
}

}  // namespace

void BindGames(nb::module_& module) {
  BindGame(module);
  BindProfile(module);
  BindProfileTools(module);
  BindBuilding(module);
  BindOpenSpiel(module);
}

}  // namespace nearnash::python

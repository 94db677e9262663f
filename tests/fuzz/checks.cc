#include "tests/fuzz/checks.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "engine/game/verify.h"
#include "io/formats/game_file.h"
#include "io/formats/other_readers.h"
#include "nearnash/error.h"
#include "nearnash/load.h"

namespace nearnash::fuzz {
namespace {

void CheckEfgRoundTrip(const Game& game) {
  std::ostringstream out;
  WriteEfg(out, game);
  const Game again = Load("again.efg", out.str());
  Require(Fingerprint(again) == Fingerprint(game), "the tree and the doubles survive");
  Require(again.exact->payoffs == game.exact->payoffs, "the exact payoffs survive");
  Require(again.exact->probabilities == game.exact->probabilities, "chance survives");
}

void CheckScores(const Game& game) {
  const Verdict rounded = Verify(game, UniformProfile(game));
  const Verdict exact = Verify(game, ExactUniformProfile(game));
  for (size_t i = 0; i < game.players.size(); ++i) {
    const double error = std::abs(rounded.players[i].gain.value - exact.players[i].gain.value);
    Require(error <= 1e-12 * game.players[i].payoff_range() + 1e-300, "the gains agree");
  }
}

}  // namespace

void Require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not true that %s\n", claim);
  std::abort();
}

Game Load(const std::string& name, std::string_view text, const std::string& params) {
  return LoadGame({name, params, std::make_shared<const std::string>(text)}, {.exact = true});
}

void CheckGameFile(const std::string& name, std::string_view text, const std::string& params) {
  Game game;
  try {
    game = Load(name, text, params);
  } catch (const InputError& error) {
    return Require(std::string_view(error.what()).starts_with(name + ":"), "errors name the file");
  }
  CheckEfgRoundTrip(game);
  CheckScores(game);
  FitLabelsToGambit(game);
  Require(GambitAcceptsLabels(game), "fitted labels stay as they are");
}

}  // namespace nearnash::fuzz

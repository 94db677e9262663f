// What is typed on a command line: built-in games, solvers, measures, seeds and layouts.
#include "engine/families/builtin.h"
#include "engine/learn/measures.h"
#include "engine/learn/solver.h"
#include "io/csv/payoff_table.h"
#include "io/experiment/experiment.h"
#include "nearnash/error.h"
#include "tests/fuzz/checks.h"

namespace nearnash::fuzz {
namespace {

template <class Parse>
bool Accepts(Parse&& parse) {
  try {
    parse();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void CheckNames(std::string_view text) {
  if (Instance game; Accepts([&] { game = ParseBuiltin(text); })) {
    Require(ParseBuiltin(game.game + ":" + game.params).params == game.params,
            "canonical parameters stay as they are");
  }
  if (Measures measures; Accepts([&] { measures = Measures::Parse(text); })) {
    Require(Measures::Parse(measures.ToString()) == measures, "measures survive");
  }
  Accepts([&] { ParseSolvers(text); });
  Accepts([&] { ParseSeeds(text); });
  Accepts([&] { formats::ParseLayout(text); });
}

}  // namespace
}  // namespace nearnash::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  nearnash::fuzz::CheckNames(nearnash::fuzz::Text(data, size));
  return 0;
}

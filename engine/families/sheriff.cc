// Sheriff (Farina, Ling, Fang and Sandholm, 2019). The smuggler loads illegal items in secret. In
// each round it offers a bribe and the sheriff answers, both openly, and only the last round binds.
#include <array>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr size_t kSmuggler = 0;
constexpr size_t kSheriff = 1;
constexpr int kRounds = 2;
constexpr std::array<std::string_view, 6> kLoads{"load 0", "load 1", "load 2",
                                                 "load 3", "load 4", "load 5"};
constexpr std::array<std::string_view, 3> kBribes{"bribe 0", "bribe 1", "bribe 2"};
constexpr std::array<std::string_view, 2> kAnswers{"accept", "inspect"};

std::array<double, 2> Payoffs(const Settings& settings, double items, double bribe, bool inspect) {
  if (!inspect) return {settings.Real("item_value") * items - bribe, bribe};
  const double fine =
      items == 0 ? -settings.Real("sheriff_penalty") : settings.Real("item_penalty") * items;
  return {-fine, fine};
}

void Bargain(Tree& tree, const Settings& settings, int items, int round, std::string& said) {
  tree.Decide(kSmuggler, std::string(kLoads[items]) + said, kBribes);
  for (int bribe = 0; bribe < std::ssize(kBribes); ++bribe) {
    const Append offer(said, ", ", kBribes[bribe]);
    tree.Decide(kSheriff, said.substr(2), kAnswers);
    for (const std::string_view answer : kAnswers) {
      const Append reply(said, ' ', answer);
      if (round == kRounds) {
        tree.Pay(Payoffs(settings, items, bribe, answer == "inspect"));
      } else {
        Bargain(tree, settings, items, round + 1, said);
      }
    }
  }
}

Game Build(const Settings& settings) {
  Tree tree(settings, {"Smuggler", "Sheriff"});
  tree.Decide(kSmuggler, "start", kLoads);
  std::string said;
  for (int items = 0; items < std::ssize(kLoads); ++items) Bargain(tree, settings, items, 1, said);
  return std::move(tree).Finish();
}

std::vector<NamedValue> Draw(const Settings& /*settings*/, NumpyRandom& random) {
  return {{"item_value", random.Uniform(1, 5)},
          {"item_penalty", random.Uniform(0.5, 2)},
          {"sheriff_penalty", random.Uniform(0.5, 2)}};
}

}  // namespace

Definition Sheriff() {
  return {
      .family = {.name = "sheriff",
                 .description = "A smuggler bargains with a sheriff over an inspection",
                 .parameters = {{"item_value", Kind::kDrawn, "the worth of a smuggled item", "", 0,
                                 kLargestStake},
                                {"item_penalty", Kind::kDrawn, "the fine for an item found", "", 0,
                                 kLargestStake},
                                {"sheriff_penalty", Kind::kDrawn,
                                 "what the sheriff pays for finding none", "", 0, kLargestStake}},
                 .from_papers = true,
                 .seeded = true},
      .build = Build,
      .draw = Draw};
}

}  // namespace nearnash::games

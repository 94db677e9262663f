// Spot files. The first line is what follows the colon in the spot's name.
#include <algorithm>
#include <cmath>

#include "engine/holdem/line.h"
#include "io/formats/spot_file.h"
#include "io/text/source.h"
#include "tests/fuzz/checks.h"

namespace nearnash::fuzz {
namespace {

void CheckSpot(const holdem::Spot& spot) {
  constexpr uint32_t kMostNodes = 200;
  const holdem::Tree& tree = spot.tree;
  Require(std::ranges::all_of(tree.payoffs, [](double payoff) { return std::isfinite(payoff); }),
          "payoffs are finite");
  for (uint32_t index = 0; index < std::min<size_t>(kMostNodes, tree.nodes.size()); ++index) {
    const holdem::TreeNode& node = tree.nodes[index];
    const holdem::Place place{
        index, std::vector<holdem::Card>(node.street - spot.board.size(), holdem::kAnyCard)};
    Require(FollowLine(spot, LineName(spot, place)).node == index, "a line's name leads to it");
    double total = 0;
    for (size_t i = 0; i < spot.players(); ++i) {
      Require(node.put[i] <= spot.stacks[i], "nobody bets more than its stack");
      if (node.is_terminal()) total += tree.payoff(node, 0, i);
    }
    if (node.is_terminal() && spot.prizes.empty() && spot.rake.rate == 0) {
      Require(std::abs(total - spot.pot) <= 1e-12 * PotAt(spot, index), "no chips are lost");
    }
  }
}

}  // namespace
}  // namespace nearnash::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace nearnash;
  std::string_view text = fuzz::Text(data, size);
  const std::string params(formats::TakeLine(text));
  std::optional<holdem::Spot> spot;
  try {
    Instance instance = ParseSpotName("spot.toml:" + params);
    instance.text = std::make_shared<const std::string>(text);
    spot = ReadSpot(instance);
  } catch (const InputError&) {
    return 0;
  }
  fuzz::CheckSpot(*spot);
  return 0;
}

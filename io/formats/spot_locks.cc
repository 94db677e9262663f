// Locks from a strategy table. They join the spot's text, so that a stored answer carries them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/holdem/line.h"
#include "io/csv/sheet.h"
#include "io/formats/spot_file.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

struct LockedHand {
  size_t row = 0;                               // Its first.
  std::map<std::string, double> probabilities;  // By action.
};

using LockedLines = std::map<std::string, std::map<holdem::Hand, LockedHand>>;

size_t LockColumn(const formats::Sheet& sheet, std::string_view name) {
  for (size_t column = 0; column < sheet.columns(); ++column) {
    if (formats::LowerCase(sheet.at(0, column)) == name) return column;
  }
  sheet.Fail(0, "a table of a spot's locks needs the columns infoset, action and probability");
}

void AddLockRow(const holdem::Spot& spot, size_t row, std::string_view infoset,
                std::string_view action, std::string_view probability, LockedLines& lines) {
  const size_t colon = std::min(infoset.find(':'), infoset.size());
  const std::vector<holdem::Card> cards = holdem::ParseCards(infoset.substr(0, colon));
  if (cards.size() != 2) throw InputError("an infoset is like 'AhKd' or 'AhKd: check, bet 90'");
  const holdem::Hand hand = holdem::MakeHand(cards[0], cards[1]);
  const holdem::Place place = FollowLine(spot, infoset.substr(std::min(colon + 1, infoset.size())));
  const holdem::TreeNode& node = spot.tree.nodes[place.node];
  if (node.kind != holdem::TreeNode::kDecision) throw InputError("nobody acts after this line");
  if (spot.FindLock(place.node, place.dealt) != nullptr) {
    throw InputError("the spot has a lock of its own there");
  }
  if (!std::ranges::binary_search(spot.ranges[node.player].hands, hand)) {
    throw InputError(
        fmt::format("{} is not in {}'s range", HandName(hand), spot.name(node.player)));
  }
  const std::optional<double> share = holdem::ParseShare(probability);
  if (!share || *share < 0 || *share > 1) {
    throw InputError(fmt::format("{} is not a probability", formats::Quoted(probability)));
  }
  const uint32_t child = node.children[FindAction(spot, place.node, action)];
  LockedHand& locked =
      lines[LineName(spot, place)].try_emplace(hand, LockedHand{row}).first->second;
  if (!locked.probabilities.emplace(ActionName(spot.tree.nodes[child].action), *share).second) {
    throw InputError("this action is there twice");
  }
}

}  // namespace

Instance WithSpotLocks(Instance instance, const std::filesystem::path& path) {
  instance = WithSpotText(std::move(instance));
  const holdem::Spot spot = ReadSpot(instance);
  const std::string bytes = formats::ReadBytes(path);
  const formats::Source source(path.string(), bytes);
  const formats::Sheet sheet(source, source.text(), formats::Separators(source, source.text())[0]);
  if (sheet.rows() < 2) source.Fail(0, "the table has no locks");
  const size_t infoset = LockColumn(sheet, "infoset"), action = LockColumn(sheet, "action");
  const size_t probability = LockColumn(sheet, "probability");
  LockedLines lines;
  for (size_t row = 1; row < sheet.rows(); ++row) {
    if (sheet.at(row, probability).empty()) continue;
    try {
      AddLockRow(spot, row, sheet.at(row, infoset), sheet.at(row, action),
                 sheet.at(row, probability), lines);
    } catch (const InputError& error) {
      sheet.Fail(row, Printable(error.what()));
    }
  }

  std::string text = *instance.text;
  for (const auto& [line, hands] : lines) {
    std::map<std::string, std::string> ranges;  // By action.
    const holdem::TreeNode& node = spot.tree.nodes[FollowLine(spot, line).node];
    for (const auto& [hand, locked] : hands) {
      double sum = 0;
      for (const auto& [name, share] : locked.probabilities) sum += share;
      const bool has_rest = locked.probabilities.size() + 1 == node.children.size() && sum < 1;
      if (!has_rest && std::abs(sum - 1) > kLockSumSlack) {
        sheet.Fail(locked.row, fmt::format("this infoset's probabilities sum to {:g}, not 1", sum));
      }
      for (const uint32_t child : node.children) {
        const std::string name = ActionName(spot.tree.nodes[child].action);
        const auto given = locked.probabilities.find(name);
        const double rest = has_rest ? 1 - sum : 0;
        ranges[name] += fmt::format("{}:{}, ", HandName(hand),
                                    given == locked.probabilities.end() ? rest : given->second);
      }
    }
    text += fmt::format("\n\n[[holdem.lock]]\nline = '{}'\n", line);
    for (const auto& [name, range] : ranges) text += fmt::format("'{}' = '{}'\n", name, range);
  }
  instance.text = std::make_shared<const std::string>(std::move(text));
  return instance;
}

}  // namespace nearnash

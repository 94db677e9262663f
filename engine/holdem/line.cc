#include "engine/holdem/line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <deque>
#include <numeric>

#include "engine/base/text.h"
#include "nearnash/error.h"

namespace nearnash::holdem {
namespace {

using LineWords = std::deque<std::string>;

// In lower case, with an amount apart from the word before it.
LineWords WordsOf(std::string_view line) {
  std::string text;
  for (const unsigned char letter : line) {
    const bool between = std::isspace(letter) != 0 || letter == ',' || letter == '/';
    text += between ? ' ' : static_cast<char>(std::tolower(letter));
  }
  LineWords words;
  for (const std::string_view word : Split(text, ' ')) {
    const size_t digit = word.find_first_of("0123456789");
    const bool joined = digit != word.npos && (word[0] == 'b' || word[0] == 'r');
    words.emplace_back(word.substr(0, joined ? digit : word.npos));
    if (joined) words.emplace_back(word.substr(digit));
  }
  return words;
}

bool IsAmount(std::string_view word) {
  if (word.ends_with('x')) word.remove_suffix(1);
  return ParseShare(word).has_value();
}

// How far a bet or raise is from the amount, in chips, if it is near enough to be the one meant.
std::optional<double> AmountMiss(const Spot& spot, uint32_t node, uint32_t child,
                                 std::string_view amount) {
  const TreeNode& at = spot.tree.nodes[node];
  const TreeNode& after = spot.tree.nodes[child];
  const double level = std::ranges::max(at.put);
  const double faced = after.action.to - (after.put[at.player] - level);
  const double pot = PotAt(spot, node) + level - at.put[at.player];
  const bool in_chips = !amount.ends_with('x') && !amount.ends_with('%');
  const bool times = amount.ends_with('x');
  const double number = ParseShare(amount.substr(0, amount.size() - times)).value_or(0);
  const double to = in_chips ? number : times ? number * faced : faced + number * pot;
  // Chips are printed to 12 digits. A size was rounded to a chip, and is printed in whole percents.
  const double slack = in_chips ? 1e-11 * to : std::max(spot.chip, pot / 100) / 2;
  const double miss = std::abs(after.action.to - to);
  return miss <= slack ? std::optional(miss) : std::nullopt;
}

size_t TakeAction(const Spot& spot, uint32_t node, LineWords& words) {
  const std::string word = words.front();
  words.pop_front();
  const auto is = [&](auto... names) { return ((word == names) || ...); };
  const bool sized = is("bet", "b", "raise", "r");
  std::string amount;
  if (sized && words.size() > 1 && words.front() == "to") words.pop_front();
  if (sized && !words.empty() && IsAmount(words.front())) {
    amount = words.front();
    words.pop_front();
  }

  const std::vector<uint32_t>& children = spot.tree.nodes[node].children;
  std::vector<std::pair<double, size_t>> matches;  // Miss and action.
  std::vector<std::string> choices;
  for (size_t a = 0; a < children.size(); ++a) {
    const Action& action = spot.tree.nodes[children[a]].action;
    choices.push_back(ActionName(action));
    if (!amount.empty()) {
      const auto miss = AmountMiss(spot, node, children[a], amount);
      if (action.kind >= Action::kBet && miss) matches.emplace_back(*miss, a);
    } else if ((action.kind == Action::kFold && is("fold", "f")) ||
               (action.kind == Action::kCheck && is("check", "x", "c")) ||
               (action.kind == Action::kCall && is("call", "c")) ||
               (action.kind >= Action::kBet && sized) || (action.all_in && is("allin", "all-in"))) {
      matches.emplace_back(0, a);
    }
  }
  if (matches.empty() || (matches.size() > 1 && amount.empty())) {
    throw InputError(fmt::format("'{}{}{}' {}: player {} can {}", word.substr(0, 40),
                                 amount.empty() ? "" : " ", amount.substr(0, 40),
                                 matches.empty() ? "is not an action here" : "needs its amount",
                                 spot.tree.nodes[node].player + 1, fmt::join(choices, ", ")));
  }
  return std::ranges::min(matches).second;
}

Card TakeDealtCard(const Spot& spot, const Place& place, LineWords& words) {
  const std::string word = words.front();
  words.pop_front();
  if (word == "any") return kAnyCard;
  std::string_view rest = word;
  const std::optional<Card> card = TakeCard(rest);
  if (!card || !rest.empty()) {
    throw InputError(fmt::format("a card such as 7d comes next, not '{}'", word.substr(0, 40)));
  }
  if (((SetOf(spot.board) | SetOf(place.dealt)) & SetOf(*card)) != 0) {
    throw InputError(fmt::format("{} is on the board already", CardName(*card)));
  }
  return *card;
}

}  // namespace

Place FollowLine(const Spot& spot, std::string_view line) {
  Place place;
  for (LineWords words = WordsOf(line); !words.empty();) {
    const TreeNode& node = spot.tree.nodes[place.node];
    try {
      if (node.is_terminal()) throw InputError("the betting is over, but the line goes on");
      if (node.kind == TreeNode::kDeal) place.dealt.push_back(TakeDealtCard(spot, place, words));
      place.node =
          node.children[node.kind == TreeNode::kDeal ? 0 : TakeAction(spot, place.node, words)];
    } catch (const InputError& error) {
      const std::string where =
          place.node == 0 ? "at the start" : fmt::format("after '{}'", LineName(spot, place));
      throw InputError(fmt::format("{}, {}", where, error.what()));
    }
  }
  return place;
}

size_t FindAction(const Spot& spot, uint32_t node, std::string_view words) {
  LineWords rest = WordsOf(words);
  if (rest.empty()) throw InputError("an action's name is empty");
  const size_t action = TakeAction(spot, node, rest);
  if (!rest.empty()) throw InputError(fmt::format("'{}' is more than one action", words));
  return action;
}

std::string LineName(const Spot& spot, const Place& place) {
  std::vector<std::string> steps;
  size_t cards = place.dealt.size();
  for (uint32_t at = place.node; at != 0; at = spot.tree.nodes[at].parent) {
    const TreeNode& node = spot.tree.nodes[at];
    if (spot.tree.nodes[node.parent].kind == TreeNode::kDeal) {
      const Card card = place.dealt[--cards];
      steps.push_back(card == kAnyCard ? "any" : CardName(card));
    } else {
      steps.push_back(ActionName(node.action));
    }
  }
  return fmt::to_string(fmt::join(steps.rbegin(), steps.rend(), ", "));
}

double PotAt(const Spot& spot, uint32_t node) {
  const auto& put = spot.tree.nodes[node].put;
  return std::accumulate(put.begin(), put.end(), spot.pot);
}

}  // namespace nearnash::holdem

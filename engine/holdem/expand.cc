#include "engine/holdem/expand.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "engine/holdem/line.h"
#include "nearnash/error.h"
#include "nearnash/game_builder.h"

namespace nearnash::holdem {
namespace {

// The ways to deal so many cards in order from a deck.
double Draws(int deck, int cards) { return cards == 0 ? 1 : deck * Draws(deck - 1, cards - 1); }

class Expander {
 public:
  explicit Expander(const Spot& spot)
      : spot_(spot),
        n_(spot.players()),
        builder_("Hold'em on " + CardNames(spot.board), PlayerNames(spot)),
        infosets_(n_),
        board_(SetOf(spot.board)) {}

  Expansion Build() && {
    std::vector<Deal> deals;
    Deal deal{};
    ListDeals(0, deal, deals);
    double total = 0;
    for (const Deal& one : deals) total += one.weight;
    std::vector<std::string> labels;
    std::vector<double> probabilities;
    for (const Deal& one : deals) {
      std::vector<std::string> hands;
      for (size_t i = 0; i < n_; ++i)
        hands.push_back(HandName(spot_.ranges[i].hands[one.hands[i]]));
      labels.push_back(fmt::to_string(fmt::join(hands, " ")));
      probabilities.push_back(one.weight / total);
    }
    builder_.Chance(builder_.AddChanceInfoset("", Views(labels), probabilities));
    for (const Deal& one : deals) {
      deal_ = one;
      rankings_.clear();
      Add(0);
    }
    const auto offsets = std::span(spot_.tree.offsets).first(n_);
    return {std::move(builder_).Finish(offsets), std::move(infosets_)};
  }

 private:
  struct Deal {
    std::array<size_t, kMaxSeats> hands;
    CardSet cards = 0;
    double weight = 1;
  };

  static std::vector<std::string> PlayerNames(const Spot& spot) {
    std::vector<std::string> names(spot.players());
    for (size_t i = 0; i < names.size(); ++i) names[i] = spot.name(i);
    return names;
  }

  static std::vector<std::string_view> Views(const std::vector<std::string>& texts) {
    return {texts.begin(), texts.end()};
  }

  void ListDeals(size_t player, const Deal& so_far, std::vector<Deal>& deals) const {
    if (player == n_) return deals.push_back(so_far);
    const Range& range = spot_.ranges[player];
    for (size_t h = 0; h < range.size(); ++h) {
      if ((range.hands[h].set() & so_far.cards) != 0) continue;
      Deal deal = so_far;
      deal.hands[player] = h;
      deal.cards |= range.hands[h].set();
      deal.weight *= range.weights[h];
      ListDeals(player + 1, deal, deals);
    }
  }

  std::vector<Card> Deck(CardSet board) const {
    std::vector<Card> deck;
    for (Card card = 0; card < kCards; ++card) {
      if (((board | deal_.cards) & SetOf(card)) == 0) deck.push_back(card);
    }
    return deck;
  }

  // The probability of each ranking of this deal's hands, once the board is complete.
  const std::vector<double>& Rankings(CardSet board, int street) {
    const auto [entry, is_new] = rankings_.try_emplace(board, CountRankings(n_));
    std::vector<double>& rankings = entry->second;
    if (is_new && street == kRiver) {
      std::array<uint32_t, kMaxSeats> strengths{};
      for (size_t i = 0; i < n_; ++i) {
        strengths[i] = Strength(board | spot_.ranges[i].hands[deal_.hands[i]].set());
      }
      rankings[Ranking(std::span(strengths).first(n_))] = 1;
    } else if (is_new) {
      const std::vector<Card> deck = Deck(board);
      for (const Card card : deck) {
        const std::vector<double>& later = Rankings(board | SetOf(card), street + 1);
        for (size_t r = 0; r < later.size(); ++r) rankings[r] += later[r];
      }
      for (double& chance : rankings) chance /= static_cast<double>(deck.size());
    }
    return rankings;
  }

  void AddTerminal(const TreeNode& node) {
    std::array<double, kMaxSeats> payoffs{};
    for (size_t i = 0; i < n_; ++i) {
      if (node.kind == TreeNode::kFold) {
        payoffs[i] = spot_.tree.payoff(node, 0, i);
        continue;
      }
      const std::vector<double>& rankings = Rankings(board_ | SetOf(dealt_), node.street);
      for (size_t r = 0; r < rankings.size(); ++r) {
        payoffs[i] += rankings[r] * spot_.tree.payoff(node, r, i);
      }
    }
    builder_.Terminal(std::span(payoffs).first(n_));
  }

  void AddDeal(const TreeNode& node) {
    const std::vector<Card> deck = Deck(board_ | SetOf(dealt_));
    const auto [entry, is_new] = decks_.try_emplace(SetOf(deck));
    if (is_new) {
      std::vector<std::string> labels;
      labels.reserve(deck.size());
      for (const Card card : deck) labels.push_back(CardName(card));
      const std::vector<double> chances(deck.size(), 1 / static_cast<double>(deck.size()));
      entry->second = builder_.AddChanceInfoset("", Views(labels), chances);
    }
    builder_.Chance(entry->second);
    for (const Card card : deck) {
      dealt_.push_back(card);
      Add(node.children[0]);
      dealt_.pop_back();
    }
  }

  void AddDecision(uint32_t index) {
    const TreeNode& node = spot_.tree.nodes[index];
    const size_t hand = deal_.hands[node.player];
    uint64_t key = 0;
    for (const Card card : dealt_) key = key * kCards + card;
    key = (key * kHands + hand) * kMaxTreeNodes + index;
    const auto [entry, is_new] = known_.try_emplace(key);
    if (is_new) {
      const Place place{index, dealt_};
      const std::string label = InfosetLabel(spot_, place, spot_.ranges[node.player].hands[hand]);
      std::vector<std::string> actions;
      for (const uint32_t child : node.children) {
        actions.push_back(ActionName(spot_.tree.nodes[child].action));
      }
      entry->second = builder_.AddInfoset(node.player, label, Views(actions));
      infosets_[node.player].push_back({place, hand});
    }
    builder_.Decision(node.player, entry->second);
    for (const uint32_t child : node.children) Add(child);
  }

  void Add(uint32_t index) {
    const TreeNode& node = spot_.tree.nodes[index];
    if (node.is_terminal()) return AddTerminal(node);
    if (node.kind == TreeNode::kDeal) return AddDeal(node);
    AddDecision(index);
  }

  const Spot& spot_;
  size_t n_;
  GameBuilder builder_;
  std::vector<std::vector<HandAtPlace>> infosets_;
  CardSet board_;
  Deal deal_{};
  std::vector<Card> dealt_;
  std::unordered_map<uint64_t, Index> known_;        // Infosets, by cards dealt, hand and node.
  std::unordered_map<CardSet, Index> decks_;         // Chance's infosets, by the cards left.
  std::map<CardSet, std::vector<double>> rankings_;  // Of `deal_`, by board.
};

}  // namespace

double Runouts(const Spot& spot, int street) {
  const int deck = kCards - spot.first_street() - 2 * static_cast<int>(spot.players());
  return Draws(deck, street - spot.first_street());
}

std::string InfosetLabel(const Spot& spot, const Place& place, Hand hand) {
  return place.node == 0 ? HandName(hand) : HandName(hand) + ": " + LineName(spot, place);
}

ExplicitSize MeasureSpot(const Spot& spot) {
  std::vector<Range> unweighted = spot.ranges;
  for (Range& range : unweighted) std::ranges::fill(range.weights, 1);
  ExplicitSize size{.deals = DealWeight(unweighted), .expanded_nodes = 1};
  size.sequences.fill(1);
  const int first = spot.first_street();
  for (const TreeNode& node : spot.tree.nodes) {
    size.expanded_nodes += size.deals * Runouts(spot, node.street);
    if (node.kind == TreeNode::kDecision) {
      const double infosets = static_cast<double>(spot.ranges[node.player].size()) *
                              Draws(kCards - first - 2, node.street - first);
      size.infosets[node.player] += infosets;
      size.sequences[node.player] += infosets * static_cast<double>(node.children.size());
    } else if (node.is_terminal()) {
      const int street = node.kind == TreeNode::kFold ? node.street : kRiver;
      size.terminals += size.deals * Runouts(spot, street);
    }
  }
  return size;
}

void CheckExpandable(const Spot& spot) {
  if (const double nodes = MeasureSpot(spot).expanded_nodes; nodes > kMaxExpandedNodes) {
    throw InputError(
        fmt::format("this needs the spot as an explicit tree, which would have {:.3g} nodes; the "
                    "limit is {:.0f}",
                    nodes, kMaxExpandedNodes));
  }
}

Expansion Expand(const Spot& spot) {
  CheckExpandable(spot);
  return Expander(spot).Build();
}

Profile ExpandProfile(const Expansion& expansion,
                      const std::function<std::vector<double>(const Place&)>& strategy_at) {
  Profile profile = UniformProfile(expansion.game);
  std::map<std::pair<uint32_t, std::vector<Card>>, std::vector<double>> strategies;  // By place.
  for (size_t i = 0; i < profile.size(); ++i) {
    for (size_t k = 0; k < expansion.infosets[i].size(); ++k) {
      const auto& [place, hand] = expansion.infosets[i][k];
      std::vector<double>& strategy = strategies[{place.node, place.dealt}];
      if (strategy.empty()) strategy = strategy_at(place);
      const Infoset& infoset = expansion.game.players[i].infosets[k];
      for (size_t a = 0; a < infoset.actions; ++a) {
        profile[i][infoset.first + a] = strategy[a * (strategy.size() / infoset.actions) + hand];
      }
    }
  }
  return profile;
}

}  // namespace nearnash::holdem

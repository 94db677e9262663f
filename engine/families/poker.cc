#include "engine/families/poker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::string_view kRanks = "A23456789TJQK";  // A deck takes the highest of these.
constexpr std::string_view kSuits = "hs";
constexpr std::array<std::string_view, 2> kOpening{"check", "bet"};
constexpr std::array<std::string_view, 3> kResponse{"fold", "call", "raise"};

struct Betting {
  size_t round;
  uint32_t in;    // A bit for each seat that has not folded.
  size_t seat;    // The turn is that of the first player still in, from this seat on.
  int waiting;    // Players who must act before the round ends.
  int bets = 0;   // In this round.
  int level = 1;  // The stake to match.
  std::array<int, Poker::kMostPlayers> stakes{};
};

class Table {
 public:
  Table(const Poker& poker, const Settings& settings)
      : poker_(poker), tree_(settings, NumberedPlayers(poker.players)), payoffs_(poker.players) {
    for (const char rank : kRanks.substr(kRanks.size() - poker.ranks)) {
      for (const char suit : kSuits.substr(0, poker.suits)) {
        names_.push_back(poker.suits == 1 ? std::string{rank} : std::string{rank, suit});
      }
    }
  }

  Game Build() && {
    DealHands();
    return std::move(tree_).Finish();
  }

 private:
  template <class Then>
  void DealCard(const Then& then) {
    std::string label = "deal";
    if (!dealt_.empty()) label += " after";
    for (const size_t card : dealt_) label.append(" ").append(names_[card]);
    std::vector<size_t> deck;
    std::vector<std::string_view> outcomes;
    for (size_t card = 0; card < names_.size(); ++card) {
      if (std::ranges::count(dealt_, card) != 0) continue;
      deck.push_back(card);
      outcomes.emplace_back(names_[card]);
    }
    tree_.Chance(label, outcomes);
    for (const size_t card : deck) {
      dealt_.push_back(card);
      then();
      dealt_.pop_back();
    }
  }

  void DealHands() {
    if (dealt_.size() < poker_.players) return DealCard([&] { DealHands(); });
    Betting start{0, (1U << poker_.players) - 1, 0, static_cast<int>(poker_.players)};
    std::fill_n(start.stakes.begin(), poker_.players, 1);
    Play(start);
  }

  void Play(Betting now) {
    const int players_in = std::popcount(now.in);
    if (players_in > 1 && now.waiting > 0) return Turn(now);
    if (players_in == 1 || now.round + 1 == poker_.bets.size()) return Showdown(now);
    now = {now.round + 1, now.in, 0, players_in, 0, now.level, now.stakes};
    DealCard([&] {
      const Append board(seen_, " / ", names_[dealt_.back()]);
      Play(now);
    });
  }

  void Turn(const Betting& now) {
    size_t seat = now.seat % poker_.players;
    while ((now.in >> seat & 1) == 0) seat = (seat + 1) % poker_.players;
    const bool facing_bet = now.bets > 0;
    const bool may_raise = now.bets < poker_.most_bets;
    std::span<const std::string_view> actions = kOpening;
    if (facing_bet) actions = std::span(kResponse).first(may_raise ? 3 : 2);
    tree_.Decide(seat, knows_.assign(names_[dealt_[seat]]).append(seen_), actions);

    Betting next = now;
    next.seat = seat + 1;
    --next.waiting;
    auto action = actions.begin();
    if (facing_bet) {
      Betting folded = next;
      folded.in &= ~(1U << seat);
      Take(*action++, folded);
    }
    next.stakes[seat] = next.level;
    Take(*action++, next);
    if (!may_raise) return;
    next.stakes[seat] = next.level += poker_.bets[now.round];
    next.waiting = std::popcount(now.in) - 1;
    ++next.bets;
    Take(*action, next);
  }

  void Take(std::string_view action, const Betting& next) {
    const Append heard(seen_, ' ', action);
    Play(next);
  }

  // 0 for a player who has folded.
  size_t Strength(const Betting& end, size_t seat) const {
    if ((end.in >> seat & 1) == 0) return 0;
    const size_t rank = dealt_[seat] / poker_.suits;
    const bool pair = end.round > 0 && rank == dealt_.back() / poker_.suits;
    return 1 + rank + (pair ? kRanks.size() : 0);
  }

  void Showdown(const Betting& end) {
    std::array<size_t, Poker::kMostPlayers> strengths{};
    for (size_t seat = 0; seat < poker_.players; ++seat) strengths[seat] = Strength(end, seat);
    const size_t best = std::ranges::max(strengths);
    const auto winners = static_cast<double>(std::ranges::count(strengths, best));
    const double pot = std::accumulate(end.stakes.begin(), end.stakes.end(), 0);
    for (size_t seat = 0; seat < poker_.players; ++seat) {
      const double stake = end.stakes[seat];
      if (strengths[seat] != best) {
        payoffs_[seat] = -stake;
      } else if (winners > 1 && poker_.tie_refund) {
        payoffs_[seat] = (*poker_.tie_refund - 1) * stake;
      } else {
        payoffs_[seat] = pot / winners - stake;
      }
    }
    tree_.Pay(payoffs_);
  }

  const Poker& poker_;
  Tree tree_;
  std::vector<std::string> names_;  // By card; card / suits is its rank.
  std::vector<size_t> dealt_;       // The hands in seat order, then the board.
  std::string seen_;                // By everyone.
  std::string knows_;
  std::vector<double> payoffs_;
};

// The size of the tree below a point of the betting depends on how many are in, not on who.
class Counter {
 public:
  explicit Counter(const Poker& poker) : poker_(poker) {}

  Size Deal() {
    const int players = static_cast<int>(poker_.players);
    Size size = Play(0, players, players, 0);
    for (size_t dealt = poker_.players; dealt-- > 0;) size = Card(dealt, size);
    return size;
  }

 private:
  Size Card(size_t dealt, const Size& below) const {
    const auto deck = static_cast<double>(poker_.ranks * poker_.suits - dealt);
    return {poker_.players, 1 + deck * below.nodes, deck * below.terminals};
  }

  Size Play(int round, int in, int waiting, int bets) {
    const bool last_round = round + 1 == std::ssize(poker_.bets);
    if (in == 1 || (waiting == 0 && last_round)) return {poker_.players, 1, 1};
    if (waiting == 0) return Card(poker_.players, Play(round + 1, in, in, 0));
    const auto [entry, fresh] = known_.insert({{round, in, waiting, bets}, {poker_.players, 1, 0}});
    Size& size = entry->second;
    if (!fresh) return size;
    const auto add = [&](const Size& below) {
      size.nodes += below.nodes;
      size.terminals += below.terminals;
    };
    if (bets > 0) add(Play(round, in - 1, waiting - 1, bets));
    add(Play(round, in, waiting - 1, bets));
    if (bets < poker_.most_bets) add(Play(round, in, in - 1, bets + 1));
    return size;
  }

  const Poker& poker_;
  std::map<std::array<int, 4>, Size> known_;
};

}  // namespace

Game Poker::Build(const Settings& settings) const { return Table(*this, settings).Build(); }

Size Poker::Measure() const { return Counter(*this).Deal(); }

}  // namespace nearnash::games

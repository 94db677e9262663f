#include "engine/families/poker.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "engine/base/huge_pages.h"
#include "engine/base/threads.h"
#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::string_view kRanks = "A23456789TJQK";  // A deck takes the highest of these.
constexpr std::string_view kSuits = "hs";
constexpr std::array<std::string_view, 2> kOpening{"check", "bet"};
constexpr std::array<std::string_view, 3> kResponse{"fold", "call", "raise"};
// Paying fewer terminals takes less time than waking a thread.
constexpr double kLeastToPayApart = 20'000;

struct Betting {
  size_t round;
  uint32_t in;    // A bit for each seat that has not folded.
  size_t seat;    // The turn is that of the first player still in, from this seat on.
  int waiting;    // Players who must act before the round ends.
  int bets = 0;   // In this round.
  int level = 1;  // The stake to match.
  std::array<int, Poker::kMostPlayers> stakes{};
};

// A point of the betting, which goes the same way whatever is dealt.
struct Point {
  enum Kind : uint8_t { kTurn, kBoard, kShowdown };

  Kind kind;
  Betting betting;  // At a turn, `seat` is the mover's.
  std::span<const std::string_view> actions;
  std::array<std::string, 2> said;  // By round. Only a turn has it.
  size_t end = 0;                   // Of the points that follow a board card.
  double pot = 0;
};

// All the points, in preorder.
class BettingTree {
 public:
  explicit BettingTree(const Poker& poker) : poker_(poker) {}

  std::vector<Point> Points() && {
    Betting start{0, (1U << poker_.players) - 1, 0, static_cast<int>(poker_.players)};
    std::fill_n(start.stakes.begin(), poker_.players, 1);
    Play(start);
    return std::move(points_);
  }

 private:
  void Play(const Betting& now) {
    const int players_in = std::popcount(now.in);
    if (players_in > 1 && now.waiting > 0) return Turn(now);
    if (players_in == 1 || now.round + 1 == poker_.bets.size()) {
      const double pot = std::accumulate(now.stakes.begin(), now.stakes.end(), 0);
      return points_.push_back({.kind = Point::kShowdown, .betting = now, .pot = pot});
    }
    const size_t board = points_.size();
    points_.push_back({Point::kBoard, now});
    Play({now.round + 1, now.in, 0, players_in, 0, now.level, now.stakes});
    points_[board].end = points_.size();
  }

  void Turn(Betting next) {
    size_t seat = next.seat % poker_.players;
    while ((next.in >> seat & 1) == 0) seat = (seat + 1) % poker_.players;
    const bool facing_bet = next.bets > 0;
    const bool may_raise = next.bets < poker_.most_bets;
    std::span<const std::string_view> actions = kOpening;
    if (facing_bet) actions = std::span(kResponse).first(may_raise ? 3 : 2);
    next.seat = seat;
    points_.push_back({Point::kTurn, next, actions, said_});

    ++next.seat;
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
    next.stakes[seat] = next.level += poker_.bets[next.round];
    next.waiting = std::popcount(next.in) - 1;
    ++next.bets;
    Take(*action, next);
  }

  void Take(std::string_view action, const Betting& next) {
    const Append heard(said_[next.round], ' ', action);
    Play(next);
  }

  const Poker& poker_;
  std::vector<Point> points_;
  std::array<std::string, 2> said_;
};

// The hands in seat order, then the board. A card over the number of suits is its rank.
using Dealt = std::vector<size_t>;

// Goes through the betting once for each deal. It tells the writer of each card that is due, and of
// the runs of points between them.
template <class Writer>
class Dealer {
 public:
  Dealer(const Poker& poker, std::span<const Point> points, Writer& writer)
      : poker_(poker), points_(points), writer_(writer) {}

  void DealHands() {
    if (dealt_.size() < poker_.players) return DealCard([&] { DealHands(); });
    size_t first = 0;
    for (size_t at = 0; at < points_.size(); ++at) {
      if (points_[at].kind != Point::kBoard) continue;
      writer_.Play(dealt_, points_.subspan(first, at - first));
      first = points_[at].end;
      DealCard([&] { writer_.Play(dealt_, points_.subspan(at + 1, first - at - 1)); });
      at = first - 1;
    }
    writer_.Play(dealt_, points_.subspan(first));
  }

 private:
  template <class Then>
  void DealCard(const Then& then) {
    writer_.Deal(dealt_);
    for (size_t card = 0; card < poker_.ranks * poker_.suits; ++card) {
      if (std::ranges::count(dealt_, card) > 0) continue;
      dealt_.push_back(card);
      then();
      dealt_.pop_back();
    }
  }

  const Poker& poker_;
  std::span<const Point> points_;
  Writer& writer_;
  Dealt dealt_;
};

class NodeWriter {
 public:
  NodeWriter(const Poker& poker, std::span<const Point> points, Tree& tree)
      : points_(points), tree_(tree) {
    for (const char rank : kRanks.substr(kRanks.size() - poker.ranks)) {
      for (const char suit : kSuits.substr(0, poker.suits)) {
        names_.push_back(poker.suits == 1 ? std::string{rank} : std::string{rank, suit});
      }
    }
    const size_t boards = poker.bets.size() > 1 ? names_.size() : 1;
    infosets_.assign(boards * names_.size() * points_.size(), kUnseen);
  }

  void Deal(const Dealt& dealt) {
    label_ = dealt.empty() ? "deal" : "deal after";
    for (const size_t card : dealt) label_.append(" ").append(names_[card]);
    outcomes_.clear();
    for (size_t card = 0; card < names_.size(); ++card) {
      if (std::ranges::count(dealt, card) == 0) outcomes_.emplace_back(names_[card]);
    }
    tree_.Chance(label_, outcomes_);
  }

  void Play(const Dealt& dealt, std::span<const Point> run) {
    for (const Point& point : run)
      point.kind == Point::kTurn ? Turn(dealt, point) : tree_.PayLater();
  }

 private:
  static constexpr Index kUnseen = ~Index{0};

  void Turn(const Dealt& dealt, const Point& point) {
    const size_t seat = point.betting.seat;
    const bool has_board = point.betting.round > 0;
    const size_t board = has_board ? dealt.back() : 0;
    const size_t at = &point - points_.data();
    Index& infoset = infosets_[(board * names_.size() + dealt[seat]) * points_.size() + at];
    if (infoset != kUnseen) return tree_.DecideAgain(seat, infoset);
    label_.assign(names_[dealt[seat]]).append(point.said[0]);
    if (has_board) label_.append(" / ").append(names_[board]).append(point.said[1]);
    infoset = tree_.Decide(seat, label_, point.actions);
  }

  std::span<const Point> points_;
  Tree& tree_;
  std::vector<std::string> names_;  // By card.
  std::vector<Index> infosets_;     // [board][the mover's card][point]

  // Of the node at hand; members so that a node allocates nothing.
  std::string label_;
  std::vector<std::string_view> outcomes_;
};

class PayoffWriter {
 public:
  PayoffWriter(const Poker& poker, std::vector<double>& payoffs)
      : poker_(poker), payoffs_(payoffs) {}

  void Deal(const Dealt& /*dealt*/) {}

  void Play(const Dealt& dealt, std::span<const Point> run) {
    const Strengths strengths = HandStrengths(dealt);
    for (const Point& point : run) {
      if (point.kind == Point::kShowdown) Showdown(point, strengths);
    }
  }

 private:
  using Strengths = std::array<size_t, Poker::kMostPlayers>;  // By seat.

  // Each is above 0, which stands for a fold.
  Strengths HandStrengths(const Dealt& dealt) const {
    Strengths strengths{};
    for (size_t seat = 0; seat < poker_.players; ++seat) {
      const size_t rank = dealt[seat] / poker_.suits;
      const bool pair = dealt.size() > poker_.players && rank == dealt.back() / poker_.suits;
      strengths[seat] = 1 + rank + (pair ? kRanks.size() : 0);
    }
    return strengths;
  }

  void Showdown(const Point& end, const Strengths& strengths) {
    const auto shown = [&](size_t seat) { return (end.betting.in >> seat & 1) * strengths[seat]; };
    size_t best = 0;
    int winners = 0;
    for (size_t seat = 0; seat < poker_.players; ++seat) best = std::max(best, shown(seat));
    for (size_t seat = 0; seat < poker_.players; ++seat) winners += shown(seat) == best ? 1 : 0;
    for (size_t seat = 0; seat < poker_.players; ++seat) {
      const double stake = end.betting.stakes[seat];
      if (shown(seat) != best) {
        payoffs_.push_back(-stake);
      } else if (winners > 1 && poker_.tie_refund) {
        payoffs_.push_back((*poker_.tie_refund - 1) * stake);
      } else {
        payoffs_.push_back(end.pot / winners - stake);
      }
    }
  }

  const Poker& poker_;
  std::vector<double>& payoffs_;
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

Game Poker::Build(const Settings& settings) const {
  const std::vector<Point> points = BettingTree(*this).Points();
  const auto write = [&](auto writer) { Dealer(*this, points, writer).DealHands(); };
  Tree tree(settings, NumberedPlayers(players));
  tree.PayAll({});  // Gives back the room that it made for them.
  std::vector<double> payoffs;
  InParallel(2, settings.size.terminals >= kLeastToPayApart, [&](size_t task) {
    if (task == 0) return write(NodeWriter(*this, points, tree));
    std::vector<double> own;  // On the other thread's stack it would share a cache line.
    ReserveHuge(own, static_cast<size_t>(settings.size.terminals) * players);
    write(PayoffWriter(*this, own));
    payoffs = std::move(own);
  });
  tree.PayAll(std::move(payoffs));
  return std::move(tree).Finish();
}

Size Poker::Measure() const { return Counter(*this).Deal(); }

}  // namespace nearnash::games

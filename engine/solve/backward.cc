#include "engine/solve/backward.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <unordered_map>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/threads.h"
#include "engine/solve/pure.h"

namespace nearnash::solve {
namespace {

// With fewer in a level's distinct pieces, waking other threads costs more than it saves.
constexpr size_t kParallelNodes = 1000;
// A move takes less time than reading the clock.
constexpr size_t kMovesPerPoll = 4096;
// No piece is asked for a smaller share of its own stakes, however long the chain.
constexpr double kTightest = 1e-14;
// Payoffs that differ by less than this share of a piece's stakes count as equal.
constexpr double kResolution = 0x1p-40;
// Of a piece's tolerance. The rest covers what it may differ by from the piece that was solved.
constexpr double kOwnShare = 0.75;

// A piece's payoffs can lie close together and far from 0, where gains would lose their digits.
void Centre(Game& game) {
  const size_t n = game.players.size();
  for (size_t i = 0; i < n; ++i) {
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    for (size_t at = i; at < game.payoffs.size(); at += n) {
      lowest = std::min(lowest, game.payoffs[at]);
      highest = std::max(highest, game.payoffs[at]);
    }
    Player& player = game.players[i];
    player.offset = std::clamp(0.0, lowest, highest);
    player.lowest = lowest - player.offset;
    player.highest = highest - player.offset;
    for (size_t at = i; at < game.payoffs.size(); at += n) game.payoffs[at] -= player.offset;
  }
}

class Backward {
 public:
  Backward(const Game& game, std::span<const Subgame> subgames, const Task& task,
           const Profile& start, Monitor& monitor)
      : game_(game),
        subgames_(subgames),
        task_(task),
        start_(start),
        monitor_(monitor),
        pieces_(game, subgames),
        levels_(Levels(subgames)),
        values_(subgames.size() * game.players.size()),
        random_(task.seed) {
    for (const Player& player : game.players) profile_.emplace_back(player.sequences, 0)[0] = 1;
  }

  Profile Run() && {
    try {
      SolveLevels();
    } catch (const std::bad_alloc&) {
      monitor_.RanOutOfMemory();
    }
    return std::move(profile_);
  }

 private:
  void SolveLevels() {
    for (const Level& level : levels_) {
      monitor_.stage = "subgames";
      SolveGames(level.games);
      for (size_t at = 0; at < level.moves.size(); ++at) {
        if ((at + 1) % kMovesPerPoll == 0 && monitor_.Stopped()) break;
        SolveMove(level.moves[at]);
      }
      if (monitor_.Stopped()) break;
    }
  }

  // Pieces that are the same game, up to a shift of each player's payoffs.
  struct Kind {
    uint64_t key;
    std::vector<Index> members;
  };

  std::span<double> Values(Index k) {
    return std::span(values_).subspan(k * game_.players.size(), game_.players.size());
  }
  std::span<const double> Payoffs(Leaf leaf) const {
    const size_t n = game_.players.size();
    return std::span(leaf.subgame ? values_ : game_.payoffs).subspan(leaf.index * n, n);
  }

  void Extract(Index k, Piece& piece) { ExtractGame(game_, pieces_, k, values_, piece); }

  // Calls visit(payoffs) for each action of a piece that has a single node.
  template <class Visit>
  void ForEachOutcome(Index k, Visit&& visit) const {
    pieces_.Walk(
        k, [](Node) {}, [&](Leaf leaf) { visit(Payoffs(leaf)); });
  }

  // Only a piece with payoffs beyond the game's stakes can hold a penalty that matters.
  std::vector<PayoffSpan> Spans(const Game& piece) const {
    std::vector<PayoffSpan> spans;
    spans.reserve(piece.players.size());
    for (size_t i = 0; i < piece.players.size(); ++i) {
      const Player& player = piece.players[i];
      if (player.payoff_range() > 2 * task_.spans[i].width()) return PayoffSpans(piece);
      spans.push_back({player.lowest, player.highest});
    }
    return spans;
  }

  // A deviation gains at most the sum of the pieces' errors along a play, which crosses at most one
  // piece of each level. A piece with small stakes is also solved in proportion to them.
  double Tolerance(size_t i, double stakes) const {
    if (stakes == 0 || task_.spans[i].width() == 0) return 0;
    const auto sharers = static_cast<double>(task_.tolerances.shared ? game_.players.size() : 1);
    const double whole = task_.tolerances.gains[i] / sharers;
    const double share = std::max(whole / task_.spans[i].width(), kDefaultRelativeTarget);
    return std::min(whole / static_cast<double>(levels_.size() - 1), share * stakes);
  }

  // Payoffs are rounded, since a shift such as the prizes won so far moves their last bits. That
  // costs a member at most twice the quantum.
  uint64_t Key(const Game& piece) const {
    const size_t n = piece.players.size();
    uint64_t key = 0;
    for (const Node node : piece.nodes) {
      key = Mix(key, uint64_t{node.infoset} << 8 | node.mover);
      if (node.mover != Node::kTerminal) key += piece.mover(node).infosets[node.infoset].actions;
    }
    for (const double probability : piece.probabilities) key = MixReal(key, probability);
    const std::vector<PayoffSpan> spans = Spans(piece);
    for (size_t i = 0; i < n; ++i) {
      const double stakes = spans[i].width();
      if (stakes == 0) continue;
      const double widest =
          std::min(kResolution * stakes, Tolerance(i, stakes) * (1 - kOwnShare) / 2);
      const double quantum = std::ldexp(1, std::ilogb(std::max(widest, 0x1p-60 * stakes)));
      key = MixReal(Mix(key, i), quantum);
      for (size_t at = i; at < piece.payoffs.size(); at += n) {
        key = MixReal(key, std::rint((piece.payoffs[at] - spans[i].low) / quantum));
      }
    }
    return key;
  }

  void SolveGames(const std::vector<Index>& games) {
    std::vector<Kind> kinds;
    size_t nodes = 0;
    if (games.size() == 1) {
      kinds.push_back({games[0], games});
    } else {
      std::unordered_map<uint64_t, size_t> places;
      for (const Index k : games) {
        if (monitor_.Stopped()) return;
        Extract(k, scratch_);
        // An exploring search lets equal subgames end in different equilibria.
        uint64_t key = task_.explore ? k : Key(scratch_.game);
        for (const std::vector<double>& strategy : StartFor(scratch_)) {
          for (const double probability : strategy) key = MixReal(key, probability);
        }
        const auto [place, fresh] = places.try_emplace(key, kinds.size());
        if (fresh) {
          kinds.push_back({key, {}});
          nodes += scratch_.game.nodes.size();
        }
        kinds[place->second].members.push_back(k);
      }
    }
    if (kinds.size() < 2 || nodes < kParallelNodes) {
      for (const Kind& kind : kinds) SolveKind(kind, scratch_);
      return;
    }
    WithThreads(task_.threads, [&] {
      tbb::parallel_for(tbb::blocked_range<size_t>(0, kinds.size()), [&](const auto& range) {
        Piece piece;
        for (size_t at = range.begin(); at < range.end(); ++at) SolveKind(kinds[at], piece);
      });
    });
  }

  void SolveKind(const Kind& kind, Piece& piece) {
    Profile solution;
    for (const Index k : kind.members) {
      if (monitor_.Stopped()) return;
      Extract(k, piece);
      if (solution.empty())
        solution = Search(piece.game, TaskFor(kind, piece.game), StartFor(piece), monitor_);
      if (solution.empty()) return;
      for (Index i = 0; i < solution.size(); ++i) {
        pieces_.ForEachSequence(piece, i,
                                [&](Index local, Index s) { profile_[i][s] = solution[i][local]; });
      }
      if (k == 0) return;
      std::ranges::copy(ScoreProfile(piece.game, solution).values, Values(k).begin());
    }
  }

  Profile StartFor(const Piece& piece) const {
    Profile part(start_.size());
    for (Index i = 0; i < part.size(); ++i) pieces_.Restrict(piece, i, start_[i], part[i]);
    return part;
  }

  Task TaskFor(const Kind& kind, const Game& piece) const {
    Task task = task_;
    task.seed = Mix(task_.seed, kind.key);
    task.whole = kind.members[0] == 0;
    task.spans = Spans(piece);
    task.tolerances.shared = false;
    for (size_t i = 0; i < piece.players.size(); ++i) {
      const double stakes = task.spans[i].width();
      task.tolerances.gains[i] = std::max(kOwnShare * Tolerance(i, stakes), kTightest * stakes);
    }
    return task;
  }

  // Plain backward induction, which needs no game to be built.
  void SolveMove(Index k) {
    const Node node = game_.nodes[subgames_[k].root];
    const Infoset& infoset = game_.mover(node).infosets[node.infoset];
    const bool chance = node.mover == Node::kChance;
    if (!chance) {
      std::vector<double>& strategy = profile_[node.mover];
      Index s = infoset.first;
      ForEachOutcome(k, [&](auto payoffs) { strategy[s++] = payoffs[node.mover]; });
      PlayBest(infoset, strategy, strategy, task_.explore ? &random_ : nullptr);
    }
    const std::vector<double>& probabilities = chance ? game_.probabilities : profile_[node.mover];
    const std::span<double> values = Values(k);
    Index s = infoset.first;
    ForEachOutcome(k, [&](auto payoffs) {
      for (size_t i = 0; i < values.size(); ++i) values[i] += probabilities[s] * payoffs[i];
      ++s;
    });
  }

  const Game& game_;
  std::span<const Subgame> subgames_;
  const Task& task_;
  const Profile& start_;
  Monitor& monitor_;
  Pieces pieces_;
  std::vector<Level> levels_;
  std::vector<double> values_;  // [subgame][player], on the game's stored payoffs.
  Profile profile_;
  Random random_;
  Piece scratch_;
};

}  // namespace

std::vector<Level> Levels(std::span<const Subgame> subgames) {
  std::vector<Level> levels(1);
  std::vector<Index> highest_below(subgames.size());
  std::vector<Index> moves_below(subgames.size());
  for (auto k = static_cast<Index>(subgames.size()); k-- > 0;) {
    const Subgame& subgame = subgames[k];
    const Index moves =
        subgame.end - subgame.root - (subgame.end_terminal - subgame.first_terminal);
    const bool single = moves - moves_below[k] == 1;
    const Index level = highest_below[k] + (single ? 0 : 1);
    if (level == levels.size()) levels.emplace_back();
    (single ? levels[level].moves : levels[level].games).push_back(k);
    highest_below[subgame.parent] = std::max(highest_below[subgame.parent], level);
    moves_below[subgame.parent] += moves;
  }
  return levels;
}

void ExtractGame(const Game& game, Pieces& pieces, Index k, const std::vector<double>& values,
                 Piece& piece) {
  pieces.Extract(k, piece);
  pieces.Restrict(piece, Node::kChance, game.probabilities, piece.game.probabilities);
  piece.game.payoffs.clear();
  const size_t n = game.players.size();
  for (const Leaf leaf : piece.leaves) {
    const double* const own = &(leaf.subgame ? values : game.payoffs)[leaf.index * n];
    for (size_t i = 0; i < n; ++i) piece.game.payoffs.push_back(own[i]);
  }
  Centre(piece.game);
}

Profile SolveBackward(const Game& game, std::span<const Subgame> subgames, const Task& task,
                      const Profile& start, Monitor& monitor) {
  return Backward(game, subgames, task, start, monitor).Run();
}

}  // namespace nearnash::solve

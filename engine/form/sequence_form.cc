#include "engine/form/sequence_form.h"

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/base/huge_pages.h"
#include "engine/form/symmetry.h"
#include "engine/game/treeplex.h"

namespace nearnash {
namespace {

using Side = SequenceForm::Side;

Side FoldForcedMoves(const Player& player) {
  Side side{.class_of = std::vector<Index>(player.sequences, 0),
            .offset = player.offset,
            .lowest = player.lowest,
            .highest = player.highest,
            .span = {player.lowest, player.highest}};
  side.infosets.reserve(player.infosets.size());
  Index sequences = 1;
  for (const Infoset& infoset : player.infosets) {
    const Index parent = side.class_of[infoset.parent];
    if (infoset.actions == 1) {
      side.class_of[infoset.first] = parent;
      continue;
    }
    side.infosets.push_back({parent, sequences, infoset.actions});
    for (Index a = 0; a < infoset.actions; ++a) side.class_of[infoset.first + a] = sequences++;
  }
  side.copies.assign(side.infosets.size(), 1);
  side.counts.assign(sequences, 1);
  return side;
}

// A term is rounded once for each move behind its plans, once for each term of its row, and once
// for each infoset that is added beside it on the way up the tree.
void CountRoundings(SequenceForm& form) {
  double moves = 0;
  for (Side& side : form.sides) {
    std::vector<Index> terms(side.sequences(), 0);
    std::vector<std::pair<Index, Index>> below(side.sequences());  // Roundings, and moves.
    for (const Index s : side.last) ++terms[s];
    for (size_t i = side.infosets.size(); i-- > 0;) {
      const Infoset& infoset = side.infosets[i];
      auto& [roundings, depth] = below[infoset.parent];
      ++terms[infoset.parent];
      for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
        roundings = std::max(roundings, terms[s] + below[s].first + 1);
        depth = std::max(depth, below[s].second + 1);
      }
    }
    side.roundings = terms[0] + below[0].first;
    moves += below[0].second;
  }
  for (Side& side : form.sides) side.roundings += moves;
}

// Calls visit(the game's sequence, the form's) wherever the player has a choice.
template <class Visit>
void ForEachChoice(const Player& player, const Side& side, Visit&& visit) {
  for (const Infoset& infoset : player.infosets) {
    if (infoset.actions == 1) continue;
    for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s)
      visit(s, side.class_of[s]);
  }
}

}  // namespace

SequenceForm Compile(const Game& game, Symmetries symmetries) {
  const size_t n = game.players.size();
  SequenceForm form;
  form.sides.reserve(n);
  const size_t terminals = game.terminals();
  for (const Player& player : game.players) {
    form.sides.emplace_back(FoldForcedMoves(player)).last = HugeVector<Index>(terminals);
  }
  form.reach = HugeVector<double>(terminals);
  ForEachTerminal(game, [&](size_t z, double reach, std::span<const Index> last) {
    form.reach[z] = reach;
    for (size_t i = 0; i < n; ++i) form.sides[i].last[z] = form.sides[i].class_of[last[i]];
  });
  if (symmetries == Symmetries::kKeep || !MergeSymmetries(game, form)) {
    form.members = HugeVector<Index>(terminals, 1);
    for (size_t i = 0; i < n; ++i) {
      std::vector<double>& own = form.sides[i].payoffs = HugeVector<double>(terminals);
      for (size_t z = 0; z < terminals; ++z) own[z] = game.payoffs[z * n + i];
    }
  }
  CountRoundings(form);
  return form;
}

size_t Movers(const SequenceForm& form) {
  return std::ranges::count_if(form.sides, [](const Side& side) { return !side.infosets.empty(); });
}

uint64_t Shape(const SequenceForm& form) {
  uint64_t hash = form.players();
  for (const Side& side : form.sides) {
    hash = Mix(hash, side.infosets.size());
    for (const Infoset& infoset : side.infosets) {
      hash = MixReal(Mix(hash + infoset.actions, infoset.parent), side.counts[infoset.first]);
    }
    uint64_t terminals = 0;  // A sum, whose terms need not wait for each other.
    for (size_t z = 0; z < form.terminals(); ++z) {
      terminals += Mix(z, uint64_t{form.members[z]} << 32 | side.last[z]);
    }
    hash = Mix(hash, terminals);
  }
  return hash;
}

Profile Expand(const Game& game, const SequenceForm& form, const Profile& profile) {
  Profile expanded;
  expanded.reserve(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    std::vector<double>& strategy = expanded.emplace_back(game.players[i].sequences, 1);
    ForEachChoice(game.players[i], form.sides[i],
                  [&](Index s, Index c) { strategy[s] = profile[i][c]; });
  }
  return expanded;
}

Profile Restrict(const Game& game, const SequenceForm& form, const Profile& profile) {
  Profile restricted;
  for (size_t i = 0; i < form.players(); ++i) {
    std::vector<double>& strategy = restricted.emplace_back(form.sides[i].sequences(), 1);
    ForEachChoice(game.players[i], form.sides[i],
                  [&](Index s, Index c) { strategy[c] = profile[i][s]; });
  }
  return restricted;
}

std::vector<double> Gradient(const SequenceForm& form, size_t i, const RealizationPlans& plans) {
  const Side& own = form.sides[i];
  std::vector<double> gradient(own.sequences(), 0);
  ForEachProduct(form, i, plans, [&](size_t z, double product) {
    gradient[own.last[z]] += form.reach[z] * form.members[z] * own.payoffs[z] * product;
  });
  for (size_t s = 0; s < gradient.size(); ++s) gradient[s] /= own.counts[s];
  return gradient;
}

double Expectation(const Side& side, const std::vector<double>& plan,
                   const std::vector<double>& gradient) {
  long double value = 0;  // Certificates subtract this from a number that is nearly equal.
  for (size_t s = 0; s < plan.size(); ++s) value += side.counts[s] * plan[s] * gradient[s];
  return static_cast<double>(value);
}

double BestGain(const Side& side, const std::vector<double>& plan, std::vector<double> gradient) {
  return BestGain(side.infosets, gradient, plan, side.copies, side.counts);
}

Score ScorePlans(const SequenceForm& form, const RealizationPlans& plans) {
  Score score;
  score.values.reserve(form.players());
  score.gains.reserve(form.players());
  for (size_t i = 0; i < form.players(); ++i) {
    const Side& side = form.sides[i];
    std::vector<double> gradient = Gradient(form, i, plans);
    score.values.push_back(side.offset + Expectation(side, plans[i], gradient));
    score.gains.push_back(BestGain(side, plans[i], std::move(gradient)));
  }
  return score;
}

}  // namespace nearnash

// Scoring and inspection, against the explicit tree's verifier and against dealing every hand.
#include "engine/holdem/score.h"

#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "engine/game/treeplex.h"
#include "engine/game/verify.h"
#include "engine/holdem/inspect.h"
#include "kernels/targets.h"
#include "nearnash/error.h"
#include "tests/support/random_spot.h"

namespace nearnash::holdem {
namespace {

constexpr double kScoreRounding = 1e-11;  // Payoffs are below 100.

// By a best response on the explicit tree that keeps to the locks.
double GainWithinLocks(const Spot& spot, const Expansion& expansion, const Profile& profile,
                       size_t player) {
  const Game& game = expansion.game;
  Profile plans;
  for (size_t p = 0; p < spot.players(); ++p) {
    plans.push_back(RealizationPlan(game.players[p].infosets, profile[p]));
  }
  std::vector<double> values = Gradients(game, game.probabilities, game.payoffs, plans)[player];
  const double value = std::inner_product(values.begin(), values.end(), plans[player].begin(), 0.0);
  for (size_t i = expansion.infosets[player].size(); i-- > 0;) {
    const Infoset infoset = game.players[player].infosets[i];
    const auto& [place, hand] = expansion.infosets[player][i];
    const Lock* lock = spot.FindLock(place.node, place.dealt);
    const double* own = &values[infoset.first];
    values[infoset.parent] +=
        lock != nullptr && lock->held[hand] != 0
            ? std::inner_product(own, own + infoset.actions, &profile[player][infoset.first], 0.0)
            : *std::max_element(own, own + infoset.actions);
  }
  return values[0] - value;
}

void CheckAgainstVerifier(testing::SpotKind kind, uint64_t seed) {
  INFO(kind.players, " players, street ", kind.street, ", symmetric ", kind.symmetric, ", locked ",
       kind.locked, ", seed ", seed);
  const Spot spot = testing::RandomSpot(kind, seed);
  // Some of the locks tell apart suits that this answer merges.
  const AnswerFormat format{SymmetriesOfRanges(spot), seed % 4 < 2};
  if (kind.symmetric) REQUIRE(format.suits != kNoMerging);
  const Answer answer = testing::RandomAnswer(spot, format, seed);
  const Expansion expansion = Expand(spot);
  const Profile profile = testing::ExplicitProfile(spot, answer, expansion);
  const Verdict verdict = Verify(expansion.game, profile);
  for (const std::string& target : SimdTargets()) {
    UseSimdTarget(target);
    const Score score = ScoreAnswer(spot, answer);
    for (size_t p = 0; p < kind.players; ++p) {
      const double gain = verdict.players[p].gain.value;
      CHECK(std::abs(score.values[p] - verdict.players[p].value.value) < kScoreRounding);
      CHECK(std::abs(score.free_gains[p] - gain) < kScoreRounding);
      CHECK(std::abs(score.gains[p] - (kind.locked ? GainWithinLocks(spot, expansion, profile, p)
                                                   : gain)) < kScoreRounding);
    }
  }
  UseSimdTarget(SimdTargets()[0]);
}

TEST_CASE("a random answer scores as it does on the explicit tree") {
  for (const bool symmetric : {false, true}) {
    for (uint64_t seed = 0; seed < 12; ++seed) {
      CheckAgainstVerifier({2, kRiver, symmetric, seed >= 6}, seed);
      CheckAgainstVerifier({3, kRiver, symmetric, seed >= 6}, seed);
      if (seed < 6) CheckAgainstVerifier({2, kTurn, symmetric, seed >= 3}, seed);
      if (seed < 3) CheckAgainstVerifier({3, kTurn, symmetric, seed == 1}, seed);
    }
    CheckAgainstVerifier({2, kFlop, symmetric, !symmetric}, symmetric ? 1 : 2);
  }
}

TEST_CASE("suits are merged only where the ranges and the locks agree") {
  Spot spot =
      MakeSpot({.board = ParseCards("Kc8c3c"),
                .pot = 10,
                .stacks = {5, 5},
                .ranges = {MakeRange(ParseRange("AA"), 0), MakeRange(ParseRange("QJs"), 0)}});
  CHECK(RenamingsIn(Symmetries(spot)).size() == 6);
  const Answer answer(spot, AnswerFormat{Symmetries(spot)});
  spot.ranges[1] = MakeRange(ParseRange("QcJc,QdJd,QhJh,QsJs:0.5"), 0);
  CHECK(RenamingsIn(Symmetries(spot)).size() == 2);
  CHECK_THROWS_AS(Answer(spot, answer.format()), InputError);
  CHECK_THROWS_AS(Answer(spot, AnswerFormat{0b100}), InputError);

  // An odd seed locks the river on one card alone.
  const Spot locked = testing::RandomSpot({2, kTurn, true, true}, 3);
  CHECK(Symmetries(locked) != SymmetriesOfRanges(locked));
  CHECK(Symmetries(testing::RandomSpot({2, kTurn, true, true}, 4)) != kNoMerging);
}

TEST_CASE("an answer made from strategies plays them, and one that is not finite is refused") {
  const Spot spot = testing::RandomSpot({2, kTurn, true}, 1);
  const Answer merged = testing::RandomAnswer(spot, {Symmetries(spot), true}, 1);
  Answer copy(spot, [&](const Place& place) { return Strategy(spot, merged, place); });
  CHECK(ScoreAnswer(spot, copy).gains[0] ==
        doctest::Approx(ScoreAnswer(spot, merged).gains[0]).epsilon(1e-6));
  CHECK(!ScoreAnswer(spot, copy, [] { return true; }));
  *reinterpret_cast<float*>(copy.bytes().data()) = INFINITY;
  CHECK_THROWS_AS(ScoreAnswer(spot, copy), InputError);
}

TEST_CASE("a card may leave a player without hands") {
  for (const size_t players : {2, 3}) {
    Setup setup{.board = ParseCards("Kc8c3d2h"), .pot = 10};
    for (const char* range : {"AhAd", "QsJs,AhKh", "8d8h"}) {
      if (setup.players() == players) break;
      setup.streets[kRiver - kFlop].sizes[setup.players()].bets = {{Size::kAllIn}};
      setup.stacks.push_back(5);
      setup.ranges.push_back(MakeRange(ParseRange(range), 0));
    }
    const Spot spot = MakeSpot(setup);
    const Score score = ScoreAnswer(spot, Answer(spot, AnswerFormat{Symmetries(spot)}));
    const Game game = Expand(spot).game;
    for (size_t p = 0; p < players; ++p) {
      CHECK(std::abs(score.gains[p] - ScoreProfile(game, UniformProfile(game)).gains[p]) <
            kScoreRounding);
    }
  }
}

TEST_CASE("the bytes of a stored answer keep their meaning") {
  Setup setup{
      .board = ParseCards("Kc8c3c"),
      .pot = 10,
      .stacks = {20, 20},
      .ranges = {MakeRange(ParseRange("AA,QJs,76s"), 0), MakeRange(ParseRange("TT,QJ"), 0)}};
  for (Street& street : setup.streets) street.sizes.fill({.bets = {{Size::kPercent, 50}}});
  const Spot spot = MakeSpot(setup);
  // This is what the present layout gives. A change to it needs a new version of the answer's file.
  CHECK(ScoreAnswer(spot, testing::RandomAnswer(spot, {Symmetries(spot), true}, 1)).values[0] ==
        doctest::Approx(8.32909).epsilon(1e-6));
}

// Plays one deal of the hands out, card by card.
class DealtPlay {
 public:
  using ByPlayer = std::array<double, kMaxSeats>;
  using Deal = std::array<size_t, kMaxSeats>;

  DealtPlay(const Spot& spot, const Answer& answer) : spot_(spot), answer_(answer) {}

  double Reach(Place place, size_t player, size_t hand) {
    double reach = 1;
    while (place.node != 0) {
      const uint32_t child = std::exchange(place.node, spot_.tree.nodes[place.node].parent);
      const TreeNode& node = spot_.tree.nodes[place.node];
      if (node.kind == TreeNode::kDeal) place.dealt.pop_back();
      if (node.kind != TreeNode::kDecision || node.player != player) continue;
      reach *=
          Probability(place, std::ranges::find(node.children, child) - node.children.begin(), hand);
    }
    return reach;
  }

  // Returns the cards in use, or 0 if one is there twice.
  CardSet Cards(const Place& place, const Deal& deal) const {
    CardSet cards = SetOf(spot_.board) | SetOf(place.dealt);
    for (size_t p = 0; p < spot_.players(); ++p) {
      if ((cards & HandOf(deal, p)) != 0) return 0;
      cards |= HandOf(deal, p);
    }
    return cards;
  }

  double Outcome(const Place& place, const Deal& deal, size_t player, bool equity) {
    const TreeNode& node = spot_.tree.nodes[place.node];
    const bool ends = equity || node.is_terminal();
    double sum = 0;
    if (!ends && node.kind == TreeNode::kDecision) {
      for (size_t a = 0; a < node.children.size(); ++a) {
        sum += Probability(place, a, deal[node.player]) *
               Outcome({node.children[a], place.dealt}, deal, player, equity);
      }
      return sum;
    }
    if (spot_.board.size() + place.dealt.size() < kRiver) {
      const CardSet used = Cards(place, deal);
      for (Card card = 0; card < kCards; ++card) {
        Place next{ends ? place.node : node.children[0], place.dealt};
        next.dealt.push_back(card);
        if ((used & SetOf(card)) == 0) sum += Outcome(next, deal, player, equity);
      }
      return sum / (kCards - std::popcount(used));
    }
    std::vector<uint32_t> strengths;
    for (size_t p = 0; p < spot_.players(); ++p) {
      const CardSet cards = SetOf(spot_.board) | SetOf(place.dealt) | HandOf(deal, p);
      strengths.push_back((node.folded >> p & 1) != 0 ? 0 : 1 + Strength(cards));
    }
    if (!equity)
      return spot_.tree.payoff(node, Ranking(strengths), player) + spot_.tree.offsets[player];
    const uint32_t best = std::ranges::max(strengths);
    return strengths[player] == best
               ? 1.0 / static_cast<double>(std::ranges::count(strengths, best))
               : 0;
  }

 private:
  CardSet HandOf(const Deal& deal, size_t p) const { return spot_.ranges[p].hands[deal[p]].set(); }

  double Probability(const Place& place, size_t action, size_t hand) {
    std::vector<double>& strategy = strategies_[{place.node, place.dealt}];
    if (strategy.empty()) strategy = Strategy(spot_, answer_, place);
    return strategy[action * spot_.ranges[spot_.tree.nodes[place.node].player].size() + hand];
  }

  const Spot& spot_;
  const Answer& answer_;
  std::map<std::pair<uint32_t, std::vector<Card>>, std::vector<double>> strategies_;
};

void CheckReadings(const Spot& spot, DealtPlay& play, const Place& place,
                   const Inspection& inspection, size_t player) {
  const TreeNode& node = spot.tree.nodes[place.node];
  const HandReadings& readings = inspection.players[player];
  const size_t n = spot.players(), hands = spot.ranges[player].size();
  const size_t actions =
      node.kind == TreeNode::kDecision && node.player == player ? node.children.size() : 0;
  std::vector<double> met(hands), values(hands), equities(hands), by_action(actions * hands);
  for (size_t k = 0;; ++k) {
    DealtPlay::Deal deal{};
    size_t rest = k;
    for (size_t p = 0; p < n; ++p)
      deal[p] = std::exchange(rest, rest / spot.ranges[p].size()) % spot.ranges[p].size();
    if (rest > 0) break;
    if (play.Cards(place, deal) == 0) continue;
    double weight = 1;
    for (size_t p = 0; p < n; ++p) {
      if (p != player) weight *= spot.ranges[p].weights[deal[p]] * play.Reach(place, p, deal[p]);
    }
    const size_t h = deal[player];
    met[h] += weight;
    values[h] += weight * play.Outcome(place, deal, player, false);
    equities[h] += weight * play.Outcome(place, deal, player, true);
    for (size_t a = 0; a < actions; ++a) {
      by_action[a * hands + h] +=
          weight * play.Outcome({node.children[a], place.dealt}, deal, player, false);
    }
  }
  double scale = 0;
  for (size_t h = 0; h < hands; ++h) {
    REQUIRE(std::isnan(readings.value[h]) == (met[h] == 0));
    if (met[h] == 0) continue;
    const auto near = [&](double sum) { return doctest::Approx(sum / met[h]).epsilon(1e-7); };
    const double reach = play.Reach(place, player, h);
    CHECK(readings.reach[h] == doctest::Approx(reach).epsilon(1e-14));
    CHECK(readings.value[h] == near(values[h]));
    CHECK(readings.equity[h] == near(equities[h]));
    for (size_t a = 0; a < actions; ++a)
      CHECK(inspection.action_values[a * hands + h] == near(by_action[a * hands + h]));
    const double frequency = spot.ranges[player].weights[h] * reach * met[h];
    if (scale == 0 && frequency > 0) scale = readings.frequency[h] / frequency;
    CHECK(readings.frequency[h] == doctest::Approx(scale * frequency).epsilon(1e-9));
  }
}

TEST_CASE("an inspection agrees with dealing every hand") {
  const std::vector<testing::SpotKind> kinds = {
      {2, kTurn, true, true}, {2, kRiver, false, true}, {3, kTurn, true}, {3, kRiver}};
  for (size_t k = 0; k < kinds.size(); ++k) {
    const Spot spot = testing::RandomSpot(kinds[k], k);
    const Answer answer = testing::RandomAnswer(spot, {Symmetries(spot), true}, k);
    std::vector<Place> places;
    for (uint32_t id = 0; id < spot.tree.nodes.size(); id += 1 + spot.tree.nodes.size() / 12) {
      places.push_back({id});
      // The ace of spades is stored as that of hearts, or lower.
      if (spot.tree.nodes[id].street > spot.first_street()) places.back().dealt = {kCards - 1};
    }
    const std::vector<Inspection> inspections = Inspect(spot, answer, places);
    DealtPlay play(spot, answer);
    for (size_t i = 0; i < places.size(); ++i) {
      for (size_t p = 0; p < spot.players(); ++p) {
        INFO("kind ", k, ", node ", places[i].node, ", player ", p);
        CheckReadings(spot, play, places[i], inspections[i], p);
      }
    }
    // By itself, a place on the river is reached without walking the other boards.
    const std::vector<double> alone =
        Inspect(spot, answer, std::span(places).last(1))[0].players[0].reach;
    CHECK(alone == inspections.back().players[0].reach);
  }
}

}  // namespace
}  // namespace nearnash::holdem

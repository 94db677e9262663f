// Spots from their text: the rules of betting, the payoffs, locks, parameters and refusals.
#include "io/formats/spot_file.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <fstream>

#include "engine/base/text.h"
#include "engine/holdem/expand.h"
#include "engine/holdem/line.h"
#include "engine/holdem/payoffs.h"
#include "nearnash/profile.h"

namespace nearnash::holdem {
namespace {

constexpr std::string_view kRiverSpot = R"([holdem]
board = "Kd 9c 5h 5s 2d"
pot = 100
stacks = [1000, 1000]
chip = 1
ranges = ["AA,QQ:0.5",
          "KK,JJ"]
river = { bets = ["50%"], raises = ["100%"] }
)";
constexpr std::string_view kThreeWay = "ranges=[AA,QQ,JJ],";

Spot RiverSpot(std::string_view params, std::string_view text = kRiverSpot) {
  Instance instance = ParseSpotName(fmt::format("a.toml:{}", params));
  instance.text = std::make_shared<const std::string>(text);
  return ReadSpot(instance);
}

std::string Choices(const Spot& spot, std::string_view line) {
  std::vector<std::string> names;
  for (const uint32_t child : spot.tree.nodes[FollowLine(spot, line).node].children) {
    names.push_back(ActionName(spot.tree.nodes[child].action));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

void CheckPayoffs(const Spot& spot, std::string_view line, const std::vector<uint32_t>& strengths,
                  const std::vector<double>& expected) {
  const TreeNode& node = spot.tree.nodes[FollowLine(spot, line).node];
  REQUIRE(node.is_terminal());
  for (size_t i = 0; i < expected.size(); ++i) {
    CHECK(spot.tree.payoff(node, Ranking(strengths), i) + spot.tree.offsets[i] ==
          doctest::Approx(expected[i]).epsilon(1e-12));
  }
}

std::string SpotRefusal(std::string_view from, std::string_view to, std::string_view params = "") {
  std::string text(kRiverSpot);
  text.replace(from.empty() ? text.size() : text.find(from), from.size(), to);
  try {
    RiverSpot(params, text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("the sample spots have the reference's hands and lines") {
  std::ifstream table(NEARNASH_TEST_DATA "/holdem/expected.csv");
  std::string row;
  size_t rows = 0;
  for (std::getline(table, row); std::getline(table, row); ++rows) {
    const auto cells = Split(row, ',');
    const Spot spot = ReadSpot({fmt::format(NEARNASH_TEST_DATA "/holdem/{}", cells[0])});
    CHECK(fmt::format("{};{}", spot.ranges[0].size(), spot.ranges[1].size()) == cells[1]);
    CHECK(fmt::to_string(spot.tree.terminals) == cells[2]);
  }
  CHECK(rows == 6);
}

TEST_CASE("sizes are rounded, lifted, cut and merged") {
  const Spot spot =
      RiverSpot("river={bets=[0.1%,32.5%,33%,999.9%,allin],raises=[1%,2.5x,100%]},max_raises=2");
  CHECK(Choices(spot, "") == "check, bet 1, bet 33, bet 1000");
  CHECK(Choices(spot, "b33") == "fold, call, raise 66, raise 83, raise 199");
  CHECK(Choices(spot, "bet 33%, raise 2.5x") == "fold, call, raise 133, raise 208, raise 349");
  CHECK(Choices(spot, "b33 r83 r133") == "fold, call");
  CHECK(Choices(spot, "x allin") == "fold, call");
  CHECK(Choices(RiverSpot("stacks=[1000,120]"), "x b") == "fold, call, raise 120");
  CHECK(Choices(RiverSpot("chip=0.1,pot=0.7,stacks=0.4"), "") == "check, bet 0.4");
  CHECK(Choices(RiverSpot("river.bets=[[],[25%]]"), "") == "check");
  CHECK(Choices(RiverSpot("river.bets=[[],[25%]]"), "check") == "check, bet 25");
  CHECK(Choices(RiverSpot("add_allin=475%"), "") == "check, bet 50");
  CHECK(Choices(RiverSpot("add_allin=475%"), "b") == "fold, call, raise 250, raise 1000");
  CHECK(Choices(RiverSpot("force_allin=124%"), "b") == "fold, call, raise 250");
  CHECK(Choices(RiverSpot("force_allin=125%"), "b") == "fold, call, raise 1000");
}

TEST_CASE("the rake is taken after a fold too, but not from an uncalled bet") {
  const Spot spot = RiverSpot("rake={rate=5%,cap=12}");
  CheckPayoffs(spot, "b f", {0, 1}, {95, 0});
  CheckPayoffs(spot, "b r f", {1, 0}, {-50, 140});
  CheckPayoffs(spot, "b r c", {1, 1}, {44, 44});
}

TEST_CASE("three players have side pots, and a short all-in does not reopen the raising") {
  const Spot spot = RiverSpot(fmt::format("{}stacks=[1000,70,1000],rake=10%", kThreeWay));
  CHECK(Choices(spot, "b r70") == "fold, call, raise 360");
  CHECK(Choices(spot, "b r70 c") == "fold, call");
  CHECK(Choices(spot, "b r70 r360") == "fold, call, raise 1000");
  // The main pot is 310 and the side pot 580.
  CheckPayoffs(spot, "b r r c", {0, 2, 1}, {-360, 279 - 70, 522 - 360});
  CheckPayoffs(spot, "b r r c", {1, 1, 0}, {139.5 + 522 - 360, 139.5 - 70, -360});
  CheckPayoffs(spot, "b r r f", {2, 1, 0}, {-50, 261 - 70, -70});
  CheckPayoffs(spot, "x x b f f", {2, 1, 0}, {0, 0, 90});
}

TEST_CASE("prizes follow Malmuth and Harville") {
  const std::vector<double> stacks = {5000, 3000, 2000}, prizes = {50, 30, 20};
  const double second = 0.3 * 5 / 7 + 0.2 * 5 / 8;
  CHECK(IcmValues(stacks, stacks, prizes)[0] ==
        doctest::Approx(25 + 30 * second + 20 * (0.5 - second)).epsilon(1e-14));

  const Spot spot =
      RiverSpot(fmt::format("{}stacks=[1000,70,90],prizes=[50,30,20],river.bets=allin", kThreeWay));
  CheckPayoffs(spot, "b c c", {2, 1, 0}, {50, 20, 30});
  // With two left, ICM is linear in chips.
  const Spot heads_up = RiverSpot("prizes=[70,30]");
  CHECK(heads_up.tree.pots[0] == doctest::Approx(40 * 100 / 2100.0));
  CheckPayoffs(heads_up, "b c", {1, 0}, {30 + 40 * 1150 / 2100.0, 30 + 40 * 950 / 2100.0});
}

TEST_CASE("the explicit tree has the size that was foretold, and the right values") {
  const Spot spot = RiverSpot("board=Kd9c5h5s,ranges=[AcAd,'KcKh,QcQd:0.5'],turn={bets=allin}");
  const Expansion expansion = Expand(spot);
  CHECK(expansion.game.nodes.size() == MeasureSpot(spot).expanded_nodes);
  CHECK(expansion.infosets[1].size() == expansion.game.players[1].infosets.size());

  // Aces beat the kings' full house with one of two aces, and lose to queens with one of two
  // queens.
  const Game game =
      Expand(RiverSpot("board=Kd9c5h5s,ranges=[AcAd,'KcKh,QcQd:0.5'],turn={},river={}")).game;
  CHECK(ScoreProfile(game, UniformProfile(game)).values[0] ==
        doctest::Approx(100 * (2 * 2 / 44.0 + 42 / 44.0) / 3).epsilon(1e-13));

  const Spot three = RiverSpot("ranges=['AA,AKs:0.3','AK,KK','AKo:0.5,QQ,AA'],stacks=50");
  double total = 0;
  for (size_t a = 0; a < three.ranges[0].size(); ++a) {
    for (size_t b = 0; b < three.ranges[1].size(); ++b) {
      for (size_t c = 0; c < three.ranges[2].size(); ++c) {
        const auto& r = three.ranges;
        if (std::popcount(r[0].hands[a].set() | r[1].hands[b].set() | r[2].hands[c].set()) == 6) {
          total += r[0].weights[a] * r[1].weights[b] * r[2].weights[c];
        }
      }
    }
  }
  CHECK(DealWeight(three.ranges) == doctest::Approx(total).epsilon(1e-12));
}

TEST_CASE("a lock holds the hands that it names, or with a rest all of them") {
  const std::string text = fmt::format(R"({}
[[holdem.lock]]
line = "bet"
fold = "JJ:25%"
call = "JJ:0.75"
[[holdem.lock]]
line = ""
"bet 50" = "AA:0.4"
check = "rest")",
                                       kRiverSpot);
  const Spot spot = RiverSpot("", text);
  const Lock& partial = *spot.FindLock(FollowLine(spot, "b").node, {});
  CHECK(partial.held == std::vector<uint8_t>{1, 1, 1, 1, 1, 1, 0, 0, 0});
  CHECK(partial.probabilities[0] == 0.25);
  CHECK(partial.probabilities[9] == 0.75);
  const Lock& whole = *spot.FindLock(0, {});
  CHECK(whole.held == std::vector<uint8_t>(12, 1));
  CHECK(whole.probabilities[0] == 1);
  CHECK(whole.probabilities[11] == 0.6);
  CHECK(spot.FindLock(FollowLine(spot, "x").node, {}) == nullptr);
}

TEST_CASE("a name sweeps boards and values") {
  const auto instances = ParseSpotSweep("a.toml:stacks=500|[400,900],board=flops:3,rake=0");
  REQUIRE(instances.size() == 6);
  CHECK(instances[1].params.ends_with(";rake=0;stacks=[400,900]"));
  CHECK(ParseSpotSweep("a.toml:board=flops").size() == 1755);
  CHECK_THROWS_AS(ParseSpotName("a.toml:board=flops"), InputError);
  CHECK(RiverSpot("board=Ah,7d,2c,3c,10c").board == ParseCards("Ah7d2c3cTc"));
  CHECK(Fingerprint(RiverSpot("pot=100")) == Fingerprint(RiverSpot("")));
  CHECK(Fingerprint(RiverSpot("rake=1%")) != Fingerprint(RiverSpot("")));
}

TEST_CASE("what is wrong gets its line and cause") {
  const auto check = [](const std::string& message, std::string_view start) {
    CHECK(message.substr(0, start.size()) == start);
  };
  check(SpotRefusal("9c", "9x"), "a.toml:2: '9x' is not a card");
  check(SpotRefusal("9c", "Kd"), "a.toml:2: the card Kd is there twice");
  check(SpotRefusal("JJ", "T9s+"), "a.toml:7: 'T9s+' means different hands");
  check(SpotRefusal("\"KK,JJ\"", "'''\nKK\nJ\nTT'''"), "a.toml:9: 'J' is not an item");
  check(SpotRefusal("KK,JJ", "Kd9d"), "a.toml:7: player 2's range has no hand");
  check(SpotRefusal("50%", "50"), "a.toml:8: '50' is not a size");
  check(SpotRefusal("50%", "2x"), "a.toml:8: only a raise");
  check(SpotRefusal("raises", "raise"), "a.toml:8: unknown key 'raise' (did you mean 'raises'?)");
  check(SpotRefusal("100\n", "nan\n"), "a.toml:3: 'pot' needs a number");
  check(SpotRefusal("1000]", "1, 2]"), "a.toml:4: there are 3 stacks for 2 ranges");
  check(SpotRefusal(" 2d", ""), "a.toml:1: the spot needs its sizes on the turn");
  check(SpotRefusal("", "rake = { rate = 5 }"), "a.toml:9: 'rate' needs a share below 1");
  check(SpotRefusal("", "prizes = [30, 70]"), "a.toml:9: 'prizes' go from first place down");
  check(SpotRefusal("", "[[holdem.lock]]\nline = 'b 60'"),
        "a.toml:10: at the start, 'b 60' is not");
  check(SpotRefusal("", "[[holdem.lock]]\nline = ''\nx = 'AA:0.5'"), "a.toml:9: the probabilities");
  check(SpotRefusal("", "", "board=Ah7d"), "a.toml:board=Ah7d: a board has 3 to 5 cards");
  check(SpotRefusal("", "", "bord=Ah7d"), "a.toml:bord=Ah7d: unknown key 'bord'");
  check(SpotRefusal("", "", "ranges=[AcAd,AcAh]"), "a.toml:1: the ranges allow no deal");
  check(SpotRefusal("", "", "river.raises=1%,stacks=1e9"), "a.toml:1: the betting tree has a line");
}

}  // namespace
}  // namespace nearnash::holdem

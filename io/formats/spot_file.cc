#include "io/formats/spot_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "engine/holdem/line.h"
#include "io/formats/endgame_file.h"
#include "io/formats/spot_name.h"
#include "io/text/settings.h"
#include "io/text/source.h"
#include "io/text/table.h"

namespace nearnash {
namespace holdem {
namespace {

using settings::CheckKeys, settings::Real, settings::Refuse, settings::Required, settings::Text;
using TomlNodes = std::vector<const toml::node*>;

// Under this key, stored text carries the endgame file that it names.
constexpr std::string_view kAttached = "endgame_file";
// The solver keeps reach in single precision, and multiplies those of two opponents.
constexpr double kLeastTopWeight = 1e-9;
// Of a pot, a chip or a stack that cannot be empty.
constexpr double kLeastAmount = 1e-6;

// Calls `read`, and blames any InputError on the node's line.
template <class Read>
auto AtNode(const toml::node& node, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    Refuse(node.source(), error.what());
  }
}

// A lone value stands for a list of one.
TomlNodes ListAt(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  TomlNodes items;
  for (const toml::node& item : *node->as_array()) items.push_back(&item);
  return items;
}

const toml::table& TableAt(const toml::node& node, std::string_view key, std::string_view example) {
  if (!node.is_table()) Refuse(node.source(), fmt::format("'{}' needs a table: {}", key, example));
  return *node.as_table();
}

double AmountAt(const toml::node& node, std::string_view key, double least) {
  const double amount = Real(node, key);
  if (!(amount >= least && amount <= kMaxChips)) {
    Refuse(node.source(),
           fmt::format("'{}' needs a number from {:g} to {:g}", key, least, kMaxChips));
  }
  return amount;
}

std::vector<double> AmountsAt(const toml::node* node, std::string_view key, double least) {
  std::vector<double> amounts;
  for (const toml::node* item : ListAt(node)) amounts.push_back(AmountAt(*item, key, least));
  return amounts;
}

std::optional<double> PercentOfPot(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  const std::string text = node->value_or("");
  const std::optional<double> share = ParseShare(formats::Trimmed(text));
  if (!share || *share < 0 || text.find('%') == text.npos) {
    Refuse(node->source(), fmt::format("'{}' needs a share of the pot, such as \"150%\"", key));
  }
  return 100 * *share;
}

HandWeights RangeAt(const toml::node& node, std::string_view key, double unnamed = 0) {
  const std::string text = Text(node, key);
  try {
    return ParseRange(text, unnamed);
  } catch (const RangeError& error) {
    toml::source_region place = node.source();  // A long range may have many lines.
    const auto after = static_cast<toml::source_index>(
        std::ranges::count(std::string_view(text).substr(error.offset), '\n'));
    if (place.begin.line + after <= place.end.line) place.begin.line = place.end.line - after;
    Refuse(place, error.what());
  }
}

Rake ReadRake(const toml::node& node) {
  const toml::table& table = TableAt(node, "rake", "{ rate = 0.05, cap = 30 }");
  CheckKeys(table, {"rate", "cap"});
  const toml::node& given = Required(table, "rate");
  const std::optional<double> rate =
      given.is_string() ? ParseShare(formats::Trimmed(Text(given, "rate"))) : Real(given, "rate");
  if (!rate || !(*rate >= 0 && *rate < 1)) {
    Refuse(given.source(), "'rate' needs a share below 1, such as 0.05 or \"5%\"");
  }
  Rake rake{*rate};
  if (table.contains("cap")) rake.cap = AmountAt(table.at("cap"), "cap", 0);
  return rake;
}

// One list for everyone, or a list of lists with one for each player.
std::vector<Size> ReadSizes(const toml::table& street, std::string_view key, size_t player,
                            size_t players) {
  const toml::node* node = street.get(key);
  TomlNodes items = ListAt(node);
  if (std::ranges::any_of(items, [](const toml::node* item) { return item->is_array(); })) {
    if (items.size() != players) {
      Refuse(node->source(), fmt::format("'{}' by player needs {} lists", key, players));
    }
    items = ListAt(items[player]);
  }
  if (items.size() > kMaxSizes) {
    Refuse(node->source(), fmt::format("'{}' may have at most {} sizes", key, kMaxSizes));
  }
  std::vector<Size> sizes;
  for (const toml::node* item : items) {
    if (!item->is_string()) Refuse(item->source(), "a size is text with its unit, such as \"52%\"");
    sizes.push_back(AtNode(*item, [&] { return ParseSize(item->as_string()->get()); }));
    if (key == "bets" && sizes.back().kind == Size::kTimes) {
      Refuse(item->source(),
             "only a raise can be a multiple of the bet faced; a bet is like \"52%\"");
    }
  }
  return sizes;
}

std::optional<int> ReadMaxRaises(const toml::table& table, std::optional<int> otherwise = {}) {
  const toml::node* node = table.get("max_raises");
  if (node == nullptr) return otherwise;
  const double count = Real(*node, "max_raises");
  if (!(count >= 0 && count <= kMaxTreeDepth && count == std::floor(count))) {
    Refuse(node->source(),
           fmt::format("'max_raises' needs a whole number up to {}", kMaxTreeDepth));
  }
  return static_cast<int>(count);
}

void ReadBetting(const toml::table& holdem, Setup& setup) {
  for (int cards = kFlop; cards <= kRiver; ++cards) {
    const std::string_view name = kStreetNames[cards - kFlop];
    if (!holdem.contains(name)) {
      if (cards < setup.first_street()) continue;
      Refuse(holdem.source(),
             fmt::format("the spot needs its sizes on the {0}, as in {0} = {{ bets = [\"50%\"], "
                         "raises = [\"2.5x\"] }}, or {0} = {{}} for no betting",
                         name));
    }
    const toml::table& table = TableAt(holdem.at(name), name, R"({ bets = ["50%"] })");
    CheckKeys(table, {"bets", "raises", "max_raises"});
    Street& street = setup.streets[cards - kFlop];
    street.max_raises = ReadMaxRaises(table, ReadMaxRaises(holdem));
    for (size_t i = 0; i < setup.players(); ++i) {
      street.sizes[i] = {ReadSizes(table, "bets", i, setup.players()),
                         ReadSizes(table, "raises", i, setup.players())};
    }
  }
  if (holdem.contains("chip")) setup.chip = AmountAt(holdem.at("chip"), "chip", kLeastAmount);
  setup.add_allin = PercentOfPot(holdem, "add_allin");
  setup.force_allin = PercentOfPot(holdem, "force_allin");
}

void ReadTournament(const toml::table& holdem, Setup& setup) {
  setup.prizes = AmountsAt(holdem.get("prizes"), "prizes", 0);
  setup.other_stacks = AmountsAt(holdem.get("other_stacks"), "other_stacks", kLeastAmount);
  if (setup.prizes.empty()) {
    if (setup.other_stacks.empty()) return;
    Refuse(holdem.at("other_stacks").source(), "'other_stacks' matter only with 'prizes'");
  }
  const toml::source_region& place = holdem.at("prizes").source();
  if (!std::ranges::is_sorted(setup.prizes, std::greater())) {
    Refuse(place, "'prizes' go from first place down, and none may exceed the one before");
  }
  if (const size_t left = setup.players() + setup.other_stacks.size(); setup.prizes.size() > left) {
    Refuse(place, fmt::format("there are {} prizes for {} players; list everyone who is not in the "
                              "hand in 'other_stacks', and only the prizes still to be won",
                              setup.prizes.size(), left));
  }
}

std::string EndgamePath(const Instance& instance, const toml::node& name) {
  return std::filesystem::path(instance.game).parent_path() / Text(name, "endgame");
}

// The board, the pot and the ranges. Parameters may replace those of an endgame file.
void ReadCards(const Instance& instance, const toml::table& file, Setup& setup) {
  const toml::table& holdem = *file.at("holdem").as_table();
  std::vector<HandWeights> weights;
  const toml::node* endgame = holdem.get("endgame");
  if (endgame != nullptr) {
    const formats::Endgame given = formats::ReadEndgame(
        EndgamePath(instance, *endgame), file[kAttached]["text"].value_or(std::string_view()));
    setup.board = given.board;
    setup.pot = given.pot;
    weights.assign(given.weights.begin(), given.weights.end());
  }
  const auto own = [&](std::string_view key) {
    const toml::node* node = endgame != nullptr ? holdem.get(key) : &Required(holdem, key);
    if (endgame != nullptr && node != nullptr && node->source().path) {
      Refuse(node->source(), fmt::format("'{}' comes from the endgame file; leave one out", key));
    }
    return node;
  };
  if (const toml::node* board = own("board")) {
    const std::string text = Text(*board, "board");
    setup.board = AtNode(*board, [&] { return ParseCards(text); });
    if (setup.first_street() < kFlop || setup.first_street() > kRiver) {
      Refuse(board->source(), fmt::format("a board has 3 to 5 cards, not {}", setup.board.size()));
    }
  }
  if (const toml::node* pot = own("pot")) setup.pot = AmountAt(*pot, "pot", kLeastAmount);
  TomlNodes sources(weights.size(), endgame);
  if (const toml::node* ranges = own("ranges")) {
    sources = ListAt(ranges);
    if (sources.size() < 2 || sources.size() > kMaxSeats) {
      Refuse(ranges->source(), "'ranges' needs one range, in quotes, for each of 2 or 3 players");
    }
    weights.clear();
    for (const toml::node* range : sources) weights.push_back(RangeAt(*range, "ranges"));
  }
  for (size_t i = 0; i < weights.size(); ++i) {
    const Range& range = setup.ranges.emplace_back(MakeRange(weights[i], SetOf(setup.board)));
    if (range.size() == 0 || std::ranges::max(range.weights) < kLeastTopWeight) {
      Refuse(sources[i]->source(),
             fmt::format(
                 "player {}'s range has no hand{} on the board {}", i + 1,
                 range.size() == 0 ? "" : fmt::format(" of weight {:g} or more", kLeastTopWeight),
                 CardNames(setup.board)));
    }
  }
}

Setup ReadSetup(const Instance& instance, const toml::table& file) {
  const toml::table& holdem = *file.at("holdem").as_table();
  Setup setup;
  ReadCards(instance, file, setup);
  const toml::node& stacks = Required(holdem, "stacks");
  setup.stacks = AmountsAt(&stacks, "stacks", 0);
  if (!stacks.is_array()) setup.stacks.resize(setup.ranges.size(), double{setup.stacks[0]});
  if (setup.players() != setup.ranges.size()) {
    Refuse(stacks.source(),
           fmt::format("there are {} stacks for {} ranges", setup.players(), setup.ranges.size()));
  }
  if (holdem.contains("rake")) setup.rake = ReadRake(holdem.at("rake"));
  ReadBetting(holdem, setup);
  ReadTournament(holdem, setup);
  return setup;
}

// Every key but `line` is an action, with the range that takes it, or "rest".
Lock ReadLock(const toml::table& table, const Spot& spot) {
  const toml::node& line = Required(table, "line");
  const std::string words = Text(line, "line");
  Lock lock{AtNode(line, [&] { return FollowLine(spot, words); })};
  const TreeNode& node = spot.tree.nodes[lock.place.node];
  if (node.kind != TreeNode::kDecision)
    Refuse(line.source(), "nobody acts at the end of this line");
  if (spot.FindLock(lock.place.node, lock.place.dealt) != nullptr) {
    Refuse(line.source(), "an earlier lock covers this line too");
  }
  const Range& range = spot.ranges[node.player];
  const size_t hands = range.size(), actions = node.children.size();
  lock.held.resize(hands);
  lock.probabilities.resize(actions * hands);
  std::vector<bool> named(actions);
  std::optional<size_t> rest;
  for (const auto& entry : table) {
    if (entry.first == "line") continue;
    const toml::node& value = entry.second;
    const size_t a = AtNode(value, [&] { return FindAction(spot, lock.place.node, entry.first); });
    if (named[a]) Refuse(value.source(), "the lock names this action twice");
    named[a] = true;
    if (formats::LowerCase(formats::Trimmed(Text(value, entry.first))) == "rest") {
      if (rest) Refuse(value.source(), "only one action can take the rest");
      rest = a;
      continue;
    }
    const HandWeights weights = RangeAt(value, entry.first, /*unnamed=*/-1);
    for (size_t h = 0; h < hands; ++h) {
      const double weight = weights[range.hands[h].index()];
      lock.held[h] |= weight >= 0;
      lock.probabilities[a * hands + h] = std::max(weight, 0.0);
    }
  }
  if (table.size() == 1) Refuse(table.source(), "a lock needs an action, such as fold = \"22-77\"");
  for (size_t h = 0; h < hands; ++h) {
    if (!rest && lock.held[h] == 0) continue;
    lock.held[h] = 1;
    double sum = 0;
    for (size_t a = 0; a < actions; ++a) sum += lock.probabilities[a * hands + h];
    if (rest && sum < 1) lock.probabilities[*rest * hands + h] = 1 - std::exchange(sum, 1);
    if (std::abs(sum - 1) > kLockSumSlack) {
      Refuse(table.source(),
             fmt::format("the probabilities of {} sum to {:g}, not 1{}", HandName(range.hands[h]),
                         sum, sum < 1 ? "; an action set to \"rest\" takes what is left" : ""));
    }
    for (size_t a = 0; a < actions; ++a) lock.probabilities[a * hands + h] /= sum;
  }
  return lock;
}

void ReadGridKeys(const toml::table& holdem, SpotFile& read) {
  if (holdem.contains("weight"))
    read.grid.weight = AmountAt(holdem.at("weight"), "weight", kLeastAmount);
  read.grid.kept_street = read.spot.first_street();
  if (const toml::node* keep = holdem.get("keep")) {
    const auto name = std::ranges::find(kStreetNames, Text(*keep, "keep"));
    if (name == kStreetNames.end()) Refuse(keep->source(), "'keep' is flop, turn or river");
    read.grid.kept_street =
        std::max<int>(read.grid.kept_street, kFlop + (name - kStreetNames.begin()));
  }
  if (const toml::node* c1 = holdem.get("c1")) {
    if (!c1->is_boolean()) Refuse(c1->source(), "'c1' is true or false");
    read.grid.keep_c1 = c1->as_boolean()->get();
  }
}

// The file with the instance's parameters in it. It has the table [holdem].
toml::table ParseSpotText(const Instance& instance) {
  if (instance.text->size() > kMaxSpotBytes) {
    throw InputError(fmt::format("a spot may have at most {} bytes", kMaxSpotBytes));
  }
  const formats::Source source(instance.game, *instance.text);
  toml::table file = settings::ParseToml(source.text(), Printable(instance.game));
  toml::table* holdem = file["holdem"].as_table();
  if (holdem == nullptr) throw InputError("a spot's keys go below a line [holdem]");
  CheckKeys(file, {"holdem", kAttached});
  formats::ReplaceSpotValues(instance.params, *holdem);
  CheckKeys(*holdem, {"board", "pot", "stacks", "ranges", "endgame", "chip", "rake", "flop", "turn",
                      "river", "max_raises", "add_allin", "force_allin", "prizes", "other_stacks",
                      "lock", "weight", "keep", "c1"});
  return file;
}

// Blames the whole instance for an InputError that does not name its file.
template <class Read>
auto InSpot(const Instance& instance, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(Printable(instance.game) + ':')) throw;
    throw InputError(fmt::format("{}: {}", Printable(SpotName(instance)), error.what()));
  }
}

Instance WithEndgame(Instance instance) {
  const toml::table file = InSpot(instance, [&] { return ParseSpotText(instance); });
  const toml::node* endgame = file["holdem"]["endgame"].node();
  if (endgame == nullptr || file.contains(kAttached)) return instance;
  const std::string path = InSpot(instance, [&] { return EndgamePath(instance, *endgame); });
  const std::string bytes = AtNode(*endgame, [&] { return formats::ReadBytes(path); });
  formats::ReadEndgame(path, bytes);  // What is not an endgame file must not be stored.
  std::ostringstream text;
  text << formats::Source(instance.game, *instance.text).text() << "\n\n[" << kAttached << "]\n"
       << toml::table{{"text", formats::Source(path, bytes).text()}} << '\n';
  instance.text = std::make_shared<const std::string>(text.str());
  return instance;
}

SpotFile ReadWholeSpot(const Instance& instance) {
  return InSpot(instance, [&] {
    const toml::table file = ParseSpotText(instance);
    const toml::table& holdem = *file.at("holdem").as_table();
    Setup setup = ReadSetup(instance, file);
    SpotFile read{AtNode(holdem, [&] { return MakeSpot(std::move(setup)); })};
    const TomlNodes locks = ListAt(holdem.get("lock"));
    if (locks.size() > kMaxLocks) {
      Refuse(locks[kMaxLocks]->source(),
             fmt::format("a spot may have at most {} locks", kMaxLocks));
    }
    for (const toml::node* lock : locks) {
      read.spot.locks.push_back(ReadLock(TableAt(*lock, "lock", "[[holdem.lock]]"), read.spot));
    }
    ReadGridKeys(holdem, read);
    return read;
  });
}

}  // namespace
}  // namespace holdem

bool HoldsSpot(const std::string& game) {
  if (!IsSpotName(game)) return false;
  if (std::error_code ignored; !std::filesystem::is_regular_file(game, ignored)) {
    return formats::Extension(game) != ".toml";  // It has parameters.
  }
  const std::string bytes = formats::ReadBytes(game);
  return bytes.size() <= kMaxSpotBytes &&
         settings::ParseToml(formats::Source(game, bytes).text(), Printable(game))
             .contains("holdem");
}

Instance WithSpotText(Instance instance) {
  if (!instance.text) {
    instance.text = std::make_shared<const std::string>(formats::ReadBytes(instance.game));
  }
  return holdem::WithEndgame(std::move(instance));
}

SpotFile ReadSpotFile(const Instance& instance) {
  return holdem::ReadWholeSpot(WithSpotText(instance));
}

}  // namespace nearnash

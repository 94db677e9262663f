#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/parse.h"
#include "io/formats/profiles.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

struct Place {
  Index player;
  Index sequence;
};

uint64_t WholeNumber(std::string_view text, std::string_view column) {
  // Spreadsheets may write 3 as 3.0.
  std::string_view digits = text;
  const size_t point = text.find_first_of(".,");
  if (point != text.npos && text.find_first_not_of('0', point + 1) == text.npos) {
    digits = text.substr(0, point);
  }
  if (const auto number = ParseNumber<uint64_t>(digits)) return *number;
  throw InputError(fmt::format("expected a whole number as {}, found {}", column, Quoted(text)));
}

// No label that comes from a file holds a NUL.
std::string LabelKey(std::string_view player, std::string_view infoset, std::string_view action) {
  return Composed(Trimmed(player)) + '\0' + Composed(Trimmed(infoset)) + '\0' +
         Composed(Trimmed(action));
}

// Allows for what a spreadsheet does to a label, such as turning 01 into 1.
bool MayBeSame(std::string_view given, std::string_view own) {
  if (given.empty() || given == own || Composed(given) == Composed(own)) return true;
  if (given.starts_with('\'') && given.substr(1) == own) return true;
  const std::optional<double> number = ParseNumber<double>(own);
  return number && number == ParseNumber<double>(given);
}

}  // namespace

Rational ParseProbability(std::string_view text) {
  const bool percent = text.ends_with('%');
  std::string plain(Trimmed(text.substr(0, text.size() - percent)));
  std::ranges::replace(plain, ',', '.');
  const std::optional<Rational> number = Rational::Parse(plain);
  if (!number) {
    throw InputError(
        fmt::format("expected a finite number as a probability, found {}", Quoted(text)));
  }
  return percent ? *number / 100 : *number;
}

void CheckWeights(const Game& game, const ExactProfile& profile) {
  for (size_t i = 0; i < profile.size(); ++i) {
    const Player& player = game.players[i];
    std::vector<bool> possible(player.sequences, true);
    for (size_t at = 0; at < player.infosets.size(); ++at) {
      const Infoset& infoset = player.infosets[at];
      const auto fail = [&](std::string_view fault) {
        throw InputError(fmt::format("{} at player {} ({}), infoset {}", fault, i + 1, player.name,
                                     player.infoset_numbers[at]));
      };
      Rational total;
      for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
        if (profile[i][s] < 0) fail("a probability is negative");
        possible[s] = possible[infoset.parent] && profile[i][s] > 0;
        (total += profile[i][s]).CheckSize();
      }
      if (total == 0 && possible[infoset.parent]) fail("the probabilities are all zero");
    }
  }
}

StrategyRow::Field StrategyRow::FieldFor(std::string_view column) {
  constexpr std::array<std::pair<std::string_view, Field>, 12> kFields = {{
      {"player", &StrategyRow::player},
      {"infoset", &StrategyRow::infoset},
      {"action", &StrategyRow::action},
      {"player_number", &StrategyRow::player_number},
      {"infoset_number", &StrategyRow::infoset_number},
      {"action_number", &StrategyRow::action_number},
      {"infoset_order", &StrategyRow::infoset_order},
      {"probability", &StrategyRow::probability},
      {"count", &StrategyRow::count},
      {"counts", &StrategyRow::count},
      {"frequency", &StrategyRow::count},
      {"profile", &StrategyRow::profile},
  }};
  std::string name = LowerCase(Trimmed(column));
  std::ranges::replace(name, ' ', '_');
  for (const auto& [known, field] : kFields) {
    if (name == known) return field;
  }
  return nullptr;
}

// Builds each index when a row first needs it.
struct StrategyRows::Finder {
  Place ByNumbers(const StrategyRow& row) {
    const uint64_t seat = WholeNumber(*row.player_number, "player_number");
    const uint64_t action = WholeNumber(*row.action_number, "action_number");
    if (seat == 0 || seat > game.players.size()) {
      throw InputError(fmt::format("the game has no player {}", seat));
    }
    const Player& player = game.players[seat - 1];
    CheckLabel("player", row.player, &game, seat - 1, game.players.size(),
               [&](size_t i) -> std::string_view { return game.players[i].name; });

    const size_t at = FindInfoset(row, seat);
    CheckLabel("infoset", row.infoset, &player, at, player.infosets.size(),
               [&](size_t k) { return player.infoset_labels[k]; });

    const Infoset& infoset = player.infosets[at];
    if (action == 0 || action > infoset.actions) {
      throw InputError(fmt::format("player {} has no action {} at infoset {}", seat, action,
                                   player.infoset_numbers[at]));
    }
    CheckLabel("action", row.action, &infoset, action - 1, infoset.actions,
               [&](size_t a) { return player.action_labels[infoset.first + a]; });
    return {static_cast<Index>(seat - 1), static_cast<Index>(infoset.first + action - 1)};
  }

  // Unlabelled infosets can be told from renumbered ones only by their order.
  size_t FindInfoset(const StrategyRow& row, uint64_t seat) {
    const Player& player = game.players[seat - 1];
    std::optional<size_t> ordered;
    if (row.infoset_order) {
      ordered = WholeNumber(*row.infoset_order, "infoset_order") - 1;
      if (*ordered >= player.infosets.size()) {
        throw InputError(fmt::format("infoset_order is {}, but player {} has {} infosets",
                                     *ordered + 1, seat, player.infosets.size()));
      }
      if (!row.infoset_number) return *ordered;
    }
    const uint64_t number = WholeNumber(*row.infoset_number, "infoset_number");
    if (ordered && player.infoset_numbers[*ordered] == number) return *ordered;
    if (ordered) {
      throw InputError(fmt::format(
          "infoset_number is {}, but player {}'s infoset in that order has number {}; remove the "
          "column infoset_number if the game was renumbered, as Gambit does on saving, or "
          "infoset_order if its branches were moved",
          number, seat, player.infoset_numbers[*ordered]));
    }
    infosets.resize(game.players.size());
    auto& own = infosets[seat - 1];
    for (size_t at = own.size(); at < player.infosets.size(); ++at) {
      own.emplace(player.infoset_numbers[at], at);
    }
    const auto found = own.find(number);
    if (found == own.end()) {
      throw InputError(fmt::format("player {} has no infoset {}", seat, number));
    }
    return found->second;
  }

  // Refuses a label that belongs to another of the `count` items of `list` than item `own`.
  template <class LabelOf>
  void CheckLabel(std::string_view kind, const std::optional<std::string>& given, const void* list,
                  size_t own, size_t count, const LabelOf& label_of) {
    if (!given || MayBeSame(Trimmed(*given), Trimmed(label_of(own)))) return;
    std::unordered_set<std::string>& labels = labels_by_list[list];
    if (labels.empty()) {
      for (size_t k = 0; k < count; ++k) labels.insert(Composed(Trimmed(label_of(k))));
    }
    if (!labels.contains(Composed(Trimmed(*given)))) return;
    throw InputError(fmt::format(
        "the {0} with this row's numbers is {1} in the game, but this row calls it {2}, which is "
        "another {0} there; if the game was reordered, remove the column action_number to go by "
        "the labels",
        kind, Quoted(label_of(own)), Quoted(*given)));
  }

  Place ByLabels(std::string_view player, std::string_view infoset, std::string_view action) {
    if (labelled.empty()) IndexLabels();
    const auto found = labelled.find(LabelKey(player, infoset, action));
    if (found != labelled.end() && found->second.sequence != 0) return found->second;
    throw InputError(fmt::format(
        "the game has {} action {} of player {} at infoset {}; the columns player_number, "
        "infoset_number and action_number identify any action",
        found == labelled.end() ? "no" : "more than one", Quoted(action), Quoted(player),
        Quoted(infoset)));
  }

  void IndexLabels() {
    for (Index i = 0; i < game.players.size(); ++i) {
      const Player& player = game.players[i];
      for (size_t at = 0; at < player.infosets.size(); ++at) {
        const Infoset& infoset = player.infosets[at];
        for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
          const auto [entry, fresh] = labelled.try_emplace(
              LabelKey(player.name, player.infoset_labels[at], player.action_labels[s]),
              Place{i, s});
          if (!fresh) entry->second.sequence = 0;
        }
      }
    }
  }

  const Game& game;
  std::vector<std::unordered_map<uint64_t, size_t>> infosets;
  std::unordered_map<const void*, std::unordered_set<std::string>> labels_by_list;
  std::unordered_map<std::string, Place> labelled;  // Sequence 0 marks labels that repeat.
};

StrategyRows::StrategyRows(const Game& game, TableOf kind)
    : game_(game), kind_(kind), finder_(new Finder{game}) {}

StrategyRows::~StrategyRows() = default;

void StrategyRows::Add(const StrategyRow& row) {
  const bool numbered =
      row.player_number && (row.infoset_number || row.infoset_order) && row.action_number;
  if ((!row.probability && kind_ != TableOf::kCounts) ||
      !(numbered || (row.player && row.action))) {
    throw InputError(
        "a strategy table needs probability, and either player_number, "
        "infoset_number and action_number, or player, infoset and action");
  }
  const Place place = numbered
                          ? finder_->ByNumbers(row)
                          : finder_->ByLabels(*row.player, row.infoset.value_or(""), *row.action);
  if (profiles_.empty() || row.profile != name_) StartProfile();
  name_ = row.profile;
  if (kind_ != TableOf::kProfiles)
    return AddPartial(row, profiles_.back()[place.player][place.sequence]);
  if (given_[place.player][place.sequence]) throw InputError("an earlier row has the same action");
  given_[place.player][place.sequence] = true;
  profiles_.back()[place.player][place.sequence] = ParseProbability(*row.probability);
}

void StrategyRows::AddPartial(const StrategyRow& row, Rational& entry) const {
  const bool counts = kind_ == TableOf::kCounts;
  const std::string cell = counts && row.count ? *row.count : row.probability.value_or("1");
  const std::string_view text = Trimmed(cell);
  if (text.empty()) return;
  if (counts && text.size() > 4 && text[text.size() - 4] == ',' && text[0] != '0') {
    throw InputError(fmt::format("the comma in {} could mark thousands or decimals", Quoted(text)));
  }
  const Rational number = ParseProbability(text);
  if (number < 0) throw InputError(fmt::format("{} is negative", Quoted(text)));
  if (entry >= 0 && !counts) throw InputError("an earlier row has the same action");
  entry = std::max(entry, Rational(0)) + number;
}

std::vector<ExactProfile> StrategyRows::Finish() && {
  if (profiles_.empty()) StartProfile();
  CheckProfile();
  return std::move(profiles_);
}

void StrategyRows::StartProfile() {
  if (!profiles_.empty()) CheckProfile();
  profiles_.push_back(ExactUniformProfile(game_));
  if (kind_ != TableOf::kProfiles) {
    for (std::vector<Rational>& entries : profiles_.back()) std::ranges::fill(entries, -1);
  }
  given_.clear();
  for (const Player& player : game_.players) given_.emplace_back(player.sequences, false);
}

void StrategyRows::CheckProfile() const {
  if (kind_ != TableOf::kProfiles) return;
  for (size_t i = 0; i < given_.size(); ++i) {
    const Player& player = game_.players[i];
    for (size_t at = 0; at < player.infosets.size(); ++at) {
      const Infoset& infoset = player.infosets[at];
      for (Index a = 0; a < infoset.actions; ++a) {
        if (given_[i][infoset.first + a] || infoset.actions == 1) continue;
        throw InputError(fmt::format("no row has action {} ({}) of player {} ({}) at infoset {}",
                                     a + 1, Quoted(player.action_labels[infoset.first + a]), i + 1,
                                     player.name, player.infoset_numbers[at]));
      }
    }
  }
  CheckWeights(game_, profiles_.back());
}

}  // namespace nearnash::formats

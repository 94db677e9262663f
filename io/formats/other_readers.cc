#include "io/formats/other_readers.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "engine/base/parse.h"
#include "engine/game/exact.h"
#include "io/text/table.h"

namespace nearnash {
namespace {

std::string Plain(std::string_view label) {
  const std::string text = ValidUtf8(label);
  std::string plain;
  for (size_t at = 0; at < text.size();) {
    utf8proc_int32_t c = 0;
    at += utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                           std::ssize(text) - at, &c);
    if (c > '~') {
      plain += fmt::format("U+{:04X}", c);
    } else if (c > ' ') {
      plain += static_cast<char>(c);
    } else if (!plain.empty() && plain.back() != ' ') {
      plain += ' ';
    }
  }
  if (plain.ends_with(' ')) plain.pop_back();
  if (plain.ends_with('\\')) plain.replace(plain.size() - 1, 1, "U+005C");
  return plain;
}

struct Naming {
  std::string name;
  Labels infosets, actions;
};

Naming Fitted(const Player& player) {
  Naming naming{.name = Plain(player.name)};
  if (naming.name == "Chance") naming.name += " (player)";
  std::unordered_set<std::string> taken;
  for (size_t at = 0; at < player.infosets.size(); ++at) {
    std::string label = Plain(player.infoset_labels[at]);
    while (!label.empty() && !taken.insert(label).second) {
      label += fmt::format(" ({})", player.infoset_numbers[at]);
    }
    naming.infosets.Add(label);
  }
  for (Index s = 0; s < player.sequences; ++s) naming.actions.Add(Plain(player.action_labels[s]));
  return naming;
}

bool Same(const Labels& a, const Labels& b) {
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at] != b[at]) return false;
  }
  return true;
}

bool Fits(const Player& player) {
  const Naming naming = Fitted(player);
  return naming.name == player.name && Same(naming.infosets, player.infoset_labels) &&
         Same(naming.actions, player.action_labels);
}

void Fit(Player& player) {
  Naming naming = Fitted(player);
  player.name = std::move(naming.name);
  player.infoset_labels = std::move(naming.infosets);
  player.action_labels = std::move(naming.actions);
}

bool HasShortTerms(const Rational& number) {
  if (number.bits() < 32 || number.is_small_integer()) return true;
  const std::string text = number.ToString();
  const size_t slash = text.find('/');
  return slash == text.npos || (ParseNumber<int32_t>(text.substr(0, slash)) &&
                                ParseNumber<int32_t>(text.substr(slash + 1)));
}

bool HasQuote(std::string_view text) { return text.find('"') != text.npos; }

bool HasQuotes(const Player& player) {
  for (const Labels* labels : {&player.infoset_labels, &player.action_labels}) {
    for (size_t at = 0; at < labels->size(); ++at) {
      if (HasQuote((*labels)[at])) return true;
    }
  }
  return HasQuote(player.name);
}

std::string WithApostrophes(std::string_view text) {
  std::string changed(text);
  std::ranges::replace(changed, '"', '\'');
  return changed;
}

void RemoveQuotes(Player& player) {
  player.name = WithApostrophes(player.name);
  for (Labels* labels : {&player.infoset_labels, &player.action_labels}) {
    Labels changed;
    for (size_t at = 0; at < labels->size(); ++at) changed.Add(WithApostrophes((*labels)[at]));
    *labels = std::move(changed);
  }
}

// Replaces one list of the game's own numbers, if need be, by those that its doubles would get.
void Shorten(Game& game, std::vector<Rational> ExactNumbers::*list) {
  if (!game.exact || std::ranges::all_of(*game.exact.*list, HasShortTerms)) return;
  ExactNumbers numbers = *std::exchange(game.exact, nullptr);
  numbers.*list = *ExactNumbersOf(game).*list;
  game.exact = std::make_shared<const ExactNumbers>(std::move(numbers));
}

}  // namespace

bool GambitAcceptsLabels(const Game& game) {
  return Fits(game.chance) && std::ranges::all_of(game.players, Fits);
}

void FitLabelsToGambit(Game& game) {
  Fit(game.chance);
  std::ranges::for_each(game.players, Fit);
}

bool OpenSpielAccepts(const Game& game) {
  return !HasQuote(game.title + game.comment) && !HasQuotes(game.chance) &&
         std::ranges::none_of(game.players, HasQuotes) &&
         (!game.exact || (std::ranges::all_of(game.exact->probabilities, HasShortTerms) &&
                          std::ranges::all_of(game.exact->payoffs, HasShortTerms)));
}

void FitToOpenSpiel(Game& game) {
  game.title = WithApostrophes(game.title);
  game.comment = WithApostrophes(game.comment);
  RemoveQuotes(game.chance);
  std::ranges::for_each(game.players, RemoveQuotes);
  FitChanceToOpenSpiel(game);
  Shorten(game, &ExactNumbers::payoffs);
}

void FitChanceToOpenSpiel(Game& game) { Shorten(game, &ExactNumbers::probabilities); }

}  // namespace nearnash

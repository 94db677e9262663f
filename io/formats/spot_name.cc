#include "io/formats/spot_name.h"

#include <fmt/format.h>

#include <map>

#include "engine/base/parse.h"
#include "engine/base/text.h"
#include "engine/holdem/flops.h"
#include "io/formats/spot_file.h"
#include "io/text/source.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

constexpr std::string_view kSpotExtension = ".toml";
constexpr size_t kMaxSweep = 1'000'000;
constexpr int kMaxBrackets = 4;

// Splits at the separators that stand outside quotes and brackets.
std::vector<std::string_view> SplitOutside(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  size_t begin = 0;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : c == quote ? '\0' : quote;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxBrackets) throw InputError("a value has too many brackets");
    } else if (c == ']' || c == '}') {
      if (--depth < 0) break;
    } else if (depth == 0 && separators.find(c) != separators.npos) {
      parts.push_back(formats::Trimmed(text.substr(begin, i - begin)));
      begin = i + 1;
    }
  }
  if (depth != 0 || quote != 0) {
    throw InputError(fmt::format("{} has an unmatched bracket or quote", formats::Quoted(text)));
  }
  parts.push_back(formats::Trimmed(text.substr(begin)));
  return parts;
}

// In the order of their keys, so that a table comes before the values within it.
std::map<std::string, std::string> SpotParameters(std::string_view params) {
  std::map<std::string, std::string> values;
  std::string* last = nullptr;
  for (const std::string_view part : SplitOutside(params, ",;")) {
    if (part.empty()) continue;
    const size_t equals = part.find('=');
    if (equals == part.npos && last != nullptr) {  // As in board=Ah,7d,2c.
      *last += fmt::format(",{}", part);
      continue;
    }
    if (equals == part.npos || equals == 0) {
      throw InputError(fmt::format("{} is not of the form key=value", formats::Quoted(part)));
    }
    const auto [entry, is_new] = values.emplace(formats::Trimmed(part.substr(0, equals)),
                                                formats::Trimmed(part.substr(equals + 1)));
    if (!is_new) throw InputError(fmt::format("{} is given twice", formats::Quoted(entry->first)));
    last = &entry->second;
  }
  return values;
}

void SetSpotValue(toml::table& table, std::string_view key, std::string_view text);

// Like TOML, but text needs no quotes, since the shell takes them away.
template <class Use>
void WithSpotValue(std::string_view text, const Use& use) {
  const auto within = [&](char open, char close) {
    return text.size() > 1 && text.front() == open && text.back() == close;
  };
  const std::string_view inner = text.size() > 1 ? text.substr(1, text.size() - 2) : "";
  if (const auto number = ParseNumber<double>(text)) return use(toml::value(*number));
  if (text == "true" || text == "false") return use(toml::value(text == "true"));
  if (within('{', '}')) {
    toml::table table;
    for (const auto& [key, value] : SpotParameters(inner)) SetSpotValue(table, key, value);
    return use(table);
  }
  if (!within('[', ']')) {
    return use(toml::value(std::string(within('"', '"') || within('\'', '\'') ? inner : text)));
  }
  toml::array list;
  const std::function<void(const toml::node&)> add = [&](const toml::node& item) {
    list.push_back(item);
  };
  for (const std::string_view item : SplitOutside(inner, ",")) {
    if (!item.empty()) WithSpotValue(item, add);
  }
  use(list);
}

void SetSpotValue(toml::table& table, std::string_view key, std::string_view text) {
  const size_t dot = key.find('.');
  if (dot == key.npos) {
    return WithSpotValue(text,
                         [&](const toml::node& value) { table.insert_or_assign(key, value); });
  }
  const std::string_view outer = key.substr(0, dot), inner = key.substr(dot + 1);
  toml::table* within = table.emplace<toml::table>(outer).first->second.as_table();
  if (within == nullptr || inner.find('.') != inner.npos) {
    throw InputError(fmt::format("{} is not a key of a spot", formats::Quoted(key)));
  }
  SetSpotValue(*within, inner, text);
}

// The parameters that one choice of a value stands for: itself, or each of some flops.
void AddChoices(const std::string& key, std::string_view value, std::vector<std::string>& choices) {
  constexpr std::string_view kFlops = "flops";
  if (key != "board" || !value.starts_with(kFlops)) {
    return choices.push_back(fmt::format("{}={}", key, value));
  }
  std::optional<size_t> count;
  if (value == kFlops) count = holdem::kDistinctFlops;
  if (value.starts_with("flops:")) count = ParseNumber<size_t>(value.substr(kFlops.size() + 1));
  if (!count || *count == 0 || *count > holdem::kDistinctFlops) {
    throw InputError(fmt::format("write board=flops for all {0}, or board=flops:N for 1 to {0}",
                                 holdem::kDistinctFlops));
  }
  for (const holdem::Flop& flop : holdem::SampleFlops(*count)) {
    choices.push_back(
        fmt::format("board={};weight={}", holdem::CardNames(flop.cards), flop.weight));
  }
}

// Where the path ends, or npos if this names no spot.
size_t SpotPathSize(std::string_view game) {
  const std::string name = formats::LowerCase(game) + ':';
  const size_t extension = name.find(fmt::format("{}:", kSpotExtension));
  return extension == name.npos ? extension : extension + kSpotExtension.size();
}

}  // namespace

bool IsSpotName(std::string_view game) { return SpotPathSize(game) != game.npos; }

std::vector<Instance> ParseSpotSweep(std::string_view game) {
  const size_t end = SpotPathSize(game);
  std::vector<Instance> instances = {{.game = std::string(game.substr(0, end))}};
  for (const auto& [key, value] : SpotParameters(game.substr(std::min(end + 1, game.size())))) {
    std::vector<std::string> choices;
    for (const std::string_view choice : SplitOutside(value, "|")) {
      AddChoices(key, choice, choices);
      if (instances.size() * choices.size() > kMaxSweep) {
        throw InputError(fmt::format("too many combinations: the limit is {}", kMaxSweep));
      }
    }
    std::vector<Instance> crossed;
    for (const Instance& instance : instances) {
      for (const std::string& choice : choices) {
        crossed.push_back(instance);
        crossed.back().params += (instance.params.empty() ? "" : ";") + choice;
      }
    }
    instances = std::move(crossed);
  }
  return instances;
}

Instance ParseSpotName(std::string_view game) {
  std::vector<Instance> instances = ParseSpotSweep(game);
  if (instances.size() > 1) {
    throw InputError(fmt::format("{} names {} spots; only a grid, with run, takes more than one",
                                 formats::Quoted(game), instances.size()));
  }
  return std::move(instances[0]);
}

void formats::ReplaceSpotValues(std::string_view params, toml::table& holdem) {
  for (const auto& [key, value] : SpotParameters(params)) {
    const bool is_rate = key == "rake" && !value.starts_with('{');  // The file's cap stays.
    SetSpotValue(holdem, is_rate ? "rake.rate" : key, value);
  }
}

}  // namespace nearnash

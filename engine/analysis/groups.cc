#include "engine/analysis/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/parse.h"
#include "engine/base/text.h"
#include "engine/families/builtin.h"

namespace nearnash::reports {
namespace {

template <class Key>
std::vector<Group> GroupBy(Indices members, Key key) {
  std::vector<Group> groups;
  std::map<std::string, size_t> places;
  for (const size_t member : members) {
    const auto [place, added] = places.emplace(key(member), groups.size());
    if (added) groups.push_back({place->first, {}});
    groups[place->second].members.push_back(member);
  }
  return groups;
}

Settings WithoutSeed(const Instance& instance) {
  Settings settings = GivenSettings(instance);
  std::erase_if(settings, [](const Setting& setting) { return setting.key == "seed"; });
  return settings;
}

// Each as the game and the key of a parameter that is a fraction in some instance.
std::set<std::pair<std::string, std::string>> RealParameters(const Grid& grid, Indices instances) {
  std::set<std::pair<std::string, std::string>> real;
  for (const size_t i : instances) {
    for (const auto& [key, value] : GivenSettings(grid.instances[i])) {
      const auto number = ParseNumber<double>(value);
      if (number && *number != std::floor(*number)) real.emplace(grid.instances[i].game, key);
    }
  }
  return real;
}

}  // namespace

std::optional<uint64_t> SeedOf(const Instance& instance) {
  if (FindFamily(instance.game) == nullptr) return std::nullopt;
  for (const auto& [key, value] : GivenSettings(instance)) {
    if (key == "seed") return ParseNumber<uint64_t>(value);
  }
  return std::nullopt;
}

bool Matches(const Instance& instance, std::string game) {
  if (game == instance.game) return true;
  if (!game.starts_with(instance.game + ':')) return false;
  game.erase(0, instance.game.size() + 1);
  std::ranges::replace(game, ',', ';');
  const std::vector<std::string_view> held = Split(instance.params, ';');
  return std::ranges::all_of(Split(game, ';'), [&](std::string_view setting) {
    return std::ranges::find(held, setting) != held.end();
  });
}

std::vector<Group> BySetting(const Grid& grid, Indices instances) {
  return GroupBy(instances, [&](size_t i) {
    const Instance instance = grid.instances[i];
    return Spelling(instance.game, WithoutSeed(instance));
  });
}

std::vector<Group> ByGame(const Grid& grid, Indices instances) {
  std::vector<bool> alone(grid.instances.size());
  for (const Group& setting : BySetting(grid, instances)) {
    alone[setting.members[0]] = setting.members.size() == 1;
  }
  const auto real = RealParameters(grid, instances);
  const auto name = [&](size_t i) {
    const Instance instance = grid.instances[i];
    const std::string& game = instance.game;
    Settings settings = WithoutSeed(instance);
    const auto swept = [&](const Setting& setting) { return real.contains({game, setting.key}); };
    if (alone[i]) std::erase_if(settings, swept);
    return Spelling(game, settings);
  };
  // The mark keeps a sweep of beta apart from the seeds that draw it, which would spell the same.
  std::vector<Group> games =
      GroupBy(instances, [&](size_t i) { return name(i) + (alone[i] ? "" : "*"); });
  std::map<std::string, size_t> games_of_family;
  for (const Group& game : games) ++games_of_family[grid.instances[game.members[0]].game];
  std::set<std::string> taken;
  for (Group& game : games) {
    const Instance first = grid.instances[game.members[0]];
    game.name = games_of_family[first.game] == 1 ? first.game
                : game.members.size() == 1       ? Spelling(first.game, WithoutSeed(first))
                                                 : name(game.members[0]);
    while (!taken.insert(game.name).second) game.name += '\'';
  }
  return games;
}

GameTitle TitleOf(const Grid& grid, const Group& game, size_t used) {
  Variation variation;
  for (const size_t i : game.members) variation.Add(GivenSettings(grid.instances[i]));
  GameTitle title{ShortSpelling(grid.instances[game.members[0]].game, variation.shared())};
  title.shown = game.name == grid.instances[game.members[0]].game ? title.setting : game.name;
  const std::vector<std::string> varied = variation.Varied();
  if (varied == std::vector<std::string>{"seed"}) {
    title.pooled = fmt::format("{} seeds", game.members.size());
  } else if (game.members.size() > 1) {
    title.pooled = fmt::format("{} values of {}", game.members.size(), fmt::join(varied, " and "));
  }
  if (!title.pooled.empty() && used < game.members.size()) {
    title.pooled = fmt::format("{} of {}", used, title.pooled);
  }
  return title;
}

}  // namespace nearnash::reports

#include "engine/analysis/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/base/parse.h"
#include "engine/base/text.h"
#include "engine/families/builtin.h"

namespace nearnash::reports {
namespace {

constexpr std::string_view kSeedKey = "seed=";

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

std::string Spell(const std::string& game, const std::vector<std::string_view>& settings) {
  return fmt::format("{}{}{}", game, settings.empty() ? "" : ":", fmt::join(settings, ","));
}

}  // namespace

std::string Spelling(const Instance& instance) {
  return Spell(instance.game, Split(instance.params, ';'));
}

std::optional<uint64_t> SeedOf(const Instance& instance) {
  if (FindFamily(instance.game) == nullptr) return std::nullopt;
  for (const std::string_view setting : Split(instance.params, ';')) {
    if (setting.starts_with(kSeedKey))
      return ParseNumber<uint64_t>(setting.substr(kSeedKey.size()));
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

std::vector<Group> ByFamily(const Grid& grid, Indices instances) {
  return GroupBy(instances, [&](size_t i) {
    return FindFamily(grid.instances[i].game) != nullptr ? grid.instances[i].game : "files";
  });
}

std::vector<Group> BySetting(const Grid& grid, Indices instances) {
  return GroupBy(instances, [&](size_t i) {
    std::vector<std::string_view> settings = Split(grid.instances[i].params, ';');
    std::erase_if(settings, [](std::string_view text) { return text.starts_with(kSeedKey); });
    return Spell(grid.instances[i].game, settings);
  });
}

std::vector<Group> ByGame(const Grid& grid, Indices instances) {
  std::vector<Group> groups;
  for (Group& family : ByFamily(grid, instances)) {
    const std::vector<Group> own = BySetting(grid, family.members);
    if (own.size() > 1 && own.size() < family.members.size()) {
      groups.insert(groups.end(), own.begin(), own.end());
    } else {
      groups.push_back(std::move(family));
    }
  }
  return groups;
}

}  // namespace nearnash::reports

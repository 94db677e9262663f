#include "engine/families/builtin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "engine/base/limits.h"
#include "engine/families/definition.h"
#include "engine/families/settings.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

using games::Definition;
using games::Kind;
using Given = std::map<std::string, std::string>;

const std::vector<Definition>& Registry() {
  static const std::vector<Definition> registry{
#define NEARNASH_FAMILY(Function) games::Function(),
#include "engine/families/families.def"
#undef NEARNASH_FAMILY
  };
  return registry;
}

// An instance with every parameter settled.
struct Resolved {
  const Definition* definition;
  games::Settings settings;
  std::vector<NamedValue> drawn;
  std::string params;
};

void CheckNames(const Family& family, const Given& given) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : family.parameters) names.emplace_back(parameter.name);
  if (family.seeded) names.emplace_back("seed");
  for (const auto& [name, text] : given) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError(
          fmt::format("unknown parameter '{}'; choose from {}", name, fmt::join(names, ", ")));
    }
  }
}

void CheckSize(const games::Size& size) {
  const auto check = [](double count, size_t limit, std::string_view what) {
    if (count <= static_cast<double>(limit)) return;
    throw InputError(fmt::format("the game is too large: it has {:.3g} {}, and the limit is {}",
                                 count, what, limit));
  };
  const auto players = static_cast<double>(size.players);
  check(players, kMaxPlayers, "players");
  check(size.nodes, kMaxNodes, "nodes");
  check(size.terminals * players, kMaxPayoffs, "payoffs");
}

// Fills in the kDrawn parameters that were not given, and returns whether there were any.
bool Draw(Resolved& game, const Given& given) {
  NumpyRandom random(game.settings.seed);
  game.drawn = game.definition->draw(game.settings, random);
  for (const Parameter& parameter : game.definition->family.parameters) {
    if (parameter.kind == Kind::kDrawn && given.contains(parameter.name) &&
        std::ranges::count(game.drawn, parameter.name, &NamedValue::name) == 0) {
      throw InputError(fmt::format("a game of this size has no {}", parameter.name));
    }
  }
  bool any = false;
  for (auto& [name, value] : game.drawn) {
    any |= game.settings.values.emplace(name, value).second;
    value = game.settings.Real(name);
  }
  return any;
}

Resolved Settle(const Definition& definition, const Given& given,
                std::optional<uint64_t> listed_seed) {
  CheckNames(definition.family, given);
  Resolved game{&definition};
  std::vector<std::string> pairs;
  for (const Parameter& parameter : definition.family.parameters) {
    const auto found = given.find(parameter.name);
    if (found == given.end() && parameter.kind == Kind::kDrawn) continue;
    const std::string usual = parameter.derive_default == nullptr
                                  ? parameter.default_value
                                  : std::to_string(parameter.derive_default(game.settings));
    const auto& value = game.settings.values[parameter.name] =
        games::ParseValue(parameter, found == given.end() ? usual : found->second);
    const std::string text = games::FormatValue(value);
    if (parameter.implied && text == usual) continue;
    pairs.push_back(fmt::format("{}={}", parameter.name, text));
  }
  if (definition.size != nullptr) game.settings.size = definition.size(game.settings);
  CheckSize(game.settings.size);

  const auto own_seed = given.find("seed");
  if (own_seed != given.end() && listed_seed) {
    throw InputError("give either a seed of its own or a list of seeds, not both");
  }
  game.settings.seed =
      own_seed == given.end() ? listed_seed.value_or(0) : games::ParseSeed(own_seed->second);
  if (definition.draw != nullptr ? Draw(game, given) : definition.family.seeded) {
    pairs.push_back(fmt::format("seed={}", game.settings.seed));
  } else if (listed_seed) {
    throw InputError("nothing in this game is drawn at random, so it takes no seeds");
  }
  game.params = fmt::format("{}", fmt::join(pairs, ";"));
  game.settings.title = fmt::format("{}:{}", definition.family.name, fmt::join(pairs, ","));
  return game;
}

Resolved Resolve(const Instance& instance, std::optional<uint64_t> listed_seed = std::nullopt) {
  const Family* family = FindFamily(instance.game);
  if (family == nullptr) {
    throw InputError(
        fmt::format("unknown game '{}'; choose from {}", instance.game, FamilyNames()));
  }
  try {
    const Definition& definition = Registry()[family - Families().data()];
    return Settle(definition, games::SplitParams(instance.params), listed_seed);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}{}{}: {}", instance.game, instance.params.empty() ? "" : ":",
                                 instance.params, error.what()));
  }
}

Instance Canonical(std::string_view spec, std::optional<uint64_t> listed_seed) {
  const size_t colon = spec.find(':');
  Instance instance{.game = std::string(spec.substr(0, colon))};
  if (colon != std::string_view::npos) instance.params = spec.substr(colon + 1);
  instance.params = Resolve(instance, listed_seed).params;
  return instance;
}

}  // namespace

std::span<const Family> Families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all(Registry().size());
    std::ranges::transform(Registry(), all.begin(), &Definition::family);
    return all;
  }();
  return families;
}

const Family* FindFamily(std::string_view name) {
  const auto found = std::ranges::find(Families(), name, &Family::name);
  return found == Families().end() ? nullptr : &*found;
}

bool IsBuiltin(std::string_view spec) {
  return FindFamily(spec.substr(0, spec.find(':'))) != nullptr;
}

std::string FamilyNames() {
  std::string names;
  for (const Family& family : Families()) names.append(names.empty() ? "" : ", ") += family.name;
  return names;
}

Instance ParseBuiltin(std::string_view spec) { return Canonical(spec, std::nullopt); }

std::vector<Instance> ParseBuiltin(std::string_view spec, std::span<const uint64_t> seeds) {
  std::vector<Instance> instances;
  instances.reserve(seeds.size());
  for (const uint64_t seed : seeds) instances.push_back(Canonical(spec, seed));
  return instances;
}

std::vector<NamedValue> DrawnValues(const Instance& instance) { return Resolve(instance).drawn; }

std::vector<std::pair<std::string, std::string>> SettledValues(const Instance& instance) {
  const Resolved game = Resolve(instance);
  std::vector<std::pair<std::string, std::string>> values;
  for (const Parameter& parameter : game.definition->family.parameters) {
    const auto found = game.settings.values.find(parameter.name);
    if (found == game.settings.values.end()) continue;
    values.emplace_back(parameter.name, games::FormatValue(found->second));
  }
  return values;
}

Game BuildBuiltin(const Instance& instance) {
  const Resolved game = Resolve(instance);
  return game.definition->build(game.settings);
}

}  // namespace nearnash

#include "io/experiment/experiment_recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/families/builtin.h"
#include "io/experiment/presentation.h"
#include "io/text/settings.h"
#include "io/text/table.h"

namespace nearnash {
namespace {

using Strings = std::vector<std::string>;
using namespace settings;

// 1e6 is a float to TOML, but a count to people.
int64_t Count(const toml::node& node, std::string_view key) {
  const double number = Real(node, key);
  if (!(number >= 1 && number <= 0x1p53 && number == std::floor(number))) {
    Refuse(node.source(), fmt::format("'{}' needs a whole number from 1 to 2^53", key));
  }
  return static_cast<int64_t>(number);
}

// A lone value stands for a list of one.
std::vector<const toml::node*> Items(const toml::node& node, std::string_view key) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  if (items.empty()) Refuse(node.source(), fmt::format("'{}' is an empty list", key));
  return items;
}

// As it would be typed on the command line.
std::string Spelling(const toml::node& node, std::string_view key) {
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  if (const auto* integer = node.as_integer()) return fmt::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* text = node.as_string()) return text->get();
  Refuse(node.source(), fmt::format("'{}' needs a value or a list of values", key));
}

// The items joined by commas, once `parse` has accepted each.
template <class Parse>
std::optional<std::string> List(const toml::table& table, std::string_view key, Parse parse) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return std::nullopt;
  Strings items;
  for (const toml::node* item : Items(*node, key)) items.push_back(Spelling(*item, key));
  std::string list = fmt::to_string(fmt::join(items, ","));
  Blaming(Origin(node->source()), [&] { parse(list); });
  return list;
}

// A value, a list, or {from, to, count}.
Strings Sweep(const toml::node& node, std::string_view key) {
  Strings values;
  const toml::table* range = node.as_table();
  if (range == nullptr) {
    for (const toml::node* item : Items(node, key)) values.push_back(Spelling(*item, key));
    return values;
  }
  CheckKeys(*range, {"from", "to", "count"});
  if (range->size() != 3) Refuse(node.source(), "a range needs 'from', 'to' and 'count'");
  const double from = Real(range->at("from"), "from");
  const double to = Real(range->at("to"), "to");
  const int64_t count = Count(range->at("count"), "count");
  if (count < 2 || count > static_cast<int64_t>(kMaxInstances)) {
    Refuse(node.source(), fmt::format("a range holds 2 to {} values", kMaxInstances));
  }
  for (int64_t i = 0; i < count; ++i) {
    // Fifteen digits give 0.3 where the arithmetic gives 0.30000000000000004.
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    values.push_back(fmt::format("{:.15g}", std::lerp(from, to, share)));
  }
  return values;
}

// Every name followed by every suffix.
Strings Cross(const Strings& names, const Strings& suffixes, uint64_t limit, const toml::node& at) {
  if (names.size() * suffixes.size() > limit) {
    Refuse(at.source(), fmt::format("too many combinations: the limit is {}", limit));
  }
  Strings crossed;
  for (const std::string& name : names) {
    for (const std::string& suffix : suffixes) crossed.push_back(name + suffix);
  }
  return crossed;
}

std::vector<const toml::table*> Sections(const toml::table& file, std::string_view key) {
  std::vector<const toml::table*> sections;
  if (!file.contains(key)) return sections;
  for (const toml::node* item : Items(file.at(key), key)) {
    if (!item->is_table()) {
      Refuse(item->source(),
             fmt::format("'{0}' heads a [[{0}]] section; a plain list is '{0}s'", key));
    }
    sections.push_back(item->as_table());
  }
  return sections;
}

void AddGameSweep(const toml::table& section, const std::optional<std::string>& common_seeds,
                  std::vector<GameEntry>& games) {
  const toml::node& name = Required(section, "family");
  const Family* family = FindFamily(Text(name, "family"));
  if (family == nullptr) {
    Refuse(name.source(), fmt::format("unknown game family '{}'; the choices are {}",
                                      Text(name, "family"), FamilyNames()));
  }
  Keys known = {"family"};
  if (family->seeded) known.emplace_back("seeds");
  for (const Parameter& parameter : family->parameters) known.push_back(parameter.name);
  CheckKeys(section, known);

  Strings specs = {family->name};
  char separator = ':';
  for (const Parameter& parameter : family->parameters) {
    const toml::node* node = section.get(parameter.name);
    if (node == nullptr) continue;
    Strings settings = Sweep(*node, parameter.name);
    for (std::string& text : settings)
      text = fmt::format("{}{}={}", separator, parameter.name, text);
    specs = Cross(specs, settings, kMaxInstances - std::min(games.size(), kMaxInstances), *node);
    separator = ',';
  }
  const auto seeds = section.contains("seeds") ? List(section, "seeds", ParseSeeds) : common_seeds;
  for (std::string& spec : specs) {
    games.push_back({std::move(spec), seeds, Origin(section.source())});
  }
}

GameEntry ReadSpotSweep(const toml::table& section, const std::filesystem::path& folder) {
  GameEntry entry{.origin = Origin(section.source())};
  if (const toml::node* text = section.get("text")) {
    CheckKeys(section, {"name", "text", "sweep"});
    entry.game = Text(Required(section, "name"), "name") + ".toml";
    entry.text = std::make_shared<const std::string>(Text(*text, "text"));
  } else {
    CheckKeys(section, {"file", "text", "sweep"});
    entry.game = folder / Text(Required(section, "file"), "file");
  }
  const toml::node* sweep = section.get("sweep");
  if (sweep == nullptr) return entry;
  if (!sweep->is_table()) Refuse(sweep->source(), "'sweep' needs a table: { stacks = [500, 900] }");
  char separator = ':';
  for (const auto& [key, values] : *sweep->as_table()) {
    entry.game += fmt::format("{}{}={}", std::exchange(separator, ','), key.str(),
                              fmt::join(Sweep(values, key), "|"));
  }
  return entry;
}

void AddSolverGrid(const toml::table& section, const UserRules& rules, Strings& solvers) {
  Keys known = {"rule", "order"};
  for (const SolverParameter& parameter : SolverParameters()) known.push_back(parameter.key);
  Strings names = Sweep(Required(section, "rule"), "rule");
  const auto add_keys = [&](const Rule& rule) {
    const auto named = [&](const std::string& name) { return name.starts_with(rule.name); };
    if (std::ranges::none_of(names, named)) return;
    for (const SolverParameter& parameter : rule.parameters) {
      if (std::ranges::count(known, parameter.key) == 0) known.push_back(parameter.key);
    }
  };
  for (const auto& rule : rules) add_keys(*rule);
  for (const SolverFamily& family : SolverFamilies()) {
    if (family.rule) add_keys(*family.rule);
  }
  CheckKeys(section, known);

  for (const std::string_view key : std::span(known).subspan(1)) {
    const toml::node* node = section.get(key);
    if (node == nullptr) continue;
    Strings parts = Sweep(*node, key);
    for (std::string& part : parts) {
      if (part == "false") {
        part.clear();
      } else {
        part = fmt::format("_{}{}", key == "order" ? "" : key, part == "true" ? "" : part);
      }
    }
    names = Cross(names, parts, kMaxSolvers, *node);
  }
  if (solvers.size() + names.size() > kMaxSolvers) {
    Refuse(section.source(), fmt::format("too many solvers: the limit is {}", kMaxSolvers));
  }
  for (const std::string& name : names) {
    solvers.push_back(
        Blaming(Origin(section.source()), [&] { return ParseSolver(name, rules).name; }));
  }
}

std::vector<GameEntry> ReadGames(const toml::table& file, const std::filesystem::path& folder) {
  const auto seeds = List(file, "seeds", ParseSeeds);
  std::vector<GameEntry> games;
  if (const toml::node* list = file.get("games")) {
    for (const toml::node* item : Items(*list, "games")) {
      const std::string game = Text(*item, "games");
      if (game.empty()) Refuse(item->source(), "a game's name is empty");
      // A misspelt family is left as it is, so that the message offers the right names.
      std::error_code ignored;
      const bool beside = game.find_first_of("./") != std::string::npos ||
                          std::filesystem::exists(folder / game, ignored);
      games.push_back({!IsBuiltin(game) && beside ? (folder / game).string() : game, seeds,
                       Origin(item->source())});
    }
  }
  for (const toml::table* section : Sections(file, "game")) AddGameSweep(*section, seeds, games);
  for (const toml::table* section : Sections(file, "spot")) {
    games.push_back(ReadSpotSweep(*section, folder));
  }
  return games;
}

ExperimentOptions ReadRules(const toml::table& file, const std::filesystem::path& folder,
                            UserRules given) {
  UserRules rules;
  std::vector<std::filesystem::path> paths;
  if (const toml::node* list = file.get("rule_files")) {
    for (const toml::node* item : Items(*list, "rule_files")) {
      paths.push_back(folder / Text(*item, "rule_files"));
      Blaming(Origin(item->source()), [&] { AddRuleFile(rules, paths.back()); });
    }
  }
  if (const toml::node* texts = file.get("rules")) {
    if (!texts->is_table())
      Refuse(texts->source(),
             "'rules' heads a [rules] section of NAME = TEXT; files go in 'rule_files'");
    for (const auto& [name, text] : *texts->as_table()) {
      AddRule(rules, name.str(), Text(text, name.str()),
              fmt::format("{}: {}", Origin(text.source()), Printable(name.str())));
    }
  }
  for (const auto& rule : rules) {
    if (std::ranges::count(given, rule->name, &Rule::name) == 0) given.push_back(rule);
  }
  return {.rules = std::move(given), .rule_files = std::move(paths)};
}

ExperimentOptions ReadOptions(const toml::table& file, ExperimentOptions options) {
  const UserRules& rules = options.rules;
  const auto check_solvers = [&](const std::string& names) { ParseSolvers(names, rules); };
  Strings solvers;
  if (const auto list = List(file, "solvers", check_solvers)) solvers.push_back(*list);
  for (const toml::table* section : Sections(file, "solver"))
    AddSolverGrid(*section, rules, solvers);
  if (!solvers.empty()) options.solvers = fmt::to_string(fmt::join(solvers, ","));
  options.measures = List(file, "measures", Measures::Parse);
  options.spacing = List(file, "spacing", ParseSpacing);
  if (file.contains("layout")) options.layout = Text(file.at("layout"), "layout");
  // Checking after each key blames the line that makes the schedule impossible.
  const auto read = [&](std::string_view key, auto& value, auto parse) {
    if (const toml::node* node = file.get(key)) {
      value = parse(*node, key);
      Blaming(Origin(node->source()), [&] { ScheduleOf(options); });
    }
  };
  read("iterations", options.iterations, Count);
  read("checkpoints", options.checkpoints, Count);
  read("stop_at", options.stop_at, Real);
  return options;
}

}  // namespace

Recipe ParseRecipe(std::string_view text, const std::string& source,
                   const std::filesystem::path& folder, const UserRules& given) {
  const toml::table file = ParseToml(text, source);
  CheckKeys(file, {"name", "description", "games", "seeds", "solvers", "iterations", "checkpoints",
                   "spacing", "measures", "stop_at", "layout", "game", "spot", "solver",
                   "rule_files", "rules", "report"});
  const auto text_of = [&](std::string_view key) {
    return file.contains(key) ? Text(file.at(key), key) : "";
  };
  return {text_of("name"), text_of("description"), ReadGames(file, folder),
          ReadOptions(file, ReadRules(file, folder, given)), ReadPresentation(text, source).text};
}

}  // namespace nearnash

#include "engine/analysis/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/base/text.h"
#include "engine/families/builtin.h"

namespace nearnash::reports {
namespace {

void AddIfNew(Settings& settings, Setting setting) {
  if (std::ranges::count(settings, setting.key, &Setting::key) == 0) {
    settings.push_back(std::move(setting));
  }
}

// "alt_w2_unit" has the order alt, w = 2 and the flag unit.
void AddSolverParts(Settings& settings, std::string_view parts) {
  for (const std::string_view part : Split(parts, '_')) {
    const std::string key(part.substr(0, part.find_first_of("0123456789+-.")));
    if (part == "alt" || part == "sim") {
      AddIfNew(settings, {"order", key});
    } else {
      AddIfNew(settings, {key, key == part ? "true" : std::string(part.substr(key.size()))});
    }
  }
}

}  // namespace

Settings GivenSettings(const Instance& instance) {
  Settings settings;
  for (const std::string_view pair : Split(instance.params, ';')) {
    const std::string key(pair.substr(0, pair.find('=')));
    settings.push_back({key, std::string(pair.substr(std::min(key.size() + 1, pair.size())))});
  }
  return settings;
}

Settings AllSettings(const Instance& instance) {
  Settings settings = GivenSettings(instance);
  if (FindFamily(instance.game) == nullptr) return settings;
  for (const auto& [key, value] : SettledValues(instance)) AddIfNew(settings, {key, value});
  return settings;
}

Settings AllSettings(const Solver& solver) {
  Settings settings = {{"rule", solver.family}};
  AddSolverParts(settings, std::string_view(solver.name).substr(solver.family.size()));
  const auto family = std::ranges::find(SolverFamilies(), solver.family, &SolverFamily::name);
  if (family != SolverFamilies().end()) AddSolverParts(settings, family->defaults);
  return settings;
}

std::string Spelling(const std::string& game, const Settings& settings) {
  std::string text = game;
  for (char separator = ':'; const auto& [key, value] : settings) {
    text += fmt::format("{}{}={}", std::exchange(separator, ','), key, value);
  }
  return text;
}

std::string ShortSpelling(const std::string& game, Settings settings) {
  if (const Family* family = FindFamily(game)) {
    std::erase(settings, Setting{"seed", "0"});
    for (const Parameter& parameter : family->parameters) {
      std::erase(settings, Setting{parameter.name, parameter.default_value});
    }
  }
  return Spelling(game, settings);
}

void Variation::Add(const Settings& settings) {
  if (!std::exchange(started_, true)) shared_ = settings;
  std::erase_if(shared_,
                [&](const Setting& one) { return std::ranges::count(settings, one) == 0; });
  for (const Setting& setting : settings) {
    if (std::ranges::count(keys_, setting.key) == 0) keys_.push_back(setting.key);
  }
}

std::vector<std::string> Variation::Varied() const {
  std::vector<std::string> varied = keys_;
  for (const Setting& setting : shared_) std::erase(varied, setting.key);
  return varied;
}

}  // namespace nearnash::reports

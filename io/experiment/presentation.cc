#include "io/experiment/presentation.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "io/experiment/experiment.h"
#include "io/text/settings.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

const toml::table& TableAt(const toml::node& node, std::string_view heading) {
  if (!node.is_table()) settings::Refuse(node.source(), fmt::format("write it as [{}]", heading));
  return *node.as_table();
}

// Any text if there are no choices.
std::string ChoiceAt(const toml::table& table, std::string_view key,
                     const settings::Keys& choices) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  std::string text = settings::Text(*node, key);
  if (!choices.empty() && std::ranges::count(choices, text) == 0) {
    settings::Refuse(node->source(), fmt::format("unknown {} '{}'; the choices are {}", key, text,
                                                 fmt::join(choices, ", ")));
  }
  return text;
}

}  // namespace

std::pair<std::string, std::string> SplitSet(const std::string& set) {
  const size_t equals = set.rfind('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("'{}' is not a set of seeds; write NAME=0-63", Printable(set)));
  }
  return {set.substr(0, equals), set.substr(equals + 1)};
}

Presentation ReadPresentation(std::string_view text, const std::string& source) {
  const toml::table file = settings::ParseToml(text, source);
  if (!file.contains("report")) return {};
  const toml::table& table = TableAt(file.at("report"), "report");
  settings::CheckKeys(table, {"labels", "sets", "pool", "overview", "game"});
  settings::Keys pools;
  for (const Pool& pool : Pools()) pools.push_back(pool.name);
  Presentation presentation{ChoiceAt(table, "game", {}), ChoiceAt(table, "pool", pools),
                            ChoiceAt(table, "overview", {"exploitability", "certificates"})};
  if (const toml::node* sets = table.get("sets")) {
    if (!sets->is_array()) settings::Refuse(sets->source(), R"('sets' needs a list: ["a=0-63"])");
    for (const toml::node& set : *sets->as_array()) {
      presentation.sets.push_back(settings::Text(set, "sets"));
      Blaming(settings::Origin(set.source()),
              [&] { ParseSeeds(SplitSet(presentation.sets.back()).second); });
    }
  }
  if (const toml::node* labels = table.get("labels")) {
    for (const auto& [name, label] : TableAt(*labels, "report.labels")) {
      presentation.labels.push_back(fmt::format("{}={}", name.str(), settings::Text(label, name)));
    }
  }
  std::ostringstream alone;
  alone << toml::table{{"report", table}};
  presentation.text = alone.str();
  return presentation;
}

}  // namespace nearnash

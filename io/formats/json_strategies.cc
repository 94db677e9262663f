#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "io/formats/profiles.h"
#include "nearnash/error.h"

namespace nearnash::formats {
namespace {

using Json = nlohmann::json;

StrategyRow ToRow(const Json& object) {
  if (!object.is_object()) throw InputError("expected an object");
  StrategyRow row;
  for (const auto& item : object.items()) {
    const StrategyRow::Field field = StrategyRow::FieldFor(item.key());
    const Json& value = item.value();
    if (field == nullptr) continue;
    if (value.is_structured()) {
      throw InputError(fmt::format("expected text or a number as {}", item.key()));
    }
    row.*field = value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
  }
  return row;
}

}  // namespace

std::vector<ExactProfile> ReadJsonStrategies(const Source& source, const Game& game, TableOf kind) {
  std::string place;
  try {
    const Json document = Json::parse(source.text(), nullptr, true, /*ignore_comments=*/true);
    const Json& list = document.contains("rows") ? document["rows"] : document;
    if (!list.is_array()) throw InputError("expected a list of rows, or an object with \"rows\"");
    StrategyRows rows(game, kind);
    for (size_t r = 0; r < list.size(); ++r) {
      place = fmt::format("row {}: ", r + 1);
      rows.Add(ToRow(list[r]));
    }
    place.clear();
    return std::move(rows).Finish();
  } catch (const Json::exception& error) {
    // The library's message has the line, after a tag in brackets.
    const std::string_view message = error.what();
    source.Fail(0, message.substr(message.find(' ') + 1, 300));
  } catch (const InputError& error) {
    source.Fail(0, place + error.what());
  }
}

}  // namespace nearnash::formats

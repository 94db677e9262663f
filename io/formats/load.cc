#include "nearnash/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "engine/base/append.h"
#include "engine/families/builtin.h"
#include "engine/game/stakes.h"
#include "engine/holdem/expand.h"
#include "io/csv/payoff_table.h"
#include "io/formats/loaded_game.h"
#include "io/formats/reading.h"
#include "io/formats/spot_file.h"
#include "io/formats/tokens.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLayoutKey = "layout=";

bool IsTableName(std::string_view name) {
  const std::string extension = formats::Extension(name);
  return extension == ".csv" || extension == ".tsv";
}

bool IsGambitName(std::string_view name) {
  const std::string extension = formats::Extension(name);
  return extension == ".efg" || extension == ".nfg";
}

// Spreadsheets save tab-separated tables as .txt, and Python hands over a workbook's sheet as text.
bool MayBeTable(std::string_view name) {
  const std::string extension = formats::Extension(name);
  return IsTableName(name) || extension == ".txt" || extension == ".xlsx";
}

bool IsFolder(std::string_view path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<std::string> GameFilesIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    // Editors and file systems leave their own files under such names.
    if (name.starts_with('.') || name.starts_with("~$") || IsFolder(entry.path().string()))
      continue;
    if (IsTableName(name) || IsGambitName(name)) paths.push_back(entry.path().string());
  }
  if (error) throw InputError(fmt::format("{}: cannot be read: {}", folder, error.message()));
  if (paths.empty()) throw InputError(fmt::format("{}: holds no .efg, .nfg or .csv file", folder));
  std::ranges::sort(paths);
  return paths;
}

Instance FileInstance(std::string_view path, std::string_view layout) {
  formats::ParseLayout(layout);
  Instance instance{.game = std::string(path)};
  if (!layout.empty() && MayBeTable(path))
    instance.params = fmt::format("{}{}", kLayoutKey, layout);
  return instance;
}

// The parameters of a game that was built in memory only describe it.
formats::TableHints HintsOf(const Instance& instance) {
  if (instance.params.starts_with(kLayoutKey) && MayBeTable(instance.game)) {
    return formats::ParseLayout(std::string_view(instance.params).substr(kLayoutKey.size()));
  }
  if (instance.params.empty() || instance.text) return {};
  throw InputError(fmt::format("{}: the only parameter of a file is layout", instance.game));
}

formats::Reading ExpandSpot(const Instance& instance) {
  const holdem::Spot spot = ReadSpot(instance);
  return {.game = holdem::Expand(spot).game,
          .format = "holdem",
          .warning = spot.locks.empty() ? "" : "the explicit tree of a spot leaves out its locks"};
}

formats::Reading ReadFile(const Instance& instance, bool exact) {
  if (IsSpot(instance)) return ExpandSpot(instance);
  const std::string& name = instance.game;
  const formats::TableHints hints = HintsOf(instance);
  formats::Source source(name, WithText(instance).text);
  const auto read_table = [&] {
    auto [game, layout] = formats::ReadPayoffTable(std::move(source), hints, exact);
    return formats::Reading{std::move(game), "csv, " + layout};
  };
  if (IsTableName(name)) return read_table();
  const std::string_view tag = formats::ReadTokens(source, [&](formats::Tokens& tokens) {
    const std::string_view first = tokens.peek();
    if (first != "EFG" && first != "NFG" && !MayBeTable(name)) {
      tokens.Reject(IsGambitName(name) ? "EFG or NFG"
                                       : "EFG or NFG (a table's name must end in .csv)");
    }
    return first;
  });
  if (tag == "EFG") return formats::ReadEfg(source, exact);
  if (tag == "NFG") return formats::ReadNfg(std::move(source), exact);
  return read_table();
}

// The readers take a large shift out exactly, but judge it by the range, in which a penalty can
// hide it. Its digits are then fetched by a second reading, which a pipe does not allow. Returns
// the spans, unless the payoffs have moved.
std::vector<PayoffSpan> TakeOutHiddenShifts(const Instance& instance, Game& game) {
  std::vector<PayoffSpan> spans = PayoffSpans(game);
  if (!NeedsRecentring(spans)) return spans;
  const auto kept = game.exact;
  if (!kept && (instance.text || fs::is_regular_file(instance.game))) {
    game.exact = ReadFile(instance, true).game.exact;
  }
  Recentre(game, spans);
  game.exact = kept;
  return {};
}

}  // namespace

Instance ParseInstance(std::string_view game, std::string_view layout) {
  if (IsSpotName(game)) return ParseSpotName(game);
  if (IsBuiltin(game)) return ParseBuiltin(game);
  const size_t colon = game.rfind(fmt::format(":{}", kLayoutKey));
  if (colon != std::string_view::npos && MayBeTable(game.substr(0, colon))) {
    return FileInstance(game.substr(0, colon), game.substr(colon + 1 + kLayoutKey.size()));
  }
  std::error_code ignored;
  if (!MayBeTable(game) && !IsGambitName(game) && !fs::exists(game, ignored)) {
    throw InputError(
        fmt::format("unknown game '{}': there is no such file, and the built-in games are {}", game,
                    FamilyNames()));
  }
  return FileInstance(game, layout);
}

std::vector<Instance> ExpandInstances(std::span<const std::string> games,
                                      std::span<const uint64_t> seeds, std::string_view layout) {
  const auto takes_seeds = [](std::string_view game) {
    const Family* family = FindFamily(game.substr(0, game.find(':')));
    return family != nullptr && family->seeded;
  };
  if (!seeds.empty() && std::ranges::none_of(games, takes_seeds)) {
    throw InputError("seeds were given, but none of the games is a family that takes a seed");
  }
  std::vector<Instance> instances;
  for (const std::string& game : games) {
    if (!seeds.empty() && takes_seeds(game)) {
      MoveToEnd(instances, ParseBuiltin(game, seeds));
    } else if (IsSpotName(game)) {
      MoveToEnd(instances, ParseSpotSweep(game));
    } else if (!IsBuiltin(game) && IsFolder(game)) {
      for (const std::string& path : GameFilesIn(game))
        instances.push_back(FileInstance(path, layout));
    } else {
      instances.push_back(ParseInstance(game, layout));
    }
  }
  return instances;
}

bool IsFile(const Instance& instance) {
  return instance.text != nullptr || FindFamily(instance.game) == nullptr;
}

Instance WithText(Instance instance) {
  if (IsSpot(instance)) return WithSpotText(std::move(instance));
  if (IsFile(instance) && !instance.text) {
    instance.text = std::make_shared<const std::string>(formats::ReadBytes(instance.game));
  }
  return instance;
}

Game LoadGame(const Instance& instance, const LoadOptions& options) {
  return LoadWithSpans(instance, options).game;
}

std::vector<double> LoadedGame::KnownStakes() const {
  std::vector<double> stakes(spans.size());
  std::ranges::transform(spans, stakes.begin(), &PayoffSpan::width);
  return stakes;
}

std::vector<double> LoadedGame::Stakes() const {
  return spans.empty() ? nearnash::Stakes(game) : KnownStakes();
}

LoadedGame LoadWithSpans(const Instance& instance, const LoadOptions& options) {
  formats::Reading reading = IsFile(instance)
                                 ? ReadFile(instance, options.exact)
                                 : formats::Reading{BuildBuiltin(instance), "built in"};
  std::vector<PayoffSpan> spans;
  if (IsFile(instance)) spans = TakeOutHiddenShifts(instance, reading.game);
  if (options.warn && !reading.warning.empty()) options.warn(reading.warning);
  if (options.describe) options.describe(reading.format);
  return {std::move(reading.game), std::move(spans)};
}

}  // namespace nearnash

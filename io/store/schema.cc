#include "io/store/schema.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <system_error>

#include "engine/base/limits.h"
#include "io/store/raw_file.h"

namespace nearnash::store {
namespace {

namespace fs = std::filesystem;
using h5::Type;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr const char* kVersionAttribute = "nearnash_format";
constexpr uint64_t kFillBytes = 256 << 10;
// Syncing as the file is filled leaves little to wait for when a signal comes.
constexpr uint64_t kSyncBytes = 64 << 20;

template <class T, class Range, class Get>
std::vector<T> Collect(const Range& range, Get get) {
  std::vector<T> values;
  values.reserve(range.size());
  for (const auto& item : range) values.push_back(std::invoke(get, item));
  return values;
}

// xarray takes these for the names of the dimensions and for further coordinates.
void Label(h5::File& file, const std::string& name, const std::vector<std::string>& axes,
           const std::string& description) {
  file.AttachAxes(name, axes);
  file.SetAttribute(name, "long_name", description);
  if (axes.size() > 1) file.SetAttribute<std::string>(name, "coordinates", "game params");
}

std::vector<std::string> AxesOf(const Dataset& dataset) {
  if (dataset.name.starts_with("profiles/")) return {};
  std::vector<std::string> axes = {"instance", "solver"};
  if (dataset.name == kVerifiedValue || dataset.name == kVerifiedGain) {
    axes.emplace_back("player");
  } else {
    axes.insert(axes.end(), {"iteration", "player"});
    axes.resize(dataset.shape.size());
  }
  return axes;
}

void WriteAttributes(h5::File& file, const Header& header) {
  file.SetAttribute("/", kVersionAttribute, kFormatVersion);
  if (!header.experiment.empty()) file.SetAttribute("/", "experiment", header.experiment);
  file.SetAttribute("/", "build", header.build);
  file.SetAttribute("/", "arithmetic", header.arithmetic);
  file.SetAttribute("/", "measures", header.grid.measures.ToString());
  if (header.grid.stop_at) file.SetAttribute("/", "stop_at", *header.grid.stop_at);
  file.SetAttribute<int64_t>("/", "shard", header.shard);
  file.SetAttribute<int64_t>("/", "shards", header.shards);
  file.SetAttribute("/", "grid_id", header.grid_id);
  file.SetAttribute<int64_t>("/", "grid_instances", header.grid_instances);
}

template <class T>
void AddAxis(h5::File& file, const std::string& name, const std::vector<T>& labels,
             const std::string& description) {
  file.Add(name, labels);
  file.MakeAxis(name);
  Label(file, name, {}, description);
}

void WriteAxes(h5::File& file, const Header& header) {
  const Grid& grid = header.grid;
  std::vector<int64_t> players(header.players);
  std::iota(players.begin(), players.end(), 1);
  AddAxis(file, "instance", header.places, "index in the whole grid");
  AddAxis(file, "solver", Collect<std::string>(grid.solvers, &Solver::name), "solver");
  AddAxis(file, "iteration", Collect<int64_t>(grid.checkpoints, std::identity()), "iteration");
  AddAxis(file, "player", players, "player");
}

void WriteInstances(h5::File& file, const Header& header, const Schema& schema) {
  file.Add("game", Collect<std::string>(header.grid.instances, &Instance::game));
  Label(file, "game", {"instance"}, "a built-in family or a file's path");
  file.Add("params", Collect<std::string>(header.grid.instances, &Instance::params));
  Label(file, "params", {"instance"}, "the game's parameters");
  file.Add("assigned", header.assigned, {header.instances(), header.solvers()});
  Label(file, "assigned", {"instance", "solver"}, "1 if the pair belongs to this shard");

  std::vector<double> ranges(header.instances() * header.players, kNan);
  for (size_t i = 0; i < header.instances(); ++i) {
    std::ranges::copy(header.facts[i].payoff_ranges, &ranges[i * header.players]);
  }
  file.Add("payoff_range", ranges, {header.instances(), header.players});
  Label(file, "payoff_range", {"instance", "player"}, "highest payoff minus lowest");

  file.Add("games/fingerprint", Collect<uint64_t>(header.facts, &InstanceFacts::fingerprint));
  file.Add("games/terminals", Collect<uint64_t>(header.facts, &InstanceFacts::terminals));
  file.Add("profiles/size", Collect<int64_t>(header.facts, &InstanceFacts::packed_size));
  file.Add("profiles/start", Collect<int64_t>(schema.profile_starts(), std::identity()));
}

h5::Extent ReserveTexts(h5::File& file, const Header& header) {
  std::vector<int64_t> starts = {0};
  for (const Instance& instance : header.grid.instances) {
    starts.push_back(starts.back() + (instance.text ? std::ssize(*instance.text) : 0));
  }
  file.Add("games/start", starts);
  // h5repack cannot compress a file that has an empty dataset.
  return file.Reserve("games/text", Type::kU8, {std::max<uint64_t>(starts.back(), 1)});
}

// Repeats the value that stands for "nothing yet".
std::vector<std::byte> Blank(const Dataset& dataset) {
  const auto repeat = [](auto value) {
    const std::vector values(kFillBytes / sizeof(value), value);
    const auto bytes = std::as_bytes(std::span(values));
    return std::vector(bytes.begin(), bytes.end());
  };
  if (dataset.type == Type::kDouble) return repeat(kNan);
  const bool tags = dataset.type == Type::kI32 && dataset.name != kRecorded;
  return repeat(tags ? kEmptySlot : 0);
}

// Spares filling the disk with a file that cannot fit.
void CheckRoom(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  const auto needed = static_cast<double>(status.st_size - status.st_blocks * S_BLKSIZE);
  const fs::space_info space = fs::space(path);
  // Some file systems report no sizes at all.
  if (space.capacity > 0 && needed > static_cast<double>(space.free)) {
    throw std::system_error(std::make_error_code(std::errc::no_space_on_device),
                            fmt::format("the results need {:.1f} MB, and {:.1f} MB are free",
                                        needed / 1e6, space.available / 1e6));
  }
}

void Require(bool holds, std::string_view name) {
  if (!holds) throw h5::Error(fmt::format("'{}' does not fit the rest of the file", name));
}

template <class T>
std::vector<T> ReadShaped(const h5::File& file, const std::string& name, const h5::Shape& shape) {
  Require(file.ShapeOf(name) == shape, name);
  return file.Read<T>(name);
}

void ReadInstances(const h5::File& file, Header& header) {
  const uint64_t count = header.places.size();
  auto games = ReadShaped<std::string>(file, "game", {count});
  auto params = ReadShaped<std::string>(file, "params", {count});
  const auto ranges = ReadShaped<double>(file, "payoff_range", {count, header.players});
  const auto fingerprints = ReadShaped<uint64_t>(file, "games/fingerprint", {count});
  const auto terminals = ReadShaped<uint64_t>(file, "games/terminals", {count});
  const auto sizes = ReadShaped<uint64_t>(file, "profiles/size", {count});
  header.grid.instances.reserve(count);
  header.facts.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    Require(static_cast<uint64_t>(header.places[i]) < header.grid_instances, "instance");
    const auto row = std::span(ranges).subspan(i * header.players, header.players);
    const auto end = std::ranges::find_if(row, [](double range) { return std::isnan(range); });
    Require(end != row.begin(), "payoff_range");
    header.grid.instances.push_back({std::move(games[i]), std::move(params[i])});
    header.facts.push_back({.payoff_ranges = {row.begin(), end},
                            .stakes = {row.begin(), end},
                            .in_payoff_units = InPayoffUnits(header.grid.instances.back()),
                            .fingerprint = fingerprints[i],
                            .terminals = terminals[i],
                            .packed_size = sizes[i]});
  }
  header.assigned = ReadShaped<uint8_t>(file, "assigned", {count, header.solvers()});
}

}  // namespace

std::optional<size_t> ActiveSlot(std::span<const int32_t> tags, int32_t recorded) {
  std::optional<size_t> active;
  for (size_t slot = 0; slot < tags.size(); ++slot) {
    if (tags[slot] >= 0 && tags[slot] < recorded && (!active || tags[slot] > tags[*active])) {
      active = slot;
    }
  }
  return active;
}

Schema::Schema(const Header& header, size_t slots)
    : solvers_(header.solvers()), slots_(slots), iterates_{Iterate::kAverage}, starts_{0} {
  for (const InstanceFacts& facts : header.facts) {
    starts_.push_back(starts_.back() + solvers_ * slots * facts.packed_size);
  }
  const auto by_pair = [&](h5::Shape rest) {
    rest.insert(rest.begin(), {header.instances(), header.solvers()});
    return rest;
  };
  datasets_ = {{kRecorded, Type::kI32, by_pair({}), "how many leading checkpoints are recorded"},
               {kFinished, Type::kU8, by_pair({}), "1 once the run has ended"},
               {kCpuSeconds, Type::kDouble, by_pair({}), "CPU seconds used"},
               {kGradients, Type::kI64, by_pair({}), "evaluations of one player's gradient"},
               {kVerifiedValue, Type::kDouble, by_pair({header.players}),
                "expected payoff of the best average profile, on the game as given"},
               {kVerifiedGain, Type::kDouble, by_pair({header.players}),
                "gain by a best response to the best average profile, on the game as given"},
               {kTarget, Type::kShortName, by_pair({}), "the SIMD target that finished the run"}};
  for (const ColumnInfo& column : Columns()) {
    if (!header.grid.measures.Has(column.measure)) continue;
    columns_.push_back(column);
    h5::Shape shape = by_pair({header.checkpoints()});
    if (column.per_player) shape.push_back(header.players);
    datasets_.push_back(
        {std::string(column.name), Type::kDouble, shape, std::string(column.description)});
  }
  if (header.grid.measures.Has(Measure::kCurrentGap)) iterates_.push_back(Iterate::kCurrent);
  for (const Iterate iterate : iterates_) {
    datasets_.push_back({TagsName(iterate), Type::kI32, by_pair({slots}),
                         "the checkpoint of each slot's profile, or -1"});
    datasets_.push_back({ProfilesName(iterate),
                         Type::kDouble,
                         {starts_.back()},
                         "packed profiles: [solver][slot][value] for each instance"});
  }
}

std::string Schema::ProfilesName(Iterate iterate) {
  return iterate == Iterate::kAverage ? "profiles/average" : "profiles/current";
}

std::string Schema::TagsName(Iterate iterate) { return ProfilesName(iterate) + "_checkpoint"; }

bool CreateEmpty(const fs::path& path, const Header& header, size_t slots,
                 const std::atomic<bool>* stop) {
  const Schema schema(header, slots);
  h5::File file(path, h5::File::Mode::kCreate);
  file.AddGroup("games");
  file.AddGroup("profiles");
  WriteAttributes(file, header);
  WriteAxes(file, header);
  WriteInstances(file, header, schema);
  uint64_t text_offset = ReserveTexts(file, header).offset;
  std::vector<h5::Extent> extents;
  for (const Dataset& dataset : schema.datasets()) {
    extents.push_back(file.Reserve(dataset.name, dataset.type, dataset.shape));
    Label(file, dataset.name, AxesOf(dataset), dataset.description);
  }
  file.Close();
  CheckRoom(path);

  // Writing every byte now claims the disk space before any time is spent on runs.
  RawFile raw(path, O_RDWR);
  for (const Instance& instance : header.grid.instances) {
    if (!instance.text) continue;
    raw.Write(text_offset, std::as_bytes(std::span(*instance.text)));
    text_offset += instance.text->size();
  }
  for (size_t d = 0; d < extents.size(); ++d) {
    const std::vector<std::byte> blank = Blank(schema.datasets()[d]);
    for (uint64_t done = 0; done < extents[d].bytes; done += kFillBytes) {
      if (stop != nullptr && *stop) return false;
      if (done > 0 && done % kSyncBytes == 0) raw.Sync();
      raw.Write(extents[d].offset + done,
                std::span(blank).first(std::min(kFillBytes, extents[d].bytes - done)));
    }
  }
  raw.Sync();
  return true;
}

std::optional<int64_t> ReadFormatVersion(const h5::File& file) {
  if (!file.HasAttribute(kVersionAttribute)) return std::nullopt;
  return file.Attribute<int64_t>(kVersionAttribute);
}

Header ReadHeader(const h5::File& file) {
  Header header{.build = file.Attribute<std::string>("build"),
                .arithmetic = file.Attribute<std::string>("arithmetic"),
                .shard = static_cast<uint32_t>(file.Attribute<int64_t>("shard")),
                .shards = static_cast<uint32_t>(file.Attribute<int64_t>("shards")),
                .grid_id = file.Attribute<std::string>("grid_id"),
                .grid_instances = file.Attribute<uint64_t>("grid_instances"),
                .players = file.ShapeOf("player")[0],
                .places = file.Read<int64_t>("instance")};
  if (file.HasAttribute("experiment"))
    header.experiment = file.Attribute<std::string>("experiment");
  Grid& grid = header.grid;
  grid.measures = Measures::Parse(file.Attribute<std::string>("measures"));
  if (file.HasAttribute("stop_at")) grid.stop_at = file.Attribute<double>("stop_at");
  grid.checkpoints = file.Read<uint64_t>("iteration");
  grid.solvers = Collect<Solver>(file.Read<std::string>("solver"),
                                 [](const std::string& name) { return ParseSolver(name); });
  Require(header.shard < header.shards, "shard");
  Require(header.players > 0 && header.players <= kMaxPlayers, "player");
  Require(!grid.checkpoints.empty(), "iteration");
  Require(!grid.solvers.empty(), "solver");
  ReadInstances(file, header);
  return header;
}

Schema ReadSchema(const h5::File& file, const Header& header) {
  const uint64_t slots = file.ShapeOf(Schema::TagsName(Iterate::kAverage)).back();
  Require(slots > 0 && slots <= kSlots, "profiles");
  Schema schema(header, slots);
  for (const Dataset& dataset : schema.datasets()) {
    Require(file.ShapeOf(dataset.name) == dataset.shape, dataset.name);
  }
  return schema;
}

std::shared_ptr<const std::string> ReadGameText(const h5::File& file, size_t instance) {
  const auto bounds = file.Read<uint64_t>("games/start", instance, 2);
  if (bounds[0] == bounds[1]) return nullptr;
  Require(bounds[0] < bounds[1] && bounds[1] <= file.ShapeOf("games/text")[0], "games/start");
  const auto bytes = file.Read<uint8_t>("games/text", bounds[0], bounds[1] - bounds[0]);
  return std::make_shared<const std::string>(bytes.begin(), bytes.end());
}

}  // namespace nearnash::store

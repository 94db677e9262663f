#include "io/store/header_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/limits.h"
#include "io/store/checksum.h"

namespace nearnash::store {
namespace {

constexpr const char* kVersionAttribute = "nearnash_format";
// A large grid's instances take far more room spelt out than in a Header, so they pass in slices.
constexpr uint64_t kEntriesAtOnce = 4096;

template <class T, class Range, class Get>
std::vector<T> Collect(const Range& range, Get get) {
  std::vector<T> values;
  values.reserve(range.size());
  for (const auto& item : range) values.push_back(static_cast<T>(std::invoke(get, item)));
  return values;
}

template <class T, class Member>
std::vector<T> CollectFact(const FactsList& facts, Member InstanceFacts::*member) {
  std::vector<T> values(facts.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(facts[i].*member);
  return values;
}

template <class Visit>
void ForEachText(const h5::File& file, const std::string& name, Visit visit) {
  const uint64_t count = file.ShapeOf(name)[0];
  for (uint64_t at = 0; at < count; at += kEntriesAtOnce) {
    for (const std::string& text :
         file.Read<std::string>(name, at, std::min(kEntriesAtOnce, count - at)))
      visit(text);
  }
}

// Of the values as they are in the file, so that it does not depend on how a release reads them.
uint64_t HeaderChecksum(const h5::File& file) {
  uint64_t hash = HashText(0, file.Attribute<std::string>("measures"));
  hash = HashText(hash, file.Attribute<std::string>("grid_id"));
  for (const char* name : {"solver", "solvers/rule", "solvers/source", "game", "params"}) {
    ForEachText(file, name, [&](const std::string& text) { hash = HashText(hash, text); });
  }
  for (const char* name : {"payoff_range", "stakes", "weight"}) {
    hash = Mix(hash, ChecksumOf(hash, file.Read<double>(name)));
  }
  for (const char* name : {"instance", "iteration", "games/fingerprint", "games/terminals",
                           "games/start", "profiles/size", "states/size"}) {
    hash = Mix(hash, ChecksumOf(hash, file.Read<uint64_t>(name)));
  }
  return Mix(hash, ChecksumOf(hash, file.Read<uint8_t>("assigned")));
}

uint64_t TextChecksum(const Instance& instance) {
  return instance.text ? ChecksumOf(0, *instance.text) : 0;
}

void WriteAttributes(h5::File& file, const Header& header) {
  file.SetAttribute("/", kVersionAttribute, kFormatVersion);
  if (!header.experiment.empty()) file.SetAttribute("/", "experiment", header.experiment);
  if (!header.report.empty()) file.SetAttribute("/", "report", header.report);
  file.SetAttribute("/", "build", header.build);
  file.SetAttribute("/", "arithmetic", header.arithmetic);
  file.SetAttribute("/", "measures", header.grid.measures.ToString());
  if (header.grid.stop_at) file.SetAttribute("/", "stop_at", *header.grid.stop_at);
  if (header.continued_from > 0) file.SetAttribute("/", "continued_from", header.continued_from);
  file.SetAttribute<int64_t>("/", "shard", header.shard);
  file.SetAttribute<int64_t>("/", "shards", header.shards);
  file.SetAttribute("/", "grid_id", header.grid_id);
  file.SetAttribute<int64_t>("/", "grid_instances", header.grid_instances);
}

template <class T>
void AddAxis(h5::File& file, const std::string& name, const std::vector<T>& labels,
             const std::string& description) {
  file.Add(name, labels);
  file.MakeAxis(name, name);
  LabelDataset(file, name, {}, description);
}

void WriteAxes(h5::File& file, const Header& header) {
  const Grid& grid = header.grid;
  std::vector<int64_t> players(header.players);
  std::iota(players.begin(), players.end(), 1);
  AddAxis(file, "instance", header.places, "index in the whole grid");
  AddAxis(file, "solver", Collect<std::string>(grid.solvers, &Solver::name), "solver");
  AddAxis(file, "iteration", Collect<int64_t>(grid.checkpoints, std::identity()), "iteration");
  AddAxis(file, "player", players, "player");
  // netCDF takes this title for an axis without labels, along which letters join into text.
  file.Add(kLetterAxis, std::vector<uint8_t>(sizeof(h5::ShortName)));
  file.MakeAxis(kLetterAxis, "This is a netCDF dimension but not a netCDF variable.");
  file.Add("solvers/rule", Collect<std::string>(grid.solvers, &Solver::family));
  file.Add("solvers/source", Collect<std::string>(grid.solvers, &Solver::source));
}

void AddByPlayer(h5::File& file, const Header& header, const std::string& name,
                 std::vector<double> InstanceFacts::*member, const std::string& description) {
  std::vector<double> values(header.instances() * header.players, NAN);
  for (size_t i = 0; i < header.instances(); ++i) {
    std::ranges::copy(header.facts[i].*member, &values[i * header.players]);
  }
  file.Add(name, values, {header.instances(), header.players});
  LabelDataset(file, name, {"instance", "player"}, description);
}

void AddTexts(h5::File& file, const InstanceList& instances, const std::string& name,
              std::string Instance::*member, const std::string& description) {
  file.Reserve(name, h5::Type::kString, {instances.size()});
  for (uint64_t first = 0; first < instances.size(); first += kEntriesAtOnce) {
    std::vector<std::string> texts(std::min(kEntriesAtOnce, instances.size() - first));
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = instances[first + i].*member;
    file.Write(name, first, texts.size(), texts);
  }
  LabelDataset(file, name, {"instance"}, description);
}

void WriteInstances(h5::File& file, const Header& header) {
  const InstanceList& instances = header.grid.instances;
  AddTexts(file, instances, "game", &Instance::game, "a built-in family or a file's path");
  AddTexts(file, instances, "params", &Instance::params, "the game's parameters");
  file.Add("weight", CollectFact<double>(header.facts, &InstanceFacts::weight));
  LabelDataset(file, "weight", {"instance"}, "the instance's weight in a mean");
  file.Add("assigned", header.assigned, {header.instances(), header.solvers()});
  LabelDataset(file, "assigned", {"instance", "solver"}, "1 if the pair belongs to this shard");
  AddByPlayer(file, header, "payoff_range", &InstanceFacts::payoff_ranges,
              "highest payoff minus lowest");
  AddByPlayer(file, header, "stakes", &InstanceFacts::stakes,
              "the part of the payoff range that is worth playing for");

  file.Add("games/fingerprint", CollectFact<uint64_t>(header.facts, &InstanceFacts::fingerprint));
  file.Add("games/terminals", CollectFact<uint64_t>(header.facts, &InstanceFacts::terminals));
  file.Add("profiles/size", CollectFact<int64_t>(header.facts, &InstanceFacts::packed_size));
  file.Add("states/size", header.state_sizes, {header.instances(), header.solvers()});
  file.Add("checksums/games", Collect<uint64_t>(instances, TextChecksum));
}

template <class T>
std::vector<T> ReadShaped(const h5::File& file, const std::string& name, const h5::Shape& shape) {
  RequireFit(file.ShapeOf(name) == shape, name);
  return file.Read<T>(name);
}

void ReadSolvers(const h5::File& file, Header& header) {
  const auto names = file.Read<std::string>("solver");
  UserRules rules;
  if (header.format > 1) {
    const auto families = ReadShaped<std::string>(file, "solvers/rule", {names.size()});
    const auto sources = ReadShaped<std::string>(file, "solvers/source", {names.size()});
    for (size_t s = 0; s < names.size(); ++s) {
      if (!sources[s].empty()) AddRule(rules, families[s], sources[s], families[s]);
    }
  }
  for (const std::string& name : names) header.grid.solvers.push_back(ParseSolver(name, rules));
}

// Format 1 has no stakes, for which the payoff ranges stand in here, nor weights or states.
void ReadSomeInstances(const h5::File& file, Header& header, uint64_t first, uint64_t count) {
  const bool old = header.format == 1;
  const auto read = [&]<class T>(const char* name, const h5::Shape& shape, T /*type*/) {
    RequireFit(file.ShapeOf(name) == shape, name);
    return file.Read<T>(name, first, count);
  };
  const h5::Shape by_instance = {header.places.size()};
  const h5::Shape by_player = {header.places.size(), header.players};
  const auto games = read("game", by_instance, std::string());
  const auto params = read("params", by_instance, std::string());
  const auto ranges = read("payoff_range", by_player, double{});
  const auto stakes = old ? ranges : read("stakes", by_player, double{});
  const auto weights = old ? std::vector<double>(count, 1) : read("weight", by_instance, double{});
  const auto fingerprints = read("games/fingerprint", by_instance, uint64_t{});
  const auto terminals = read("games/terminals", by_instance, uint64_t{});
  const auto sizes = read("profiles/size", by_instance, uint64_t{});
  for (size_t i = 0; i < count; ++i) {
    RequireFit(static_cast<uint64_t>(header.places[first + i]) < header.grid_instances, "instance");
    const double* own_ranges = &ranges[i * header.players];
    const double* own_stakes = &stakes[i * header.players];
    size_t players = 0;
    while (players < header.players && !std::isnan(own_ranges[players])) ++players;
    RequireFit(players > 0, "payoff_range");
    Instance instance{games[i], params[i]};
    header.facts.Add({.payoff_ranges = {own_ranges, own_ranges + players},
                      .stakes = {own_stakes, own_stakes + players},
                      .in_payoff_units = InPayoffUnits(instance),
                      .weight = weights[i],
                      .fingerprint = fingerprints[i],
                      .terminals = terminals[i],
                      .packed_size = sizes[i]});
    header.grid.instances.push_back(std::move(instance));
  }
}

void ReadInstances(const h5::File& file, Header& header) {
  const uint64_t count = header.places.size();
  for (uint64_t first = 0; first < count; first += kEntriesAtOnce)
    ReadSomeInstances(file, header, first, std::min(kEntriesAtOnce, count - first));
  const bool old = header.format == 1;
  const h5::Shape by_pair = {count, header.solvers()};
  header.assigned = ReadShaped<uint8_t>(file, "assigned", by_pair);
  header.state_sizes = old ? std::vector<uint64_t>(header.pairs())
                           : ReadShaped<uint64_t>(file, "states/size", by_pair);
}

template <class T>
void ReadIfThere(const h5::File& file, const std::string& name, T& value) {
  if (file.HasAttribute(name)) value = file.Attribute<T>(name);
}

}  // namespace

void RequireFit(bool fits, std::string_view name) {
  if (!fits) throw h5::Error(fmt::format("'{}' does not fit the rest of the file", name));
}

void LabelDataset(h5::File& file, const std::string& name, const std::vector<std::string>& axes,
                  const std::string& description) {
  file.AttachAxes(name, axes);
  file.SetAttribute(name, "long_name", description);
  if (axes.size() > 1) file.SetAttribute<std::string>(name, "coordinates", "game params");
}

uint64_t WriteHeader(h5::File& file, const Header& header) {
  for (const char* group : {"games", "solvers", "profiles", "states", "timing", "checksums"}) {
    file.AddGroup(group);
  }
  WriteAttributes(file, header);
  WriteAxes(file, header);
  WriteInstances(file, header);
  std::vector<int64_t> starts = {0};
  starts.reserve(header.instances() + 1);
  for (const Instance& instance : header.grid.instances) {
    starts.push_back(starts.back() + (instance.text ? std::ssize(*instance.text) : 0));
  }
  file.Add("games/start", starts);
  file.Add("checksums/header", std::vector{HeaderChecksum(file)});
  // h5repack cannot compress a file that has an empty dataset.
  return file.Reserve("games/text", h5::Type::kU8, {std::max<uint64_t>(starts.back(), 1)}).offset;
}

void WriteGameTexts(RawFile& file, uint64_t offset, const Header& header) {
  for (const Instance& instance : header.grid.instances) {
    if (!instance.text) continue;
    file.Write(offset, std::as_bytes(std::span(*instance.text)));
    offset += instance.text->size();
  }
}

std::optional<int64_t> ReadFormatVersion(const h5::File& file) {
  if (!file.HasAttribute(kVersionAttribute)) return std::nullopt;
  return file.Attribute<int64_t>(kVersionAttribute);
}

Header ReadHeader(const h5::File& file) {
  Header header{.format = file.Attribute<int64_t>(kVersionAttribute),
                .build = file.Attribute<std::string>("build"),
                .arithmetic = file.Attribute<std::string>("arithmetic"),
                .shard = static_cast<uint32_t>(file.Attribute<int64_t>("shard")),
                .shards = static_cast<uint32_t>(file.Attribute<int64_t>("shards")),
                .grid_id = file.Attribute<std::string>("grid_id"),
                .grid_instances = file.Attribute<uint64_t>("grid_instances"),
                .players = file.ShapeOf("player")[0],
                .places = file.Read<int64_t>("instance")};
  if (header.format > 1 &&
      file.Read<uint64_t>("checksums/header", 0, 1)[0] != HeaderChecksum(file)) {
    throw h5::Error("the list of its games, solvers or checkpoints is not as it was written");
  }
  ReadIfThere(file, "experiment", header.experiment);
  ReadIfThere(file, "report", header.report);
  ReadIfThere(file, "continued_from", header.continued_from);
  Grid& grid = header.grid;
  grid.measures = Measures::Parse(file.Attribute<std::string>("measures"));
  if (file.HasAttribute("stop_at")) grid.stop_at = file.Attribute<double>("stop_at");
  grid.checkpoints = file.Read<uint64_t>("iteration");
  ReadSolvers(file, header);
  RequireFit(header.shard < header.shards, "shard");
  RequireFit(header.players > 0 && header.players <= kMaxPlayers, "player");
  RequireFit(!grid.checkpoints.empty() && grid.checkpoints[0] > 0 &&
                 std::ranges::is_sorted(grid.checkpoints),
             "iteration");
  RequireFit(!grid.solvers.empty(), "solver");
  ReadInstances(file, header);
  return header;
}

std::shared_ptr<const std::string> ReadGameText(const h5::File& file, const Header& header,
                                                size_t instance) {
  const auto bounds = file.Read<uint64_t>("games/start", instance, 2);
  if (bounds[0] == bounds[1]) return nullptr;
  RequireFit(bounds[0] < bounds[1] && bounds[1] <= file.ShapeOf("games/text")[0], "games/start");
  const auto bytes = file.Read<uint8_t>("games/text", bounds[0], bounds[1] - bounds[0]);
  if (header.format > 1 &&
      file.Read<uint64_t>("checksums/games", instance, 1)[0] != ChecksumOf(0, bytes)) {
    throw h5::Error(fmt::format("the text of {} is not as it was written",
                                Describe(header.grid.instances[instance])));
  }
  return std::make_shared<const std::string>(bytes.begin(), bytes.end());
}

}  // namespace nearnash::store

// Tables, reports, and a results file as arrays.
#include "io/store/results.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "io/report/export.h"
#include "io/report/report.h"
#include "python/bindings.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;

nb::object ToPython(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) -> nb::object {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nb::none();
        } else if constexpr (std::is_same_v<T, std::string>) {
          return Text(value);
        } else {
          return nb::cast(value);
        }
      },
      cell.value);
}

// Real numbers make an array. Anything else makes a list, whose equal neighbours are one object.
class ColumnBuilder {
 public:
  void Add(const Cell& cell) {
    const auto* real = std::get_if<double>(&cell.value);
    if (!last_object_.is_valid() && (real != nullptr || cell.empty())) {
      reals_.push_back(real != nullptr ? *real : std::nan(""));
      return;
    }
    for (const double earlier : std::exchange(reals_, {})) objects_.append(ToPython(earlier));
    if (!last_object_.is_valid() || cell != last_) last_object_ = ToPython(last_ = cell);
    objects_.append(last_object_);
  }

  nb::object Finish() && {
    const size_t size = reals_.size();
    return size > 0 ? Array(std::move(reals_), {size}) : std::move(objects_);
  }

 private:
  std::vector<double> reals_;
  nb::list objects_;
  Cell last_;
  nb::object last_object_;
};

// It no longer refers to what made it.
Table Held(const Table& late) {
  Table table{.columns = late.columns};
  late.ForEachRow([&](const std::vector<Cell>& row) { table.Add(row); });
  return table;
}

void BindTable(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def_ro("name", &Table::name)
      .def_prop_ro("title", [](const Table& table) { return Text(table.title); })
      .def_prop_ro("notes", [](const Table& table) { return Texts(table.notes); })
      .def_prop_ro("columns",
                   [](const Table& table) {
                     nb::list names;
                     for (const Heading& column : table.columns) names.append(Text(column.name));
                     return names;
                   })
      .def_prop_ro("digits",
                   [](const Table& table) {
                     constexpr std::array kNames{"six", "three", "percent", "full"};
                     nb::list digits;
                     for (const Heading& column : table.columns) {
                       digits.append(kNames.at(static_cast<size_t>(column.digits)));
                     }
                     return digits;
                   })
      .def("cells", [](const Table& table) {
        std::vector<ColumnBuilder> builders(table.columns.size());
        table.ForEachRow([&](const std::vector<Cell>& row) {
          for (size_t c = 0; c < row.size(); ++c) builders[c].Add(row[c]);
        });
        nb::list columns;
        for (ColumnBuilder& builder : builders) columns.append(std::move(builder).Finish());
        return columns;
      });
}

// A report with the results that it refers to.
struct OpenReport {
  OpenReport(const std::vector<Path>& paths, const ReportOptions& options)
      : results(OpenResults(paths)), report(results, options) {
    // Where h5py shares our HDF5 library, as in conda, it cannot open a file that we hold open.
    results.reader.reset();
  }
  OpenReport(const OpenReport&) = delete;
  OpenReport& operator=(const OpenReport&) = delete;

  Results results;
  Report report;
};

void BindReport(nb::module_& module) {
  using Strings = std::vector<std::string>;
  nb::class_<ReportOptions>(module, "ReportOptions")
      .def(nb::init<std::optional<double>, bool, std::string, std::string, std::string, std::string,
                    Strings, Strings, Strings, Strings>(),
           "threshold"_a.none() = nb::none(), "relative"_a = false, "rule"_a = "", "solvers"_a = "",
           "game"_a = "", "seeds"_a = "", "sets"_a = Strings(), "versus"_a = Strings(),
           "labels"_a = Strings(), "probabilities"_a = Strings());
  nb::class_<OpenReport>(module, "Report")
      .def(nb::init<const std::vector<Path>&, const ReportOptions&>(), WithoutGil())
      .def(
          "available",
          [](const OpenReport& open, bool figures) { return open.report.Available(figures); },
          "figures"_a)
      .def(
          "get",
          [](const OpenReport& open, const std::string& name) { return open.report.Get(name); },
          nb::keep_alive<0, 1>(), WithoutGil())
      .def("fields",
           [](const OpenReport& open) {
             nb::dict fields;
             for (const auto& [key, cell] : open.report.Fields())
               fields[Text(key)] = ToPython(cell);
             return fields;
           })
      .def("overview", [](const OpenReport& open) {
        std::ostringstream out;
        WriteTables(out, open.report.Tables(), TableFormat::kText);
        return Text(out.view());
      });
  module.def(
      "read_selected",
      [](const Path& path, const ReportOptions& options, const std::string& iterate) {
        auto selected = ReadSelectedProfile(OpenResults(path), options, ParseIterate(iterate));
        return std::pair(std::move(selected.game), HeldProfile{std::move(selected.profile)});
      },
      WithoutGil());
}

// xarray's arguments for a results file, under the names that the file itself uses.
class Variables {
 public:
  explicit Variables(Results results) : results_(std::move(results)) {
    const Grid& grid = results_.grid;
    sizes_ = {{"instance", grid.instances.size()},
              {"solver", grid.solvers.size()},
              {"iteration", grid.checkpoints.size()},
              {"player", results_.players}};
  }

  nb::tuple Take() && {
    for (auto& [column, values] : results_.columns) {
      Axes axes{"instance", "solver", "iteration", "player"};
      if (!Info(column).per_player) axes.pop_back();
      variables_[Text(Info(column).name)] = nb::make_tuple(axes, Numbers(std::move(values), axes),
                                                           Described(Info(column).description));
    }
    AddRuns();
    return nb::make_tuple(variables_, Coordinates(), Attributes(),
                          Held(GameParameterTable(results_.grid)),
                          Held(SolverParameterTable(results_.grid)));
  }

 private:
  using Axes = std::vector<std::string_view>;

  static nb::dict Described(std::string_view description) {
    nb::dict attributes;
    attributes["long_name"] = description;
    return attributes;
  }

  template <class T>
  nb::object Numbers(std::vector<T> values, const Axes& axes) const {
    std::vector<size_t> shape(axes.size());
    for (size_t i = 0; i < axes.size(); ++i) shape[i] = sizes_.at(axes[i]);
    return Array(std::move(values), shape);
  }

  template <class T, class Get>
  nb::object ByPair(Get get) const {
    std::vector<T> values(results_.runs.size());
    std::ranges::transform(results_.runs, values.begin(), get);
    return Numbers(std::move(values), {"instance", "solver"});
  }

  // NaN for a player that an instance lacks.
  template <class Range, class Get>
  nb::tuple ByPlayer(const Axes& axes, const Range& items, Get get) const {
    std::vector<double> values(items.size() * results_.players, std::nan(""));
    for (size_t i = 0; i < items.size(); ++i) {
      std::ranges::copy(get(items[i]), &values[i * results_.players]);
    }
    return nb::make_tuple(axes, Numbers(std::move(values), axes));
  }

  void AddRuns() {
    using Run = const RunRecord&;
    const auto add = [&](const char* name, const nb::object& values) {
      variables_[name] = nb::make_tuple(Axes{"instance", "solver"}, values);
    };
    add("recorded", ByPair<int64_t>([](Run run) { return run.checkpoints; }));
    add("finished", ByPair<uint8_t>([](Run run) { return run.finished; }).attr("view")("bool"));
    add("assigned", ByPair<uint8_t>([](Run run) { return run.assigned; }).attr("view")("bool"));
    add("cpu_seconds", ByPair<double>([](Run run) { return run.cost.cpu_seconds; }));
    add("gradients", ByPair<int64_t>([](Run run) { return run.cost.gradients; }));
    const Axes axes{"instance", "solver", "player"};
    variables_["verified_value"] =
        ByPlayer(axes, results_.runs, [](Run run) { return run.verified.values; });
    variables_["verified_gain"] =
        ByPlayer(axes, results_.runs, [](Run run) { return run.verified.gains; });
    variables_["payoff_range"] = ByPlayer({"instance", "player"}, results_.facts,
                                          std::mem_fn(&InstanceFacts::payoff_ranges));
    variables_["stakes"] =
        ByPlayer({"instance", "player"}, results_.facts, std::mem_fn(&InstanceFacts::stakes));
    std::vector<double> weights(results_.facts.size());
    std::ranges::transform(results_.facts, weights.begin(), &InstanceFacts::weight);
    variables_["weight"] =
        nb::make_tuple(Axes{"instance"}, Numbers(std::move(weights), {"instance"}));
  }

  nb::dict Coordinates() const {
    const Grid& grid = results_.grid;
    const auto labels = [](const auto& items, auto label) {
      nb::list list;
      for (const auto& item : items) list.append(Text(item.*label));
      return list;
    };
    std::vector<int64_t> players(results_.players);
    std::iota(players.begin(), players.end(), 1);
    nb::dict coordinates;
    coordinates["instance"] = results_.places;
    coordinates["game"] = nb::make_tuple("instance", labels(grid.instances, &Instance::game));
    coordinates["params"] = nb::make_tuple("instance", labels(grid.instances, &Instance::params));
    coordinates["solver"] = labels(grid.solvers, &Solver::name);
    coordinates["iteration"] = grid.checkpoints;
    coordinates["player"] = players;
    return coordinates;
  }

  nb::dict Attributes() const {
    nb::dict attributes;
    if (!results_.experiment.empty()) attributes["experiment"] = Text(results_.experiment);
    attributes["build"] = Text(results_.build);
    attributes["measures"] = results_.grid.measures.ToString();
    if (results_.grid.stop_at) attributes["stop_at"] = *results_.grid.stop_at;
    attributes["shard"] = results_.shard;
    attributes["shards"] = results_.shards;
    return attributes;
  }

  Results results_;
  std::map<std::string_view, size_t> sizes_;
  nb::dict variables_;
};

}  // namespace

void BindResults(nb::module_& module) {
  BindTable(module);
  BindReport(module);
  module.def("solver_name", [](const std::string& name) { return ParseSolver(name).name; });
  module.def("read_results", [](const std::vector<Path>& paths) {
    const auto read = [&] {
      const nb::gil_scoped_release release;
      return ReadResults(paths);
    };
    return Variables(read()).Take();
  });
}

}  // namespace nearnash::python

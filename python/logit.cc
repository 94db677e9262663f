// Logit equilibria.
#include <fmt/core.h>

#include "engine/equilibria/qre.h"
#include "io/formats/partial_tables.h"
#include "io/report/qre_report.h"
#include "python/bindings.h"
#include "python/job.h"

namespace nearnash::python {
namespace {

using namespace nb::literals;

// The profile, the fields of its Score, and the other fields of a LogitPoint.
nb::tuple PointTuple(QrePoint point) {
  return nb::make_tuple(HeldProfile{std::move(point.profile)}, ScoreFields(point.score),
                        point.lambda, point.residual, point.log_likelihood);
}

nb::dict TraceLogit(const Game& game, std::vector<double> lambdas,
                    const std::optional<ProfileInput>& counts, std::optional<double> max_lambda,
                    std::optional<double> time_limit, nb::handle progress) {
  Job job(progress);
  QreOptions options{.lambdas = std::move(lambdas),
                     .max_lambda = max_lambda,
                     .time_limit = time_limit,
                     .stop = job.stop(),
                     .progress = [&](double lambda) {
                       job.Report(std::nullopt, fmt::format("lambda {:.4g}", lambda));
                     }};
  QreResult result = job.Run([&] {
    if (counts) options.counts = ReadTable(formats::ReadCounts, *counts, game);
    QreResult traced = Qre(game, options);
    if (traced.stop != QreStop::kReached) job.warn()(QreVerdict(traced));
    return traced;
  });
  nb::list points;
  for (QrePoint& point : result.points) points.append(PointTuple(std::move(point)));
  nb::dict found;
  found["points"] = points;
  found["fit"] = nb::none();
  if (result.fit)
    found["fit"] = nb::make_tuple(PointTuple(result.fit->point), result.fit->standard_error,
                                  result.fit->at_end);
  found["bifurcations"] = result.bifurcations;
  found["stop"] = Name(result.stop);
  found["seconds"] = result.seconds;
  return found;
}

}  // namespace

void BindLogit(nb::module_& module) {
  module.def("qre", TraceLogit, "game"_a, "lambdas"_a, "counts"_a.none(), "max_lambda"_a.none(),
             "time_limit"_a.none(), "progress"_a.none());
}

}  // namespace nearnash::python

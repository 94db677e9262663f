#include "engine/equilibria/qre.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>

#include "engine/base/parse.h"
#include "engine/base/text.h"
#include "io/formats/partial_tables.h"
#include "io/formats/profile_file.h"
#include "io/report/qre_report.h"
#include "io/text/output_file.h"
#include "io/text/progress.h"
#include "nearnash/error.h"
#include "tools/game_options.h"

namespace nearnash::cli {
namespace {

std::vector<double> ParseLambdas(std::string_view list) {
  std::vector<double> lambdas;
  for (const std::string_view text : Split(list, ',')) {
    const std::optional<double> lambda = ParseNumber<double>(formats::Trimmed(text));
    if (!lambda)
      throw InputError(fmt::format("--lambda takes numbers, separated by commas, not '{}'", text));
    lambdas.push_back(*lambda);
  }
  return lambdas;
}

void WriteBranch(const std::string& path, bool force, const Game& game, const QreResult& result) {
  std::vector<QrePoint> points = result.points;
  if (result.fit) points.push_back(result.fit->point);
  const std::string extension = formats::Extension(path);
  WriteFile(path, force, [&](std::ostream& out) {
    if (extension != ".ne")
      return WriteTable(out, BranchTable(game, points), ParseTableFormat(extension.substr(1)));
    for (const QrePoint& point : points) out << NeLine(point.profile) << '\n';
  });
}

int RunQre(const Arguments& arguments) {
  std::string counts;
  std::string output;
  bool force = false;
  bool json = false;
  bool quiet = false;
  po::options_description described(
      "Logit equilibria on the principal branch, in agent form on a tree");
  auto add = described.add_options();
  add("lambda", po::value<std::string>()->value_name("LIST"),
      "where to take them, such as 0.5,2 (default: all along the branch)");
  add("fit", po::value(&counts)->value_name("FILE"),
      "estimate lambda from a table with the columns player, infoset, action and count");
  add("max-lambda", po::value<double>()->value_name("LAMBDA"),
      "where the branch and the estimate's search end (1e5 over the stakes)");
  add("time-limit", po::value<double>()->value_name("SECONDS"), "then stop with the points so far");
  AddLayoutOption(described);
  add("output,o", po::value(&output)->value_name("FILE"), "write the points: .csv, .json or .ne");
  add("force", po::bool_switch(&force), "replace an existing file");
  add("json", po::bool_switch(&json), "print one JSON object");
  add("quiet,q", po::bool_switch(&quiet), "show no progress");
  const auto parsed = Parse(arguments, "qre GAME [options]", described, 1, 1);
  if (!parsed) return kDone;

  QreOptions options;
  const po::variables_map& given = parsed->options;
  if (given.count("lambda") != 0) options.lambdas = ParseLambdas(given["lambda"].as<std::string>());
  if (given.count("max-lambda") != 0) options.max_lambda = given["max-lambda"].as<double>();
  if (given.count("time-limit") != 0) options.time_limit = given["time-limit"].as<double>();
  const Instance instance = GameOperand(*parsed);
  if (IsFile(instance)) CheckNotInput(output, instance.game);
  if (!counts.empty()) CheckNotInput(output, counts);
  if (!output.empty()) CheckProfilePath(output, force);
  const Game game = LoadGame(instance, {.warn = Warn, .describe = NoteLayout});
  if (given.count("fit") != 0)
    options.counts = formats::ReadCounts(formats::Source(counts, formats::ReadBytes(counts)), game);

  Progress progress(quiet);
  options.stop = &CatchSignals();
  options.progress = [&](double lambda) {
    progress.Update(std::nullopt, fmt::format("lambda {:.4g}", lambda));
  };
  const QreResult result = Qre(game, options);
  progress.Clear();

  const auto print = [&] {
    if (json) {
      std::cout << QreJson(result) << '\n';
      if (result.stop != QreStop::kReached) Warn(QreVerdict(result));
      return;
    }
    std::cout << QreVerdict(result) << "\n\n";
    WriteTables(std::cout, QreTables(game, result), TableFormat::kText);
  };
  // The file comes first, since a closed pipe ends the program; but its failure loses no answer.
  try {
    if (!output.empty()) WriteBranch(output, force, game, result);
  } catch (const std::exception&) {
    print();
    throw;
  }
  print();
  if (result.stop == QreStop::kInterrupted) return kSignalBase + CaughtSignal();
  return result.stop == QreStop::kReached ? kDone : kNotReached;
}

const Command kQre("qre", "trace logit equilibria, or estimate lambda from choices", RunQre);

}  // namespace
}  // namespace nearnash::cli

#include "io/report/export.h"

#include <iostream>

#include "io/formats/profile_file.h"
#include "io/text/output_file.h"
#include "tools/report_options.h"

namespace nearnash::cli {
namespace {

int RunExport(const Arguments& arguments) {
  ReportOptions chosen;
  std::string table;
  std::string iterate_name;
  std::string output;
  std::string profile;
  bool force = false;
  po::options_description options("options");
  auto add = options.add_options();
  add("table", po::value(&table)->value_name("NAME"),
      "checkpoints (the default), selected, strategies or costs");
  add("output,o", po::value(&output)->value_name("FILE"), "write the table there");
  add("profile", po::value(&profile)->value_name("FILE"),
      "write one instance's selected profile instead, as .ne, .csv or .json");
  add("iterate", po::value(&iterate_name)->value_name("NAME")->default_value("average"),
      "for strategies and profiles: the selected average, or the best current iterate");
  add("force", po::bool_switch(&force), "replace the output file if it exists");
  AddSelectionOptions(options, chosen);
  const auto parsed =
      Parse(arguments, "export FILE.h5... [--table NAME] [options]", options, 1, SIZE_MAX);
  if (!parsed) return kDone;
  const Iterate iterate = ParseIterate(iterate_name);
  if (!profile.empty() && !(table.empty() && output.empty())) {
    throw InputError("--profile cannot be combined with --table or --output");
  }
  if (table.empty()) table = "checkpoints";

  const std::vector<std::filesystem::path> files(parsed->operands.begin(), parsed->operands.end());
  const Results results = OpenResults(files);
  for (const auto& file : files) CheckNotInput(profile.empty() ? output : profile, file);
  if (output.ends_with(".json")) {
    throw InputError("export writes tables as CSV; report --format json writes them as JSON");
  }
  std::optional<std::string> unfinished;
  const auto write = [&](std::ostream& out) {
    unfinished = Export(out, results, table, chosen, iterate);
  };
  if (!profile.empty()) {
    CheckProfilePath(profile, force);
    const SelectedProfile selected = ReadSelectedProfile(results, chosen, iterate);
    WriteProfile(profile, force, selected.game, selected.profile);
    if (!selected.finished) unfinished = "this instance is unfinished; that is its best so far";
  } else if (!output.empty()) {
    WriteFile(output, force, write);
  } else {
    write(std::cout);
  }
  if (unfinished) Warn(*unfinished);
  return kDone;
}

const Command kExport("export", "write checkpoints, selections, strategies or costs as CSV",
                      RunExport);

}  // namespace
}  // namespace nearnash::cli

#include "io/store/merge.h"

#include <fmt/core.h>

#include <cstdint>

#include "tools/cli.h"

namespace nearnash::cli {
namespace {

int Merge(const Arguments& arguments) {
  std::string path;
  MergeOptions merging;
  bool json = false;
  po::options_description options("options");
  auto add = options.add_options();
  add("output,o", po::value(&path)->required()->value_name("FILE.h5"), "the merged file");
  add("force", po::bool_switch(&merging.force), "replace it if it exists");
  add("unfinished", po::bool_switch(&merging.unfinished),
      "take failed or unfinished runs as they are");
  add("json", po::bool_switch(&json), "print the summary as JSON");
  const auto parsed = Parse(arguments, "merge PART.h5... -o FILE.h5", options, 1, SIZE_MAX);
  if (!parsed) return kDone;

  const std::vector<std::filesystem::path> files(parsed->operands.begin(), parsed->operands.end());
  merging.stop = &CatchSignals();
  const std::optional<MergeSummary> merged = MergeResults(files, path, merging);
  if (!merged) {
    fmt::print(stderr, "stopped; nothing was written\n");
    return kSignalBase + CaughtSignal();
  }
  if (json) {
    fmt::print("{{\"pairs\": {}, \"finished\": {}, \"shards\": {}}}\n", merged->pairs,
               merged->finished, files.size());
  } else {
    fmt::print("{}: {} pairs from {} files\n", path, merged->finished, files.size());
  }
  if (merged->finished < merged->pairs) {
    Warn(fmt::format(
        "{0} more pairs are finished in none of the files; `nearnash run {1} -o {1}` runs them",
        merged->pairs - merged->finished, path));
  }
  return kDone;
}

const Command kMerge("merge", "copy shards, or separate grids, into one results file", Merge);

}  // namespace
}  // namespace nearnash::cli

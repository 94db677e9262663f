#include "io/store/merge.h"

#include <fmt/core.h>

#include <limits>

#include "tools/cli.h"

namespace nearnash::cli {
namespace {

int Merge(const Arguments& arguments) {
  std::string path;
  bool force = false;
  bool json = false;
  po::options_description options("options");
  auto add = options.add_options();
  add("output,o", po::value(&path)->required()->value_name("FILE.h5"), "the merged file");
  add("force", po::bool_switch(&force), "replace it if it exists");
  add("json", po::bool_switch(&json), "print the summary as JSON");
  const auto parsed = Parse(arguments, "merge SHARD.h5... -o FILE.h5", options, 1,
                            std::numeric_limits<size_t>::max());
  if (!parsed) return kDone;

  const std::vector<std::filesystem::path> shards(parsed->operands.begin(), parsed->operands.end());
  const std::optional<size_t> pairs = MergeShards(shards, path, force, &CatchSignals());
  if (!pairs) {
    fmt::print(stderr, "stopped; nothing was written\n");
    return kSignalBase + CaughtSignal();
  }
  if (json) {
    fmt::print("{{\"pairs\": {}, \"shards\": {}}}\n", *pairs, shards.size());
  } else {
    fmt::print("{}: {} pairs from {} shards\n", path, *pairs, shards.size());
  }
  return kDone;
}

const Command command("merge", "copy a grid's shards into one results file", Merge);

}  // namespace
}  // namespace nearnash::cli

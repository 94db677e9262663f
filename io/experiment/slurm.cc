#include "io/experiment/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "io/experiment/reuse.h"
#include "io/experiment/run.h"
#include "io/store/empty_file.h"
#include "io/store/reader.h"
#include "io/store/work_folder.h"
#include "io/text/output_file.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstLines = "#!/bin/bash\n# Written by `nearnash slurm`.";

constexpr std::string_view kBody = R"script(
submit() {
  local common=(--parsable --nodes=1 --ntasks=1 --open-mode=append)
  local logs=${folder//%/%%} array merge
  array=$(sbatch "${common[@]}" --job-name=nearnash --array="0-$((shards - 1))" --requeue \
    --signal=B:USR1@60 --output="$logs/shard-%a.log" "${array_options[@]}" \
    "$folder/job.sh" shard) || exit 1
  if [[ -z $array ]]; then
    [[ " ${array_options[*]}" == *" --test"* ]] && exit 0
    echo "sbatch gave no job id, so no merge waits; run '$0 merge' after the shards" >&2
    exit 1
  fi
  echo "submitted the shards as job array ${array%%;*}"
  # sbatch prints ID;CLUSTER if it chose a cluster, and the id means nothing on any other.
  [[ $array == *";"* ]] && merge_options+=(--clusters="${array#*;}")
  merge=$(sbatch "${common[@]}" --job-name=nearnash-merge --output="$logs/merge.log" \
    "${merge_options[@]}" --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    "$folder/job.sh" merge) || exit 1
  echo "submitted the merge as job ${merge%%;*}"
}

# Slurm sends USR1 shortly before the time limit, and TERM when it cancels or pre-empts a job. On
# either, nearnash saves and stops. Slurm requeues a pre-empted job; after USR1 we ask it to.
shard() {
  local task=$SLURM_ARRAY_TASK_ID interrupted=1 pid status
  touch "$folder/shard-$task.began"
  "$program" run "${grid[@]}" --shard="$task/$shards" --threads="$SLURM_CPUS_ON_NODE" \
    --output="$folder/shard-$task.h5" &
  pid=$!
  trap 'interrupted=1; kill -USR1 "$pid" 2>/dev/null' USR1
  trap 'interrupted=1; kill -TERM "$pid" 2>/dev/null' TERM
  while ((interrupted)); do
    interrupted=0
    wait "$pid"
    status=$?
  done
  if ((status == 128 + $(kill -l USR1))); then
    if [[ $(cd "$folder" && find . -path "./shard-$task.h5*" -type f -size +0 \
      -newer "shard-$task.began" -print -quit) ]]; then
      scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"
    else
      echo "nothing was saved within the time limit, so the task needs a longer one" >&2
    fi
  fi
  exit "$status"
}

merge() {
  local files=() task
  for ((task = 0; task < shards; task++)); do files+=("shard-$task.h5"); done
  cd "$folder" || exit 1
  # --force holds for one merge: the file may have grown before the next.
  [[ -e may-replace ]] && output+=(--force)
  "$program" merge "${files[@]}" "${output[@]}" && rm -f may-replace
}

cd "$start" || exit 1
case ${1-submit} in
  submit | shard | merge) "${1-submit}" ;;
  *) echo "usage: $0" >&2 && exit 2 ;;
esac
)script";

// Inside single quotes, only the quote itself means anything to the shell.
std::string Quote(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string QuoteAll(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), Quote);
  return fmt::format("({})", fmt::join(quoted, " "));
}

// A user's --array, as for running only a few shards at a time, must not multiply the merge.
std::vector<std::string> WithoutArray(const std::vector<std::string>& options) {
  std::vector<std::string> kept;
  for (size_t i = 0; i < options.size(); ++i) {
    if (options[i] == "--array" || options[i] == "-a") {
      ++i;
    } else if (!options[i].starts_with("--array=") && !options[i].starts_with("-a")) {
      kept.push_back(options[i]);
    }
  }
  return kept;
}

// With --quiet, sbatch does not print the job's id, which the merge must wait for. It also takes a
// long option's prefix, and several short ones behind one dash.
std::vector<std::string> WithoutQuiet(const std::vector<std::string>& options) {
  std::vector<std::string> kept;
  for (std::string option : options) {
    if (option.starts_with("--qu") && std::string_view("--quiet").starts_with(option)) continue;
    const size_t letter = option.find_first_not_of("HOsvW", 1);
    if (option.starts_with('-') && letter != std::string::npos && option[letter] == 'Q') {
      if (option.erase(letter, 1) == "-") continue;
    }
    kept.push_back(std::move(option));
  }
  return kept;
}

std::string Script(const SlurmJob& job, const fs::path& folder, const fs::path& grid_file) {
  std::vector<std::string> grid = {grid_file.string()};
  for (const fs::path& path : job.reuse) grid.push_back("--reuse=" + fs::absolute(path).string());
  const std::vector<std::string> options = WithoutQuiet(job.sbatch_options);
  const std::vector<std::string> output = {"--output=" + fs::absolute(job.output).string()};
  return fmt::format(
      "{} Run it to submit the jobs, and again to continue after a failure.\n\n"
      "program={}\nstart={}\nfolder={}\nshards={}\ngrid={}\noutput={}\n"
      "array_options={}\nmerge_options={}\n{}",
      kFirstLines, Quote(job.program.string()), Quote(fs::current_path().string()),
      Quote(folder.string()), job.shards, QuoteAll(grid), QuoteAll(output), QuoteAll(options),
      QuoteAll(WithoutArray(options)), kBody);
}

bool IsOurScript(const fs::path& path) {
  std::string start(kFirstLines.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == kFirstLines;
}

// The jobs continue whatever shards they find, so those must be of this grid.
void CheckOldShard(const fs::path& path, const std::string& grid_id, Shard shard, bool force) {
  if (!fs::exists(path)) return;
  try {
    const store::Reader reader(path);
    const store::Header& old = reader.header();
    if (old.grid_id != grid_id || Shard{old.shard, old.shards} != shard) {
      throw InputError(fmt::format("{}: is a shard of another grid, or of another split\n{}",
                                   path.string(), store::kOutputAdvice));
    }
  } catch (const InputError&) {
    if (!force) throw;
    const store::WorkFolder unless_in_use(path);
    fs::remove(path);
  }
}

}  // namespace

fs::path WriteSlurmScript(Experiment experiment, const SlurmJob& job) {
  CheckNotInput(job.output, experiment);
  CheckOutputPath(job.output, job.force);
  PreparedGrid prepared = PrepareRun(std::move(experiment.grid), {.warn = job.warn}).value();
  if (!prepared.refusals.empty()) {
    throw InputError("the jobs would fail on the games that were left out; mend or remove them");
  }
  const size_t most = std::min<size_t>(prepared.pairs(), kMaxShards);
  if (job.shards < 1 || job.shards > most) {
    throw InputError(fmt::format("the number of shards must be from 1 to {} for this grid", most));
  }
  store::Header submitted = store::MakeHeader(prepared);
  submitted.experiment = std::move(experiment.name);
  submitted.report = std::move(experiment.report);
  // As each task will do, so that the grid's id is the one in their shards.
  const Reuse reuse(nullptr, job.reuse, prepared);

  const fs::path folder = fs::absolute(job.output).string() + ".shards";
  if (folder.string().find('\\') != std::string::npos) {
    throw InputError(
        fmt::format("{}: Slurm cannot name logs in a path that has a backslash", folder.string()));
  }
  fs::create_directory(folder);
  const std::string grid_id = store::GridId(prepared.grid, prepared.facts);
  for (uint32_t shard = 0; shard < job.shards; ++shard) {
    CheckOldShard(folder / fmt::format("shard-{}.h5", shard), grid_id, {shard, job.shards},
                  job.force);
  }
  // Slurm keeps its own copy of a waiting job's script, which so goes on naming its own grid.
  const fs::path grid_file = folder / fmt::format("grid-{}.h5", submitted.grid_id);
  {
    const store::WorkFolder work(grid_file);
    store::CreateHeaderOnly(work.draft(), submitted);
    store::RenameDurably(work.draft(), grid_file);
  }
  fs::path path = folder / "job.sh";
  // Our own script holds no work, and resubmitting with other sbatch options is usual.
  WriteFile(path, job.force || IsOurScript(path),
            [&](std::ostream& out) { out << Script(job, folder, grid_file); });
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  fs::remove(folder / "may-replace");
  if (job.force) WriteFile(folder / "may-replace", true, [](std::ostream& /*out*/) {});
  return path;
}

}  // namespace nearnash

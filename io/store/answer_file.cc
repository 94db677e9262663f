#include "io/store/answer_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "engine/base/memory.h"
#include "io/formats/spot_file.h"
#include "io/store/hdf5.h"
#include "io/store/raw_file.h"
#include "io/text/output_file.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAnswerMark = "nearnash_answer";
constexpr uint64_t kAnswerVersion = 1;

std::string StatePart(size_t k) { return fmt::format("state/{}", k); }

// Calls `read` with the open file, and names it in what goes wrong.
template <class Read>
auto WithAnswerFile(const fs::path& path, const Read& read) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", Printable(path.string()), cause));
  };
  if (std::error_code ignored; !fs::exists(path, ignored)) throw refusal("no such file");
  try {
    if (!h5::IsHdf5(path)) throw InputError("is not an answer that solve stored");
    const h5::File file(path, h5::File::Mode::kRead);
    if (!file.HasAttribute(kAnswerMark)) throw InputError("is not an answer that solve stored");
    if (file.Attribute<uint64_t>(kAnswerMark) != kAnswerVersion) {
      throw InputError("was written by a later version of nearnash");
    }
    return read(file);
  } catch (const h5::Error& error) {
    throw refusal(fmt::format("is damaged: {}", error.what()));
  } catch (const InputError& error) {
    throw refusal(error.what());
  }
}

AnswerHeader AnswerHeaderIn(const h5::File& file) {
  AnswerHeader header{.instance = {.game = file.Attribute<std::string>("game"),
                                   .params = file.Attribute<std::string>("params"),
                                   .text = std::make_shared<const std::string>(
                                       file.Attribute<std::string>("spot"))},
                      .solver = file.Attribute<std::string>("solver"),
                      .learning = {.horizon = file.Attribute<uint64_t>("horizon"),
                                   .narrow = file.Attribute<uint64_t>("narrow_state") != 0},
                      .iterations = file.Attribute<uint64_t>("iterations"),
                      .exploitability = file.Attribute<double>("exploitability_of_pot")};
  header.spot = std::make_shared<const holdem::Spot>(ReadSpot(header.instance));
  if (Fingerprint(*header.spot) != file.Attribute<uint64_t>("fingerprint")) {
    throw InputError("its spot is no longer the game that was solved");
  }
  return header;
}

// A piece at a time, so that the bytes are never in memory twice.
void ReadAnswerBytes(const h5::File& file, const std::string& name, std::span<std::byte> bytes) {
  constexpr size_t kPiece = 1 << 20;
  if (file.ShapeOf(name) != h5::Shape{bytes.size()}) {
    throw h5::Error(fmt::format("'{}' does not fit the spot", name));
  }
  for (size_t first = 0; first < bytes.size(); first += kPiece) {
    const auto piece = file.Read<uint8_t>(name, first, std::min(kPiece, bytes.size() - first));
    std::ranges::copy(std::as_bytes(std::span(piece)), &bytes[first]);
  }
}

void CreateAnswerFile(const fs::path& path, const SpotAnswer& stored,
                      holdem::SpotLearner& learner) {
  h5::File file(path, h5::File::Mode::kCreate);
  const auto set = [&](const char* name, const auto& value) {
    file.SetAttribute("/", name, value);
  };
  set(kAnswerMark, kAnswerVersion);
  set("game", stored.instance.game);
  set("params", stored.instance.params);
  set("spot", *stored.instance.text);
  set("fingerprint", Fingerprint(*stored.spot));
  set("suits", uint64_t{stored.answer->format().suits});
  set("narrow", uint64_t{stored.answer->format().narrow});
  set("narrow_state", uint64_t{stored.learning.narrow});
  set("solver", stored.solver);
  set("horizon", stored.learning.horizon);
  set("iterations", stored.iterations);
  set("exploitability_of_pot", stored.exploitability);

  std::vector<std::pair<uint64_t, std::span<const std::byte>>> arrays;
  const auto add = [&](const std::string& name, std::span<const std::byte> bytes) {
    const h5::Extent extent = file.Reserve(name, h5::Type::kU8, {bytes.size()});
    if (!bytes.empty()) arrays.emplace_back(extent.offset, bytes);
  };
  add("answer", stored.answer->bytes());
  // The learner's own average is stored only where an earlier one was better.
  const bool has_average = stored.answer.get() != &learner.answer();
  set("has_average", uint64_t{has_average});
  file.AddGroup("state");
  if (has_average) add("state/average", learner.answer().bytes());
  const std::vector<std::span<std::byte>> state = learner.State();
  for (size_t k = 0; k < state.size(); ++k) add(StatePart(k), state[k]);
  file.Close();

  store::RawFile raw(path, O_WRONLY);
  for (const auto& [offset, bytes] : arrays) raw.Write(offset, bytes);
  raw.Sync();
}

}  // namespace

bool IsAnswerFile(const fs::path& path) {
  // Looking into a pipe would take its first bytes.
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
  try {
    return h5::IsHdf5(path) && h5::File(path, h5::File::Mode::kRead).HasAttribute(kAnswerMark);
  } catch (const h5::Error&) {
    return false;
  }
}

bool NamesAnswer(const fs::path& path) {
  return formats::Extension(path) == ".h5" || IsAnswerFile(path);
}

AnswerHeader ReadAnswerHeader(const fs::path& path) { return WithAnswerFile(path, AnswerHeaderIn); }

SpotAnswer ReadAnswer(const fs::path& path) {
  return WithAnswerFile(path, [](const h5::File& file) {
    AnswerHeader header = AnswerHeaderIn(file);
    const holdem::AnswerFormat format{
        .suits = static_cast<uint32_t>(file.Attribute<uint64_t>("suits")),
        .narrow = file.Attribute<uint64_t>("narrow") != 0};
    RequireMemory(BytesToScore(*header.spot, format), "this answer");
    auto answer = std::make_shared<holdem::Answer>(*header.spot, format);
    ReadAnswerBytes(file, "answer", answer->bytes());
    return SpotAnswer{std::move(header), std::move(answer)};
  });
}

void RestoreLearner(const fs::path& path, holdem::SpotLearner& learner) {
  WithAnswerFile(path, [&](const h5::File& file) {
    const bool has_average = file.Attribute<uint64_t>("has_average") != 0;
    ReadAnswerBytes(file, has_average ? "state/average" : "answer", learner.answer().bytes());
    const std::vector<std::span<std::byte>> state = learner.State();
    for (size_t k = 0; k < state.size(); ++k) ReadAnswerBytes(file, StatePart(k), state[k]);
  });
}

void WriteAnswer(const fs::path& path, bool force, const SpotAnswer& stored,
                 holdem::SpotLearner& learner) {
  CheckOutputPath(path, force);
  const fs::path temporary = fmt::format("{}.{}.tmp", path.string(), getpid());
  try {
    CreateAnswerFile(temporary, stored, learner);
    CheckOutputPath(path, force);  // Another program may have taken it meanwhile.
    store::RenameDurably(temporary, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace nearnash

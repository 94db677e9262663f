#include "io/store/failure_note.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "io/text/table.h"

namespace nearnash::store {
namespace {

constexpr const char* kFailureNote = "failures";

}  // namespace

// The run reports its failures itself, so it does not fail for want of this.
void NoteFailures(const WorkFolder& folder, std::span<const std::string> failures) {
  const std::filesystem::path path = folder.path() / kFailureNote;
  unlink(path.c_str());
  if (failures.empty()) return;
  std::ofstream note(path);
  for (const std::string& failure : failures) note << Printable(failure) << '\n';
}

std::string NotedFailures(const std::filesystem::path& results) {
  const std::filesystem::path path = WorkFolder::PathFor(results) / kFailureNote;
  std::ifstream note(path);
  std::string first;
  if (!std::getline(note, first)) return {};
  size_t others = 0;
  for (std::string line; std::getline(note, line);) ++others;
  return fmt::format("; its last run failed for {}{}", Printable(first),
                     others == 0 ? ""
                                 : fmt::format(" (and for {} more, listed in {})", others,
                                               Printable(path.string())));
}

}  // namespace nearnash::store

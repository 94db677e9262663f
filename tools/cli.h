// What the commands share.
#pragma once

#include <boost/program_options.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearnash::cli {

namespace po = boost::program_options;

enum ExitStatus { kDone = 0, kFailure = 1, kBadInput = 2, kNotReached = 3, kSignalBase = 128 };

using Arguments = std::vector<std::string>;

// A command's file defines one of these at namespace scope, which adds it to the program.
struct Command {
  Command(std::string_view name, std::string_view summary, int (*run)(const Arguments&));

  std::string_view name;
  std::string_view summary;
  int (*run)(const Arguments&);
};

std::vector<const Command*>& Commands();

struct Parsed {
  po::variables_map options;
  Arguments operands;
};

// Parses a command's arguments, of which `least` to `most` are operands. Returns nothing after
// printing the help that was asked for.
std::optional<Parsed> Parse(const Arguments& arguments, std::string_view usage,
                            po::options_description& options, size_t least, size_t most);

// From now on the signals that ask a program to end raise the returned flag instead.
const std::atomic<bool>& CatchSignals();
// Until WorkBegins is called, a program that is still there a second after such a signal is ended.
// Reading and building a huge game do not watch the flag, and leave nothing to save.
void StopAbruptlyBeforeWork();
void WorkBegins();
inline constexpr std::string_view kStoppedBeforeWork = "stopped before any run started\n";
// The signal that raised the flag, or 0.
int CaughtSignal();

void Warn(std::string_view message);

}  // namespace nearnash::cli

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>

#include "engine/grid/prepared_grid.h"
#include "io/store/hdf5.h"
#include "nearnash/error.h"
#include "tools/cli.h"

namespace nearnash::cli {
namespace {

std::string Usage() {
  std::string text = "usage: nearnash COMMAND [--help] ...\n\n";
  std::ranges::sort(Commands(), {}, &Command::name);
  for (const Command* command : Commands()) {
    text += fmt::format("  {:<9}{}\n", command->name, command->summary);
  }
  return text;
}

int Dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw InputError("no command was given\n" + Usage());
  const std::string& name = arguments[0];
  if (name == "--help" || name == "-h" || name == "help") {
    fmt::print("{}", Usage());
    return kDone;
  }
  if (name == "--version") {
    fmt::print("nearnash {}\n", NEARNASH_VERSION);
    return kDone;
  }
  const auto command = std::ranges::find(Commands(), name, &Command::name);
  if (command == Commands().end()) {
    throw InputError(fmt::format("unknown command '{}'\n{}", name, Usage()));
  }
  return (*command)->run({arguments.begin() + 1, arguments.end()});
}

int Fail(const std::exception& error, ExitStatus status) {
  // Whoever was reading has gone, as `head` does or a closed terminal.
  if (CaughtSignal() == SIGPIPE) return kSignalBase + SIGPIPE;
  std::fprintf(stderr, "error: %s\n", CauseOf(error).c_str());
  return CaughtSignal() == SIGHUP ? kSignalBase + SIGHUP : status;
}

}  // namespace
}  // namespace nearnash::cli

int main(int argc, char** argv) {
  namespace cli = nearnash::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the file size limit then fails like any other.
  nearnash::h5::SkipCleanupAtExit();
  try {
    const int status = cli::Dispatch({argv + 1, argv + argc});
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write to standard output");
    }
    return status;
  } catch (const nearnash::InputError& error) {
    return cli::Fail(error, cli::kBadInput);
  } catch (const cli::po::error& error) {
    return cli::Fail(error, cli::kBadInput);
  } catch (const std::exception& error) {
    return cli::Fail(error, cli::kFailure);
  }
}

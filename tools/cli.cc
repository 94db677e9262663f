#include "tools/cli.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <tuple>

#include "nearnash/error.h"

namespace nearnash::cli {
namespace {

std::atomic<bool> stop_requested;
std::atomic<int> caught_signal;
std::atomic<bool> before_work;

void OnSignal(int signal) {
  if (!stop_requested) caught_signal = signal;
  if (!stop_requested.exchange(true)) {
    if (before_work) alarm(1);
  } else if (signal == SIGALRM && before_work) {
    std::ignore = write(STDERR_FILENO, kStoppedBeforeWork.data(), kStoppedBeforeWork.size());
    _exit(kSignalBase + caught_signal);
  }
}

// One that is ignored, as under nohup, or that a profiler handles, is left as it is.
void CatchIfFatal(int signal) {
  struct sigaction before {};
  if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) {
    std::signal(signal, OnSignal);
  }
}

}  // namespace

Command::Command(std::string_view command_name, std::string_view command_summary,
                 int (*command_run)(const Arguments&))
    : name(command_name), summary(command_summary), run(command_run) {
  Commands().push_back(this);
}

std::vector<const Command*>& Commands() {
  static std::vector<const Command*> commands;
  return commands;
}

std::optional<Parsed> Parse(const Arguments& arguments, std::string_view usage,
                            po::options_description& options, size_t least, size_t most) {
  options.add_options()("help,h", "print this help");
  // Guessing from a prefix would let a new option change the meaning of old scripts.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const auto tokens = po::command_line_parser(arguments).options(options).style(style).run();
  Parsed parsed{.operands = po::collect_unrecognized(tokens.options, po::include_positional)};
  po::store(tokens, parsed.options);
  if (parsed.options.count("help") != 0) {
    std::cout << "usage: nearnash " << usage << "\n\n" << options;
    return std::nullopt;
  }
  po::notify(parsed.options);
  if (parsed.operands.size() < least || parsed.operands.size() > most) {
    throw InputError(fmt::format("too {} arguments\nusage: nearnash {}",
                                 parsed.operands.size() < least ? "few" : "many", usage));
  }
  return parsed;
}

const std::atomic<bool>& CatchSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGALRM}) std::signal(signal, OnSignal);
  for (const int signal :
       {SIGHUP, SIGQUIT, SIGPIPE, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF, SIGIO, SIGPWR}) {
    CatchIfFatal(signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) CatchIfFatal(signal);
  return stop_requested;
}

void StopAbruptlyBeforeWork() { before_work = true; }

void WorkBegins() { before_work = false; }

int CaughtSignal() { return caught_signal; }

void Warn(std::string_view message) { fmt::print(stderr, "warning: {}\n", message); }

}  // namespace nearnash::cli

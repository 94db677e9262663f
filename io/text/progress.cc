#include "io/text/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace nearnash {
namespace {

constexpr double kRedrawSeconds = 0.2;
constexpr double kFirstLineSeconds = 5;
constexpr double kLongestSilenceSeconds = 300;
constexpr size_t kBarWidth = 24;

std::string Duration(double seconds) {
  const long whole = std::lround(std::min(seconds, 1e9));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Bar(double fraction) {
  const auto filled = static_cast<size_t>(fraction * kBarWidth);
  return fmt::format("[{:<{}}] ", std::string(filled, '#'), kBarWidth);
}

}  // namespace

Progress::Progress(bool quiet)
    : quiet_(quiet),
      terminal_(isatty(STDERR_FILENO) != 0),
      next_seconds_(terminal_ ? kRedrawSeconds : kFirstLineSeconds) {}

void Progress::Update(std::optional<double> fraction, std::string_view detail) {
  if (quiet_) return;
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (fraction && !first_fraction_) {
    first_fraction_ = fraction;
    first_seconds_ = seconds;
  }
  if (seconds < next_seconds_) return;
  next_seconds_ =
      seconds + (terminal_ ? kRedrawSeconds
                           : std::clamp(seconds / 2, kFirstLineSeconds, kLongestSilenceSeconds));

  std::string line = Duration(seconds);
  if (fraction) {
    const double done = std::clamp(*fraction, 0.0, 1.0);
    line = fmt::format("{}{:3}%  {}", terminal_ ? Bar(done) : "", std::floor(100 * done), line);
    if (done > *first_fraction_) {
      const double left = (seconds - first_seconds_) * (1 - done) / (done - *first_fraction_);
      line += fmt::format(", {} left", Duration(left));
    }
  }
  line += fmt::format("  {}", detail);
  // A line that wraps could not be redrawn.
  if (terminal_) line = fmt::format("\r{:.{}}\033[K", line, TerminalWidth() - 1);
  // Unchecked: a log on a full disk must not end the work.
  std::fprintf(stderr, terminal_ ? "%s" : "%s\n", line.c_str());
  visible_ = terminal_;
}

void Progress::Clear() {
  if (visible_) std::fputs("\r\033[K", stderr);
  visible_ = false;
}

}  // namespace nearnash

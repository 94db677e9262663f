// Shows how far long work has got, on standard error.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace nearnash {

// A bar with a time estimate on a terminal; in a log, plain lines that grow rarer with time. Work
// that ends quickly shows nothing. Calls must come one at a time.
class Progress {
 public:
  explicit Progress(bool quiet = false);
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Cheap enough to call often. Without a fraction, only the time so far and the detail are shown.
  void Update(std::optional<double> fraction, std::string_view detail);
  // Removes the bar until the next update, so that something else can be printed.
  void Clear();

 private:
  bool quiet_;
  bool terminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_seconds_;
  // The estimate uses the rate since the first fraction, since resumed work starts part-way.
  std::optional<double> first_fraction_;
  double first_seconds_ = 0;
};

}  // namespace nearnash

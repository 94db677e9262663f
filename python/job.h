// Long work for Python. Only Python's main thread can see Ctrl-C, so the work goes to another
// thread while the caller waits, without the GIL, and passes on its warnings and progress.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "io/text/progress.h"
#include "python/bindings.h"

namespace nearnash::python {

class Job {
 public:
  // `progress` is True for the command's bar, False, or a function of (fraction, detail).
  explicit Job(nb::handle progress = Py_False)
      : callback_(PyCallable_Check(progress.ptr()) != 0 ? progress : nb::handle()),
        bar_(callback_.is_valid() || !nb::bool_(progress)) {}

  // For the work, on any thread.
  const std::atomic<bool>* stop() const { return &stop_; }
  std::function<void(std::string_view)> warn() {
    return [this](std::string_view message) {
      const std::scoped_lock lock(mutex_);
      news_.warnings.emplace_back(message);
    };
  }
  void Report(std::optional<double> fraction, std::string detail) {
    const std::scoped_lock lock(mutex_);
    news_.progress = {fraction, std::move(detail)};
  }

  // If a signal handler, a warning filter or the callback raises, this stops the work, waits for it
  // to save its state, and lets that exception through.
  template <class Work>
  auto Run(Work work) {
    auto result = std::async(std::launch::async, std::move(work));
    try {
      for (bool done = false; !done; Attend()) {
        const nb::gil_scoped_release release;
        done = result.wait_for(kPollInterval) == std::future_status::ready;
      }
    } catch (...) {
      stop_ = true;
      const nb::gil_scoped_release release;
      result.wait();
      throw;
    }
    return result.get();
  }

 private:
  static constexpr std::chrono::milliseconds kPollInterval{50};
  static constexpr int kCallersFrame = 2;

  struct News {
    std::vector<std::string> warnings;
    std::optional<std::pair<std::optional<double>, std::string>> progress;
  };

  News TakeNews() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(news_, {});
  }

  void Attend() {
    const News news = TakeNews();
    for (const std::string& message : news.warnings) {
      bar_.Clear();
      nb::module_::import_("warnings").attr("warn")(Text(message), nb::none(), kCallersFrame);
    }
    if (news.progress) {
      const auto& [fraction, detail] = *news.progress;
      bar_.Update(fraction, detail);
      if (callback_.is_valid()) callback_(fraction, detail);
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

  nb::handle callback_;
  Progress bar_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  News news_;
};

}  // namespace nearnash::python

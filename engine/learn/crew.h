// Shares out passes of some microseconds each. A parallel loop of TBB's moves a dozen cache lines
// between cores to start and end, which between sockets takes as long as such a pass. A crew's
// helpers are TBB tasks that stay for the next pass, and each gets its part through one line.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace nearnash {

class Crew {
 public:
  // Refers to a function of a part's number.
  struct Work {
    template <class Function>
    static Work Of(const Function& function) {
      return {&function,
              [](const void* f, size_t part) { (*static_cast<const Function*>(f))(part); }};
    }
    void operator()(size_t part) const { call(function, part); }

    const void* function;
    void (*call)(const void*, size_t);
  };

  struct Effort {
    size_t own_parts = 0;
    double own_seconds = 0;
    double helpers_seconds = 0;
  };

  // Does parts 0 to parts - 1. While a helper stays it gets the same part, whose data it has at
  // hand. The caller does those that no idle thread takes. Helpers flush denormals.
  Effort Run(size_t parts, Work work);

 private:
  struct Seat;

  static void Call(const std::shared_ptr<Seat>& seat);
  static void Serve(Seat& seat);

  // For the parts after the first. A helper may arrive after the crew is gone.
  std::vector<std::shared_ptr<Seat>> seats_;
};

}  // namespace nearnash

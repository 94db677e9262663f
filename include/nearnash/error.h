#pragma once

#include <stdexcept>

namespace nearnash {

// Something that the user gave us is refused. Any other exception is a failure of the machine or
// of the program. The command line maps the two to exit statuses 2 and 1.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace nearnash

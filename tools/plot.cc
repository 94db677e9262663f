// Figures are drawn by the Python package, so this command only hands over to it.
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "tools/cli.h"

namespace nearnash::cli {
namespace {

constexpr const char* kPlotter = "nearnash-plot";

int RunPlot(const Arguments& arguments) {
  // The one beside this program belongs to it, even if its environment is not activated.
  std::error_code ignored;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(kPlotter);
  Arguments words = arguments;
  words.insert(words.begin(), std::filesystem::exists(beside, ignored) ? beside : kPlotter);
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execvp(pointers[0], pointers.data());
  throw std::system_error(
      errno, std::generic_category(),
      "plots need the Python package (`pip install .`); cannot run " + words[0]);
}

const Command kPlot("plot", "draw a results file's figures, or write an HTML report", RunPlot);

}  // namespace
}  // namespace nearnash::cli

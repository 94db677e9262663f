#include <ostream>
#include <system_error>

#include "io/text/output_file.h"
#include "nearnash/error.h"
#include "python/bindings.h"

namespace nearnash::python {
namespace {

void TranslateError(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(static_cast<PyObject*>(input_error), Text(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), Text(error.what())).ptr());
  }
}

void BindErrors(nb::module_& module) {
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      "nearnash.InputError", "Bad input, with the message that the command line gives.",
      PyExc_ValueError, nullptr);
  if (input_error == nullptr) throw nb::python_error();
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(TranslateError, input_error);
}

void BindFiles(nb::module_& module) {
  module.def("check_output_path", CheckOutputPath);
  module.def("write_file", [](const Path& path, const nb::bytes& content, bool force) {
    const std::string_view bytes(content.c_str(), content.size());
    WriteFile(path, force, [&](std::ostream& out) { out << bytes; });
  });
}

}  // namespace
}  // namespace nearnash::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace nearnash::python;
  nb::set_leak_warnings(false);  // pandas and notebooks hold objects past the interpreter's end.
  module.attr("__version__") = NEARNASH_VERSION;
  BindErrors(module);
  BindFiles(module);
  BindGames(module);
  BindLogit(module);
  BindResults(module);
  BindSpots(module);
  BindWork(module);
}

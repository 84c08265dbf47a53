#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "scenes/scene_table.hpp"

namespace orrery::python {
namespace {

// Messages speak of the command line's flags, which are keywords here.
std::string in_python_terms(std::string message) {
  using Swap = std::pair<std::string_view, std::string_view>;
  for (const auto& [flag, keyword] : {Swap{"--force", "overwrite=True"}, Swap{"--units ", "units="},
                                      Swap{"--units", "units="}, Swap{"--set ", ""}}) {
    for (size_t at = message.find(flag); at != std::string::npos;
         at = message.find(flag, at + keyword.size())) {
      message.replace(at, flag.size(), keyword);
    }
  }
  return message;
}

template <class Failure>
void translate(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          // Unlike PyErr_SetString, this takes text that is not valid UTF-8.
          PyErr_Format(static_cast<PyObject*>(python_type), "%s", in_python_terms(failure.what()).c_str());
        }
      },
      type.ptr());
}

void bind_errors(nb::module_& module) {
  PyObject* error =
      PyErr_NewExceptionWithDoc("orrery.Error", "The work failed.", PyExc_RuntimeError, nullptr);
  PyObject* usage = PyErr_NewExceptionWithDoc(
      "orrery.UsageError", "The request made no sense.",
      nb::make_tuple(nb::handle(error), nb::handle(PyExc_ValueError)).ptr(), nullptr);
  module.attr("Error") = nb::handle(error);
  module.attr("UsageError") = nb::handle(usage);
  // The last one registered is tried first.
  translate<Error>(error);
  translate<UsageError>(usage);
}

void bind_tables(nb::module_& module) {
  module.def(
      "scenes",
      [] {
        nb::dict scenes;
        for (const SceneInfo& scene : scene_table()) scenes[scene.name.c_str()] = scene.description;
        return scenes;
      },
      "The built-in scenes' descriptions, by name.");
  module.def(
      "devices",
      [] {
        std::vector<std::string> names;
        for (const Device device : available_devices()) names.push_back(device.name());
        return names;
      },
      "'cpu', then 'gpu:K' for each GPU that can be used.");
  module.def("kind_names", [] {
    std::vector<std::string_view> names(kKindCount);
    for (size_t k = 0; k < names.size(); ++k) names[k] = kind_name(static_cast<Kind>(k));
    return names;
  });
  module.def("in_python_terms", in_python_terms);
}

}  // namespace
}  // namespace orrery::python

NB_MODULE(_core, module) {
  using namespace orrery::python;
  nb::set_leak_warnings(false);
  module.attr("__version__") = ORRERY_VERSION;
  bind_errors(module);
  bind_tables(module);
  bind_field(module);
  bind_simulation(module);
}

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "scenes/scene_table.hpp"

namespace orrery::python {
namespace {

std::string as_keyword(const Suggestion& setting) {
  if (setting.value == "true") return setting.key + "=True";
  return setting.key + "=" + (setting.value.empty() ? "..." : '"' + setting.value + '"');
}

void raise(nb::handle type, const Error& failure) {
  const nb::object error = type(to_str(failure.describe(as_keyword)));
  nb::list suggestions;
  for (const Suggestion& setting : failure.suggestions())
    suggestions.append(nb::make_tuple(setting.key, to_str(setting.value)));
  error.attr("code") = code_name(failure.code());
  error.attr("suggestions") = suggestions;
  PyErr_SetObject(type.ptr(), error.ptr());
}

template <class Failure>
void translate(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          raise(static_cast<PyObject*>(python_type), failure);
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
  // For an error that Python code raises.
  nb::handle(error).attr("code") = code_name(ErrorCode::Failed);
  nb::handle(usage).attr("code") = code_name(ErrorCode::BadRequest);
  nb::handle(error).attr("suggestions") = nb::tuple();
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

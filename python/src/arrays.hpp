#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "workspace.hpp"

namespace orrery::python {

namespace nb = nanobind;

// Anything that speaks DLPack or the buffer protocol.
using InputArray = nb::ndarray<nb::ro>;

// Throws a UsageError unless the array is of floats, with shape (rows, 3) or, for a width of 1, (rows,).
ArrayView view_of(const InputArray& array, std::string_view name, size_t width,
                  std::optional<size_t> rows = {});

inline Array gather(const ArrayView& view) { return workspace(view.device).gather(view); }

// Both keep the memory alive for as long as Python refers to it.
nb::object to_numpy(const Array& array);
nb::object to_dlpack(const Array& array);

void bind_field(nb::module_& module);
void bind_simulation(nb::module_& module);

// Names from files need not be valid UTF-8.
inline nb::object to_str(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

}  // namespace orrery::python

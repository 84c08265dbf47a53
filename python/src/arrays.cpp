#include "arrays.hpp"

#include <fmt/ranges.h>

#include <array>
#include <span>

namespace orrery::python {
namespace {

template <class Framework>
nb::object hand_over(const Array& array) {
  const nb::capsule owner(new std::shared_ptr<void>(array.memory),
                          [](void* memory) noexcept { delete static_cast<std::shared_ptr<void>*>(memory); });
  const std::array shape{array.rows, array.width};
  return nb::ndarray<Framework>(array.memory.get(), array.width > 1 ? 2 : 1, shape.data(), owner, nullptr,
                                array.is_single ? nb::dtype<float>() : nb::dtype<double>(),
                                array.device.gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                array.device.gpu.value_or(0))
      .cast();
}

Device device_of(const InputArray& array, std::string_view name) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return {};
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value) return {array.device_id()};
  throw UsageError(fmt::format("{} is on a device that is neither the CPU nor a CUDA GPU", name));
}

}  // namespace

ArrayView view_of(const InputArray& array, std::string_view name, size_t width, std::optional<size_t> rows) {
  const bool is_single = array.dtype() == nb::dtype<float>();
  if (!is_single && array.dtype() != nb::dtype<double>())
    throw UsageError(fmt::format("{} must be float32 or float64", name));
  const bool fits = array.ndim() == (width > 1 ? 2 : 1) && (width == 1 || array.shape(1) == width) &&
                    array.shape(0) == rows.value_or(array.shape(0));
  if (!fits) {
    throw UsageError(fmt::format("{} must have shape ({},{}), not ({}{})", name,
                                 rows ? fmt::to_string(*rows) : "N", width > 1 ? " 3" : "",
                                 fmt::join(std::span(array.shape_ptr(), array.ndim()), ", "),
                                 array.ndim() == 1 ? "," : ""));
  }
  if (array.shape(0) == 0 || array.shape(0) > kMaxBodies) {
    throw UsageError(fmt::format("{} must have between 1 and {} rows", name, kMaxBodies));
  }
  return {array.data(), array.shape(0),         width, array.stride(0), width > 1 ? array.stride(1) : 0,
          is_single,    device_of(array, name), name};
}

nb::object to_numpy(const Array& array) { return hand_over<nb::numpy>(array); }
nb::object to_dlpack(const Array& array) { return hand_over<nb::array_api>(array); }

}  // namespace orrery::python

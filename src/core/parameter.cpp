#include "core/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/names.hpp"

namespace orrery {
namespace {

struct Reader {
  const Parameter& parameter;
  std::string_view text;
  const Units& units;

  void check_range(double value) const {
    if (value < parameter.min) {
      throw UsageError(parameter.min == kAboveZero
                           ? fmt::format("must be above 0, not {}", text)
                           : fmt::format("must be at least {}, not {}", parameter.min, text));
    }
    if (value > parameter.max)
      throw UsageError(fmt::format("must be at most {}, not {}", parameter.max, text));
  }

  void operator()(double* field) const {
    const double value = parse_quantity(text, parameter.dimension, units);
    check_range(value);
    *field = value;
  }

  void operator()(int64_t* field) const {
    // As a real first, so that 1e6 is a count too.
    double real = 0;
    (*this)(&real);
    int64_t exact = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
    if (error == std::errc() && end == text.data() + text.size()) {
      *field = exact;
    } else if (real == std::floor(real) && std::abs(real) <= 0x1p53) {
      *field = static_cast<int64_t>(real);
    } else {
      throw UsageError(fmt::format("'{}' is not a whole number that fits 64 bits", text));
    }
  }

  void operator()(bool* field) const {
    const bool on = text == "true" || text == "on" || text == "yes" || text == "1";
    const bool off = text == "false" || text == "off" || text == "no" || text == "0";
    if (!on && !off) throw UsageError(fmt::format("must be true or false, not '{}'", text));
    *field = on;
  }

  void operator()(std::string* field) const {
    if (!parameter.choices.empty() && std::ranges::count(parameter.choices, text) == 0) {
      throw UsageError(ErrorCode::UnknownName, unknown_name_message("value", text, parameter.choices));
    }
    *field = text;
  }

  template <class T>
  void operator()(std::optional<T>* field) const {
    if (text == "auto") return field->reset();
    T value{};
    (*this)(&value);
    *field = value;
  }
};

struct Writer {
  template <class T>
  std::string operator()(T* field) const {
    return fmt::to_string(*field);
  }

  template <class T>
  std::string operator()(std::optional<T>* field) const {
    return *field ? fmt::to_string(**field) : "auto";
  }
};

}  // namespace

void Parameter::set(std::string_view value, const Units& units) const {
  try {
    std::visit(Reader{*this, value, units}, field);
  } catch (const UsageError& error) {
    throw UsageError(error.code() == ErrorCode::BadRequest
                         ? Error(ErrorCode::BadValue, error.cause()).within(name)
                         : error.within(name));
  }
}

std::string Parameter::text() const { return std::visit(Writer{}, field); }

}  // namespace orrery

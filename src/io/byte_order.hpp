#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace orrery {

// Compilers turn these shifts into one instruction.
constexpr uint32_t swap_bytes(uint32_t word) {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >> 24);
}

constexpr uint64_t swap_bytes(uint64_t word) {
  return (uint64_t{swap_bytes(static_cast<uint32_t>(word))} << 32) |
         swap_bytes(static_cast<uint32_t>(word >> 32));
}

template <class T>
using WordOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T>
T load(const char* bytes, std::endian order) {
  WordOf<T> word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::bit_cast<T>(order == std::endian::native ? word : swap_bytes(word));
}

template <class T>
T load(std::string_view bytes, std::endian order) {
  return load<T>(&bytes.front(), order);
}

template <class T>
void store(char* bytes, T value, std::endian order) {
  auto word = std::bit_cast<WordOf<T>>(value);
  if (order != std::endian::native) word = swap_bytes(word);
  std::memcpy(bytes, &word, sizeof word);
}

// A float if `width` is 4, else a double.
inline double load_real(const char* bytes, size_t width, std::endian order) {
  return width == sizeof(float) ? load<float>(bytes, order) : load<double>(bytes, order);
}

// A whole number of 1 to 8 bytes.
inline uint64_t load_unsigned(const char* bytes, size_t width, std::endian order) {
  uint64_t value = 0;
  for (size_t k = 0; k < width; ++k)
    value = value << 8 | static_cast<unsigned char>(bytes[order == std::endian::big ? k : width - 1 - k]);
  return value;
}

inline int64_t load_signed(const char* bytes, size_t width, std::endian order) {
  const size_t unused_bits = 64 - 8 * width;
  return static_cast<int64_t>(load_unsigned(bytes, width, order) << unused_bits) >> unused_bits;
}

inline void store_real(char* bytes, double value, size_t width, std::endian order) {
  width == sizeof(float) ? store(bytes, static_cast<float>(value), order) : store(bytes, value, order);
}

inline constexpr std::array kByteOrders{std::endian::little, std::endian::big};

}  // namespace orrery

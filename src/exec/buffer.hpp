#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace orrery {

// An uninitialized array in the memory of an Exec.
template <class T, class Exec>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t count) { resize(count); }
  Buffer(Exec& exec, std::span<const T> host) { upload(exec, host); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }

  T* data() const { return memory_.get(); }
  size_t size() const { return size_; }

  // Growing past the largest size so far loses the contents.
  T* resize(size_t count) {
    if (count > capacity_) {
      *this = {};
      memory_.reset(static_cast<T*>(Exec::allocate(count * sizeof(T))));
      capacity_ = count;
    }
    size_ = count;
    return data();
  }

  void upload(Exec& exec, std::span<const T> host) {
    exec.copy(resize(host.size()), host.data(), host.size());
    exec.synchronize();
  }

  std::vector<T> download(Exec& exec) const {
    std::vector<T> host(size_);
    exec.copy(host.data(), data(), size_);
    exec.synchronize();
    return host;
  }

  void copy_from(Exec& exec, const Buffer& other) {
    exec.copy(resize(other.size()), other.data(), other.size());
  }

  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  struct Release {
    void operator()(T* memory) const { Exec::release(memory); }
  };

  std::unique_ptr<T, Release> memory_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace orrery

#include "io/png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/atomic_file.hpp"

namespace orrery {
namespace {

// The letter cases say: not needed to show the picture, private, and safe for an editor to copy.
constexpr std::array<png_byte, 5> kAttachmentChunk{"orRy"};
constexpr size_t kLargestChunk = size_t{64} << 20;
constexpr int kCompression = 3;  // nearly as small as the default on star fields, and far quicker

[[noreturn]] void throw_error(png_structp /*png*/, png_const_charp message) { throw Error(message); }
void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct Writing {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);

  ~Writing() { png_destroy_write_struct(&png, &info); }
};

struct Reading {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);

  ~Reading() { png_destroy_read_struct(&png, &info, nullptr); }
};

void put(png_structp png, png_bytep bytes, size_t count) {
  static_cast<AtomicFile*>(png_get_io_ptr(png))->write({reinterpret_cast<const char*>(bytes), count});
}

void take(png_structp png, png_bytep bytes, size_t count) {
  auto& file = *static_cast<std::ifstream*>(png_get_io_ptr(png));
  if (!file.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
    throw Error("it is cut off");
}

PngExtras extras_of(std::ifstream& file) {
  const Reading reading;
  if (reading.info == nullptr) throw std::bad_alloc();
  png_set_read_fn(reading.png, &file, take);
  png_set_crc_action(reading.png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_set_chunk_malloc_max(reading.png, kLargestChunk);
  png_set_keep_unknown_chunks(reading.png, PNG_HANDLE_CHUNK_ALWAYS, kAttachmentChunk.data(), 1);
  png_read_info(reading.png, reading.info);

  PngExtras extras;
  png_textp texts = nullptr;
  const int text_count = png_get_text(reading.png, reading.info, &texts, nullptr);
  for (int i = 0; i < text_count; ++i) extras.texts[texts[i].key] = texts[i].text;
  png_unknown_chunkp chunk = nullptr;
  if (png_get_unknown_chunks(reading.png, reading.info, &chunk) > 0) {
    extras.attachment.assign(chunk->data, chunk->data + chunk->size);
  }
  return extras;
}

}  // namespace

void write_png(const std::filesystem::path& path, const Image& image, bool overwrite,
               const PngExtras& extras) {
  AtomicFile file(path, overwrite);
  const Writing writing;
  if (writing.info == nullptr) throw std::bad_alloc();
  png_set_write_fn(writing.png, &file, put, [](png_structp) {});
  png_set_compression_level(writing.png, kCompression);
  png_set_IHDR(writing.png, writing.info, image.width, image.height, 8, PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(writing.png, writing.info, PNG_sRGB_INTENT_PERCEPTUAL);
  for (const auto& [key, value] : extras.texts) {
    const png_text text{.compression = PNG_ITXT_COMPRESSION_NONE,
                        .key = const_cast<char*>(key.c_str()),
                        .text = const_cast<char*>(value.c_str())};
    png_set_text(writing.png, writing.info, &text, 1);
  }
  png_write_info(writing.png, writing.info);
  if (!extras.attachment.empty()) {
    png_write_chunk(writing.png, kAttachmentChunk.data(),
                    reinterpret_cast<png_const_bytep>(extras.attachment.data()), extras.attachment.size());
  }
  for (size_t y = 0; y < static_cast<size_t>(image.height); ++y) {
    png_write_row(writing.png, &image.pixels.at(y * 3 * image.width));
  }
  png_write_end(writing.png, nullptr);
  file.commit();
}

bool is_png(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return false;
  std::array<png_byte, 8> signature{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(signature.data()), signature.size());
  return png_sig_cmp(signature.data(), 0, signature.size()) == 0;
}

PngExtras read_png_extras(const std::filesystem::path& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    return extras_of(file);
  } catch (const Error& error) {
    throw error.within(path.string());
  }
}

Image decode_png(std::string_view bytes, const std::string& name) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> guard(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) != 0) {
    png.format = PNG_FORMAT_RGB;
    require_host_memory(3.0 * png.width * png.height, name);
    Image image{static_cast<int>(png.width), static_cast<int>(png.height)};
    image.pixels.resize(size_t{3} * png.width * png.height);
    if (png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) != 0) return image;
  }
  throw Error(fmt::format("{}: {}", name, static_cast<const char*>(png.message)));
}

Image read_png(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return decode_png(std::string(std::istreambuf_iterator<char>(file), {}), path.string());
}

}  // namespace orrery

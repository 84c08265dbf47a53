#include "render/headless_context.hpp"

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "render/gl.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

namespace orrery {
namespace {

// EGL reads its list of drivers once, so the Mesa that ./run provides goes at the end of it beforehand.
void offer_own_mesa() {
  const char* prefix = std::getenv("ORRERY_MEDIA_PREFIX");
  if (prefix == nullptr) return;
  const std::string folders = std::string("/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:") + prefix +
                              "/share/glvnd/egl_vendor.d";
  setenv("__EGL_VENDOR_LIBRARY_DIRS", folders.c_str(), 0);
  // That list names the library without its folder, which stays off the search path so as not to shadow the
  // system's. EGL finds it all the same if it is loaded already.
  if (dlopen("libEGL_mesa.so.0", RTLD_LAZY) == nullptr)
    dlopen((std::string(prefix) + "/lib/libEGL_mesa.so.0").c_str(), RTLD_LAZY);
}

// Each driver's devices, hardware first, then whatever Mesa can do without one.
std::vector<EGLDisplay> candidate_displays() {
  std::array<EGLDeviceEXT, 16> devices{};
  EGLint count = 0;
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  if (query != nullptr) query(devices.size(), devices.data(), &count);
  std::vector<EGLDisplay> displays;
  displays.reserve(count + 1);
  for (EGLint i = 0; i < count; ++i)
    displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices.at(i), nullptr));
  displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr));
  return displays;
}

}  // namespace

struct HeadlessContext::Handles {
  EGLDisplay display = EGL_NO_DISPLAY;
  EGLContext context = EGL_NO_CONTEXT;

  ~Handles() {
    if (context == EGL_NO_CONTEXT) return;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
  }
};

HeadlessContext::HeadlessContext() {
  constexpr std::array<EGLint, 7> kVersion{EGL_CONTEXT_MAJOR_VERSION,
                                           4,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           3,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_NONE};
  offer_own_mesa();
  for (EGLDisplay display : candidate_displays()) {
    if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE)
      continue;
    handles_ = std::make_unique<Handles>(
        display, eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion.data()));
    if (handles_->context == EGL_NO_CONTEXT) continue;
    if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, handles_->context) == EGL_FALSE) continue;
    load_gl(eglGetProcAddress);
    return;
  }
  throw Error(
      "no EGL driver here gives OpenGL 4.3. Install a graphics driver or Mesa, or start Orrery with ./run, "
      "which provides Mesa");
}

HeadlessContext::~HeadlessContext() = default;

}  // namespace orrery

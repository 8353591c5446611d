#include "worker/cuda/driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "base/error.hpp"

namespace cotenant::worker::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

std::string visibility_note() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr ? "" : fmt::format(" (CUDA_VISIBLE_DEVICES is \"{}\")", visible);
}

template <typename... Arguments>
CUresult Driver::call(const char* function, Arguments... arguments) const {
  void* const address = library_ == nullptr ? nullptr : dlsym(library_, function);
  return address == nullptr ? CUDA_ERROR_NOT_FOUND
                            : reinterpret_cast<CUresult (*)(Arguments...)>(address)(arguments...);
}

template <typename... Arguments>
void Driver::ask(const char* function, Arguments... arguments) const {
  const CUresult status = call(function, arguments...);
  if (status == CUDA_SUCCESS) return;
  throw EnvironmentError(fmt::format("the NVIDIA driver fails in {}: {}. See whether nvidia-smi works",
                                     function, describe(status)));
}

Driver::Driver() : library_(dlopen("libcuda.so.1", RTLD_LAZY)) {
  int version = 0;
  if (call("cuDriverGetVersion", &version) != CUDA_SUCCESS || version == 0) {
    throw EnvironmentError(
        "no NVIDIA driver: libcuda.so.1 cannot be loaded. Install the driver, start the container with a "
        "GPU, or use --device virtual");
  }
  // A driver serves every runtime of its major version.
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw EnvironmentError(
        fmt::format("the NVIDIA driver supports CUDA up to {}, and this cotenant was built with CUDA {}. "
                    "Update the driver, or build with an older CUDA Toolkit",
                    version_text(version), version_text(CUDA_VERSION)));
  }
  const CUresult status = call("cuInit", 0U);
  if (status == CUDA_ERROR_NO_DEVICE) {
    throw EnvironmentError(
        fmt::format("the NVIDIA driver shows no GPU{}. See what nvidia-smi lists, or use --device virtual",
                    visibility_note()));
  }
  if (status != CUDA_SUCCESS) {
    throw EnvironmentError(fmt::format("CUDA cannot start{}: {}. See whether nvidia-smi works",
                                       visibility_note(), describe(status)));
  }
}

std::string Driver::describe(CUresult status) const {
  const char* text = nullptr;
  call("cuGetErrorString", status, &text);
  return fmt::format("{} (error {})", text == nullptr ? "an unknown error" : text, static_cast<int>(status));
}

CUdevice Driver::device(int ordinal) const {
  CUdevice handle = 0;
  ask("cuDeviceGet", &handle, ordinal);
  return handle;
}

int Driver::gpu_count() const {
  int count = 0;
  ask("cuDeviceGetCount", &count);
  return count;
}

std::string Driver::name(int ordinal) const {
  std::array<char, 256> text{};
  ask("cuDeviceGetName", text.data(), static_cast<int>(text.size()) - 1, device(ordinal));
  return text.data();
}

std::string Driver::uuid(int ordinal) const {
  CUuuid id{};
  ask("cuDeviceGetUuid_v2", &id, device(ordinal));
  std::string text = "GPU";
  for (int place = 0; place < 16; ++place) {
    if (place == 0 || place == 4 || place == 6 || place == 8 || place == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(id.bytes[place]));
  }
  return text;
}

Bytes Driver::memory(int ordinal) const {
  std::size_t size = 0;
  ask("cuDeviceTotalMem_v2", &size, device(ordinal));
  return {static_cast<std::int64_t>(size)};
}

int Driver::attribute(int ordinal, CUdevice_attribute which) const {
  int value = 0;
  ask("cuDeviceGetAttribute", &value, which, device(ordinal));
  return value;
}

}  // namespace cotenant::worker::cuda

#include <nvml.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

// Stands in for NVML, with the one card of mock_cuda.cpp. The functions named in MOCK_NVML_FAILS fail.
namespace {

int the_card = 0;

bool fails(std::string_view function) {
  const char* failing = std::getenv("MOCK_NVML_FAILS");
  return failing != nullptr && std::string_view(failing).find(function) != std::string_view::npos;
}

template <typename Value>
nvmlReturn_t tell(std::string_view function, Value* place, Value value) {
  if (fails(function)) return NVML_ERROR_NO_PERMISSION;
  *place = value;
  return NVML_SUCCESS;
}

nvmlReturn_t tell_text(char* place, const char* text, unsigned size) {
  std::strncpy(place, text, size);
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

nvmlReturn_t nvmlInit_v2() {
  return fails(__func__) ? NVML_ERROR_NO_PERMISSION : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  return tell(__func__, count, 1U);
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, nvmlDevice_t* card) {
  return tell(__func__, card, reinterpret_cast<nvmlDevice_t>(&the_card));
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* /*uuid*/, nvmlDevice_t* card) {
  return tell(__func__, card, reinterpret_cast<nvmlDevice_t>(&the_card));
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t /*card*/, char* text, unsigned size) {
  return tell_text(text, "GPU-00000000-0000-0000-0000-000000000000", size);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t /*card*/, char* text, unsigned size) {
  return tell_text(text, "Mock GPU", size);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t /*card*/, unsigned* count,
                                                     nvmlProcessInfo_t* /*processes*/) {
  const bool busy = std::getenv("MOCK_NVML_BUSY") != nullptr;
  const nvmlReturn_t status = tell(__func__, count, busy ? 2U : 0U);
  return status == NVML_SUCCESS && busy ? NVML_ERROR_INSUFFICIENT_SIZE : status;
}

// 1 MiB more is in use each time that it is asked.
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t /*card*/, nvmlMemory_t* memory) {
  static unsigned long long used = 0;
  used += 1 << 20;
  return tell(__func__, memory, {.total = 1 << 30, .free = (1 << 30) - used, .used = used});
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t /*card*/, unsigned* /*enabled*/, unsigned* /*pending*/) {
  return fails(__func__) ? NVML_ERROR_NO_PERMISSION : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t /*card*/, unsigned long long* reasons) {
  return tell(__func__, reasons, 0ULL);
}
}
// NOLINTEND(readability-identifier-naming)

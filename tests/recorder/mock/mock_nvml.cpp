#include <cstdlib>
#include <cstring>
#include <string_view>

// Stands in for NVML, with the one card of mock_cuda.cpp. The functions named in MOCK_NVML_FAILS fail.
namespace {

constexpr int not_supported = 3;
constexpr int no_permission = 4;
constexpr int insufficient_size = 7;
int the_card = 0;

bool fails(std::string_view function) {
  const char* failing = std::getenv("MOCK_NVML_FAILS");
  return failing != nullptr && std::string_view(failing).find(function) != std::string_view::npos;
}

template <typename Value>
int tell(std::string_view function, Value* place, Value value) {
  if (fails(function)) return no_permission;
  *place = value;
  return 0;
}

int tell_text(char* place, const char* text, unsigned size) {
  std::strncpy(place, text, size);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

struct MockMemory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

int nvmlInit_v2() {
  return fails(__func__) ? no_permission : 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  return tell(__func__, count, 1U);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** card) {
  return tell<void*>(__func__, card, &the_card);
}

int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** card) {
  return tell<void*>(__func__, card, &the_card);
}

int nvmlDeviceGetUUID(void* /*card*/, char* text, unsigned size) {
  return tell_text(text, "GPU-00000000-0000-0000-0000-000000000000", size);
}

int nvmlDeviceGetName(void* /*card*/, char* text, unsigned size) {
  return tell_text(text, "Mock GPU", size);
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, unsigned* count, void* /*processes*/) {
  const bool busy = std::getenv("MOCK_NVML_BUSY") != nullptr;
  const int status = tell(__func__, count, busy ? 2U : 0U);
  return status == 0 && busy ? insufficient_size : status;
}

// 1 MiB more is in use each time that it is asked.
int nvmlDeviceGetMemoryInfo(void* /*card*/, MockMemory* memory) {
  static unsigned long long used = 0;
  used += 1 << 20;
  return tell(__func__, memory, {.total = 1 << 30, .free = (1 << 30) - used, .used = used});
}

int nvmlDeviceGetMigMode(void* /*card*/, unsigned* /*enabled*/, unsigned* /*pending*/) {
  return fails(__func__) ? no_permission : not_supported;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* reasons) {
  return tell(__func__, reasons, 0ULL);
}
}
// NOLINTEND(readability-identifier-naming)

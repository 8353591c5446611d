#include "recorder/library/cupti.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <array>
#include <span>
#include <stdexcept>
#include <vector>

namespace cotenant::recorder {
namespace {

// CUDA 11.8 to 13.x, whose records begin with the fields that translator.cpp reads.
constexpr std::uint32_t oldest_cupti = 18;
constexpr std::uint32_t first_unknown_cupti = 140000;

template <typename Function>
bool bind(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

template <typename Function>
Function* driver_function(const char* name) {
  Function* function = nullptr;
  if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) bind(driver, name, function);
  return function;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void add_matches(const std::string& pattern, std::vector<std::string>& paths) {
  glob_t found{};
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path);
  }
  globfree(&found);
}

std::vector<std::string> cupti_candidates() {
  if (const char* given = std::getenv("COTENANT_CUPTI")) return {given};
  const std::vector<std::string> loaded = loaded_libraries();
  // Two copies in one process would fight over the driver, and PyTorch brings its own.
  for (const std::string& path : loaded) {
    if (path.find("/libcupti") != std::string::npos) return {path};
  }

  int driver = 13000;
  if (auto* version = driver_function<CUresult(int*)>("cuDriverGetVersion")) version(&driver);
  std::vector<std::string> paths;
  // A CUPTI newer than the driver loads, but does not work.
  for (int major = driver / 1000; major >= 11; --major) {
    const std::string file = "libcupti.so." + std::to_string(major);
    const std::string beside_packages = "/{.,{..,../..}/{.,nvidia}/{cuda_cupti,cu1?}/lib}/" + file + "*";
    for (const std::string& path : loaded) {
      if (path.find("/libcudart") == std::string::npos && path.find("-packages/") == std::string::npos)
        continue;
      const std::string folder = path.substr(0, path.rfind('/'));
      add_matches(folder + beside_packages, paths);
    }
    paths.push_back(file);
    for (const char* toolkit :
         std::array<const char*, 5>{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                    std::getenv("CONDA_PREFIX"), "/usr/local/cuda*", "/opt/cuda"}) {
      if (toolkit != nullptr) add_matches(toolkit + ("/{lib64,lib,extras/CUPTI/lib64}/" + file + "*"), paths);
    }
  }
  return paths;
}

bool bind_all(void* library, Cupti& cupti) {
  bind(library, "cuptiActivityEnableRuntimeApi", cupti.enable_runtime_call);
  bind(library, "cuptiActivityEnableDriverApi", cupti.enable_driver_call);
  return bind(library, "cuptiActivityRegisterCallbacks", cupti.register_buffers) &&
         bind(library, "cuptiActivityRegisterTimestampCallback", cupti.register_clock) &&
         bind(library, "cuptiActivitySetAttribute", cupti.set_attribute) &&
         bind(library, "cuptiActivityEnable", cupti.enable) &&
         bind(library, "cuptiActivityDisable", cupti.disable) &&
         bind(library, "cuptiActivityFlushAll", cupti.flush) &&
         bind(library, "cuptiActivityGetNextRecord", cupti.next_record) &&
         bind(library, "cuptiActivityGetNumDroppedRecords", cupti.dropped_records) &&
         bind(library, "cuptiGetCallbackName", cupti.function_name) &&
         bind(library, "cuptiGetResultString", cupti.result_text);
}

}  // namespace

void Cupti::check(CUptiResult result, const std::string& purpose) const {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  result_text(result, &text);
  throw std::runtime_error(path + " cannot " + purpose + ": " + text +
                           ". It must be no newer than the driver, and no other profiler may be running");
}

Cupti load_cupti() {
  std::string problem = "CUPTI (libcupti.so) was not found";
  for (const std::string& path : cupti_candidates()) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    decltype(&cuptiGetVersion) get_version = nullptr;
    if (library == nullptr || !bind(library, "cuptiGetVersion", get_version)) continue;
    std::uint32_t version = 0;
    get_version(&version);
    Cupti cupti{.path = path};
    if (version >= oldest_cupti && version < first_unknown_cupti && bind_all(library, cupti)) return cupti;
    problem =
        path + " is CUPTI version " + std::to_string(version) + ", whose records this cotenant cannot read";
  }
  throw std::runtime_error(problem +
                           ". Set COTENANT_CUPTI to the libcupti.so of CUDA 11.8 to 13, which comes with the "
                           "CUDA Toolkit and with `pip install nvidia-cuda-cupti`");
}

std::string device_name(int ordinal) {
  std::array<char, 256> name{};
  if (auto* ask = driver_function<CUresult(char*, int, CUdevice)>("cuDeviceGetName")) {
    ask(name.data(), name.size() - 1, ordinal);
  }
  return name.data();
}

bool driver_is_starting() {
  int count = 0;
  auto* ask = driver_function<CUresult(int*)>("cuDeviceGetCount");
  return ask != nullptr && ask(&count) == CUDA_ERROR_NOT_INITIALIZED;
}

MpsUse mps_use(int ordinal) {
  constexpr int mps_enabled = 133;  // CU_DEVICE_ATTRIBUTE_MPS_ENABLED, which headers before 12.3 lack.
  int enabled = 0;
  auto* ask = driver_function<CUresult(int*, int, CUdevice)>("cuDeviceGetAttribute");
  if (ask == nullptr || ask(&enabled, mps_enabled, ordinal) != CUDA_SUCCESS) return MpsUse::unknown;
  return enabled == 0 ? MpsUse::outside : MpsUse::client;
}

}  // namespace cotenant::recorder

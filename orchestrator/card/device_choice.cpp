#include "orchestrator/card/device_choice.hpp"

#include <fmt/core.h>

#include <charconv>
#include <fstream>

#include "base/error.hpp"

namespace cotenant {
namespace {

std::string first_word_of(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

DeviceChoice parse_device(const std::string& text) {
  using Kind = DeviceChoice::Kind;
  if (text == "auto") return {.kind = Kind::automatic};
  if (text == "virtual") return {.kind = Kind::virtual_device};
  if (text == "cuda") return {.kind = Kind::cuda};
  constexpr std::string_view prefix = "cuda:";
  if (text.starts_with(prefix)) {
    const std::string which = text.substr(prefix.size());
    if (which.starts_with("GPU-")) return {.kind = Kind::cuda, .gpu = {.uuid = which}};
    int ordinal = 0;
    const auto [end, error] = std::from_chars(which.data(), which.data() + which.size(), ordinal);
    if (error == std::errc{} && *end == '\0' && ordinal >= 0)
      return {.kind = Kind::cuda, .gpu = {.ordinal = ordinal}};
  }
  throw InputError(
      fmt::format("--device: \"{}\" is not a device. Use auto, virtual, cuda:0 or cuda:GPU-UUID, with a UUID "
                  "from `nvidia-smi -L`",
                  text));
}

bool has_nvidia_device(const std::filesystem::path& root) {
  std::error_code unreadable;
  // The driver's own node, Jetson's, and the library that stands for it under WSL.
  for (const char* sign :
       {"dev/nvidiactl", "dev/nvidia0", "dev/nvgpu", "dev/nvhost-gpu", "usr/lib/wsl/lib/libcuda.so.1"}) {
    if (std::filesystem::exists(root / sign, unreadable)) return true;
  }
  constexpr std::string_view nvidia = "0x10de";
  constexpr std::string_view display_controller = "0x03";
  for (const auto& device : std::filesystem::directory_iterator(root / "sys/bus/pci/devices", unreadable)) {
    if (first_word_of(device.path() / "vendor") == nvidia &&
        first_word_of(device.path() / "class").starts_with(display_controller)) {
      return true;
    }
  }
  return false;
}

bool is_virtual(const DeviceChoice& choice) {
  if (choice.kind == DeviceChoice::Kind::automatic) return !has_nvidia_device();
  return choice.kind == DeviceChoice::Kind::virtual_device;
}

}  // namespace cotenant

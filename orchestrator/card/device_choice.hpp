#pragma once

#include <filesystem>
#include <string>

#include "worker/gpu_choice.hpp"

namespace cotenant {

struct DeviceChoice {
  enum class Kind { automatic, cuda, virtual_device };

  Kind kind = Kind::automatic;
  GpuChoice gpu;
};

// "auto", "cuda:N", "cuda:GPU-UUID" or "virtual". Anything else is an InputError.
DeviceChoice parse_device(const std::string& text);

// Whether there is NVIDIA hardware, usable or not. It asks no driver: a broken one must not pass for no GPU.
bool has_nvidia_device(const std::filesystem::path& root = "/");

bool is_virtual(const DeviceChoice& choice);

}  // namespace cotenant

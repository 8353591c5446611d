#include "orchestrator/nvml.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

// nvml.h is not part of every toolkit, so the little that is needed of it stands here.
namespace cotenant {
namespace {

constexpr int success = 0;
constexpr int not_supported = 3;
constexpr int not_found = 6;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;
constexpr unsigned text_size = 96;

struct Memory {
  unsigned long long total = 0;
  unsigned long long free = 0;
  unsigned long long used = 0;
};

constexpr std::array<std::pair<unsigned long long, const char*>, 5> throttle_reasons{{
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x20, "thermal slowdown"},
    {0x40, "hardware thermal slowdown"},
    {0x80, "power brake"},
}};

Bytes bytes(unsigned long long count) {
  return {static_cast<std::int64_t>(count)};
}

}  // namespace

template <typename... Arguments>
int Nvml::call(const char* function, Arguments... arguments) const {
  void* const address = library_ == nullptr ? nullptr : dlsym(library_, function);
  return address == nullptr ? function_not_found
                            : reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

// The library stays loaded: it starts threads of its own.
Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY)) {
  if (call("nvmlInit_v2") != success) library_ = nullptr;
}

Nvml::~Nvml() {
  call("nvmlShutdown");
}

std::string Nvml::driver_version() const {
  std::array<char, text_size> text{};
  return call("nvmlSystemGetDriverVersion", text.data(), text_size) == success ? text.data() : "";
}

std::string Nvml::text_of(const char* function, Handle device) const {
  std::array<char, text_size> text{};
  return call(function, device, text.data(), text_size) == success ? text.data() : "";
}

Nvml::Handle Nvml::handle_of(const std::string& uuid) const {
  Handle device = nullptr;
  return call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) == success ? device : nullptr;
}

std::vector<CardState> Nvml::cards() const {
  unsigned count = 0;
  if (call("nvmlDeviceGetCount_v2", &count) != success) return {};
  // A card that cannot be read keeps its place, so that the others keep their numbers.
  std::vector<CardState> cards(count, {.mig_known = false});
  for (unsigned index = 0; index < count; ++index) {
    Handle card = nullptr;
    if (call("nvmlDeviceGetHandleByIndex_v2", index, &card) == success) cards[index] = read_card(card);
    cards[index].number = static_cast<int>(index);
  }
  return cards;
}

CardState Nvml::read_card(Handle card) const {
  CardState state{.uuid = text_of("nvmlDeviceGetUUID", card),
                  .name = text_of("nvmlDeviceGetName", card),
                  .processes = processes_on(card)};
  if (Memory memory; call("nvmlDeviceGetMemoryInfo", card, &memory) == success) {
    state.memory = bytes(memory.total);
    state.used_memory = bytes(memory.used);
  }
  state.mig_known = read_mig_instances(card, state.mig);
  return state;
}

std::optional<int> Nvml::processes_on(Handle card) const {
  // Given no room for the processes, it says how many there are.
  unsigned count = 0;
  const int status =
      call("nvmlDeviceGetComputeRunningProcesses_v3", card, &count, static_cast<void*>(nullptr));
  if (status != success && status != insufficient_size) return std::nullopt;
  return static_cast<int>(count);
}

bool Nvml::read_mig_instances(Handle card, std::vector<MigInstance>& instances) const {
  unsigned enabled = 0;
  unsigned pending = 0;
  const int status = call("nvmlDeviceGetMigMode", card, &enabled, &pending);
  if (status != success) return status == not_supported;
  unsigned places = 0;
  if (enabled != 0 && call("nvmlDeviceGetMaxMigDeviceCount", card, &places) != success) return false;
  bool whole = true;
  for (unsigned place = 0; place < places; ++place) {
    Handle instance = nullptr;
    if (const int found = call("nvmlDeviceGetMigDeviceHandleByIndex", card, place, &instance);
        found != success) {
      whole &= found == not_found;
      continue;
    }
    // "NVIDIA A100-SXM4-40GB MIG 1g.5gb"
    const std::string name = text_of("nvmlDeviceGetName", instance);
    const std::string uuid = text_of("nvmlDeviceGetUUID", instance);
    if (name.empty() || uuid.empty()) {
      whole = false;
    } else {
      instances.push_back({.uuid = uuid, .profile = name.substr(name.rfind(' ') + 1)});
    }
  }
  return whole;
}

std::optional<Bytes> Nvml::used_memory(const std::string& uuid) const {
  Handle card = handle_of(uuid);
  Memory memory;
  if (card == nullptr || call("nvmlDeviceGetMemoryInfo", card, &memory) != success) return std::nullopt;
  return bytes(memory.used);
}

std::optional<std::vector<std::string>> Nvml::throttling(const std::string& uuid) const {
  Handle card = handle_of(uuid);
  unsigned long long bits = 0;
  // The second is the older name.
  if (card == nullptr || (call("nvmlDeviceGetCurrentClocksEventReasons", card, &bits) != success &&
                          call("nvmlDeviceGetCurrentClocksThrottleReasons", card, &bits) != success)) {
    return std::nullopt;
  }
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : throttle_reasons) {
    if ((bits & bit) != 0) reasons.emplace_back(reason);
  }
  return reasons;
}

CardState state_of(const std::vector<CardState>& cards, const std::string& uuid) {
  const auto card = std::ranges::find(cards, uuid, &CardState::uuid);
  return card == cards.end() ? CardState{.mig_known = false} : *card;
}

}  // namespace cotenant

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "planning/fleet/read_fleet.hpp"
#include "scenario/read_profile.hpp"
#include "scenario/read_scenario.hpp"

// Seeds: configs/behaviours configs/fleets configs/gpus configs/starter.yaml configs/beside-an-llm.yaml
// The made-up folder keeps a relative `gpu:` from naming a real file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  const auto read = [](std::string_view text) {
    return yaml::Value::from_text(text, "/nonexistent/fuzz.yaml");
  };
  std::string written;
  try {
    const yaml::Value document = read({reinterpret_cast<const char*>(data), size});
    if (document.find("tenants")) {
      scenario_from(document);
      return 0;
    }
    if (document.find("services")) {
      planning::fleet_from(document);
      return 0;
    }
    written = profile_yaml(profile_from(document));
  } catch (const InputError&) {
    return 0;
  }
  if (profile_yaml(profile_from(read(written))) != written) std::abort();
  return 0;
}

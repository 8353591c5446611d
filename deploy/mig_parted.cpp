#include <fmt/core.h>

#include "deploy/formats.hpp"
#include "deploy/quoting.hpp"

namespace cotenant::deploy {

std::string mig_config_name(const Layout& layout) {
  std::string name = "cotenant";
  for (const auto& [profile, count] : mig_instances(layout)) name += fmt::format("-{}x{}", count, profile);
  constexpr std::size_t longest_label = 63;
  return is_plain_word(name) && name.size() <= longest_label ? name : identifier(name);
}

ExportedFile mig_parted_config(const Deployment& deployment) {
  std::map<std::string, std::string> configs;
  for (const Pool& pool : deployment.pools) {
    if (!mode_of(pool.layout.sharing).partitions) continue;
    std::string devices;
    for (const auto& [profile, count] : mig_instances(pool.layout)) {
      devices += fmt::format("        {}: {}\n", yaml_string(profile), count);
    }
    configs[mig_config_name(pool.layout)] = devices;
  }
  if (configs.empty()) {
    throw InputError(
        "no GPU of this result uses MIG; size or plan with `sharing: mig`, and export that result");
  }
  // The GPU Operator gives all-disabled to nodes that name no layout.
  std::string text =
      "version: v1\nmig-configs:\n  all-disabled:\n    - devices: all\n      mig-enabled: false\n";
  for (const auto& [name, devices] : configs) {
    text += fmt::format("  {}:\n    - devices: all\n      mig-enabled: true\n      mig-devices:\n{}", name,
                        devices);
  }
  return {text};
}

}  // namespace cotenant::deploy

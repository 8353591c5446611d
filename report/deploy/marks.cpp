#include "report/deploy/marks.hpp"

#include <fmt/core.h>

namespace cotenant::deploy {
namespace {

constexpr std::string_view basis_mark = "# Written by `cotenant export`";

}  // namespace

std::string with_basis(std::string text, std::string_view basis) {
  const std::size_t top = text.starts_with("#!") ? text.find('\n') + 1 : 0;
  return text.insert(top, fmt::format("{} from {}.\n", basis_mark, basis));
}

std::vector<std::string_view> export_marks() {
  return {basis_mark, "# HELP cotenant_", "kubectl logs job/cotenant-", "#SBATCH --job-name=cotenant-",
          // Version 0.1.0 wrote no basis.
          "version: v1\nflags:\n  migStrategy: ", "# Set devicePlugin.config.name to cotenant-",
          "# Gives each node its pool and its configuration.",
          "# The nodes need the labels of `cotenant export", "# Needs Kubernetes 1.34, and the DRA driver's",
          "      mig-enabled: false\n  cotenant-", "# Slurm divides a node's shards evenly",
          "# Merge these into slurm.conf."};
}

}  // namespace cotenant::deploy

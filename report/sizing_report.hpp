#pragma once

#include "planning/modes.hpp"
#include "planning/verification.hpp"
#include "report/console.hpp"
#include "report/json.hpp"

namespace cotenant {

inline constexpr std::string_view sizing_kind = "sizing";

inline constexpr std::string_view overlap_caveat =
    "Under MPS and in one process, the model leaves out caches and memory bandwidth. Real kernels that "
    "saturate "
    "them slow each other more.";

// All that `size` found.
struct SizingReport {
  Sizing sizing;
  std::optional<ModeComparison> comparison;
  std::optional<Verification> verification;
  bool interrupted = false;

  // The point to deploy: the recommended one, unless a real GPU did not bear it out.
  [[nodiscard]] std::optional<std::size_t> deployed() const;
  // The answer, or fewer where a real GPU held fewer.
  [[nodiscard]] int replicas_that_fit() const;
};

Json sizing_json(const SizingReport& report);
std::string sizing_text(const SizingReport& report, Palette palette);

// In plain words, the same in the terminal and the document. They hold users' text unescaped.
std::string answer_sentence(const Sizing& sizing);
// What the reader must know before trusting the answer.
std::vector<std::string> caveats_of(const SizingReport& report);
std::string verification_sentence(const Sizing& sizing, const Verification& verification);
std::string amount_text(const Sizing& sizing, std::optional<std::size_t> point);  // "3", or "212/s"
std::string mode_name(const Sizing& sizing);                                      // "mig 1g.10gb"
std::vector<std::string> not_isolated(Sharing sharing, ClusterPlatform platform);
std::string unchecked_sentence(const ModelError& error);

}  // namespace cotenant

#pragma once

#include <variant>

#include "planning/sizing/modes.hpp"
#include "planning/sizing/verification.hpp"
#include "results/placement.hpp"

// The document of `size`.
namespace cotenant::results {

// Replicas, or a rate.
using Amount = std::variant<int, double>;

struct IntervalEntry {
  BOOST_HANA_DEFINE_STRUCT(IntervalEntry, (Amount, low), (Amount, high));
};
struct SizingPointEntry {
  BOOST_HANA_DEFINE_STRUCT(SizingPointEntry, (int, replicas), (Maybe<double>, rate_rps),
                           (Inline<TrialEntry>, trial));
};
// What a sizing and each row of its table of modes have in common.
struct SizingAnswerEntry {
  BOOST_HANA_DEFINE_STRUCT(SizingAnswerEntry, (Maybe<int>, max_replicas), (Maybe<int>, min_replicas),
                           (Maybe<double>, max_rate_rps), (Maybe<Text>, limited_by),
                           (Maybe<MissEntry>, limit), (bool, search_capped), (IntervalEntry, interval),
                           (bool, marginal), (Text, text), (ProfileEntry, gpu), (Sharing, sharing),
                           (TimeSlice, time_slice), (Texts, not_isolated), (bool, checked_on_hardware),
                           (ModelErrorEntry, model_error), (std::vector<SizingPointEntry>, curve));
};

struct ModeEntry {
  BOOST_HANA_DEFINE_STRUCT(ModeEntry, (Text, mode), (bool, best), (bool, tied),
                           (Added<Maybe<int>>, deploy_replicas), (Added<Text>, margin),
                           (Added<double>, slowdown), (Inline<SizingAnswerEntry>, answer));
};
struct LeftOutModeEntry {
  BOOST_HANA_DEFINE_STRUCT(LeftOutModeEntry, (Text, gpu), (Sharing, sharing), (Text, text));
};
struct ModesEntry {
  BOOST_HANA_DEFINE_STRUCT(ModesEntry, (Added<Text>, text), (std::vector<ModeEntry>, modes),
                           (std::vector<LeftOutModeEntry>, left_out), (Added<Texts>, caveats));
};
struct VerificationEntry {
  BOOST_HANA_DEFINE_STRUCT(VerificationEntry, (Text, source), (Text, outcome), (Maybe<int>, max_replicas),
                           (Text, text), (Text, device), (Text, gpu), (Text, ran), (Maybe<Texts>, throttling),
                           (std::vector<SizingPointEntry>, curve));
};

struct SizingDocument {
  static constexpr std::string_view kind = "sizing";
  BOOST_HANA_DEFINE_STRUCT(SizingDocument, (Text, source), (Text, name), (Text, tenant), (Text, varied),
                           (bool, divided), (Added<double>, demand_rps), (Added<Text>, mode),
                           (Added<double>, slowdown), (Added<int>, gpus_per_node),
                           (planning::ClusterPlatform, platform), (double, headroom), (std::uint64_t, seed),
                           (bool, interrupted), (bool, memory_checked), (Texts, unknown_memory),
                           (Texts, caveats), (Texts, warnings), (Inline<SizingAnswerEntry>, answer),
                           (Added<Text>, margin), (Added<Maybe<int>>, deploy_replicas),
                           (Added<Maybe<double>>, cpu_cores), (Maybe<ModesEntry>, comparison),
                           (Maybe<VerificationEntry>, verification), (std::vector<Placement>, placement));

  // Version 0.1.0 multiplied a divided demand's placement by the node's GPUs.
  [[nodiscard]] bool is_multiplied() const { return divided && !deploy_replicas.written; }
};

// How many replicas to deploy, and what that rests on.
struct ToDeploy {
  std::optional<int> replicas;
  std::string_view margin;
};

// As the model has it. If `optimistic`, what holds as predicted.
ToDeploy to_deploy(const planning::Sizing& sizing, bool optimistic);

// Of a divided demand: requests a second, on all replicas together.
std::optional<double> demand_of(const planning::Sizing& sizing);

// All that `size` found.
struct SizingReport {
  planning::Sizing sizing;
  std::optional<planning::ModeComparison> comparison;
  std::optional<planning::Verification> verification;
  bool interrupted = false;
  bool optimistic = false;

  [[nodiscard]] bool measured() const {
    return verification && verification->origin.source == Source::measured;
  }
  // The point to deploy: what a real GPU bore out, or else what holds at the bad end of the model's error.
  // If `optimistic`, what holds as predicted.
  [[nodiscard]] std::optional<std::size_t> deployed() const;
  [[nodiscard]] ToDeploy to_deploy() const;
  // The answer, or fewer where a real GPU held fewer.
  [[nodiscard]] int replicas_that_fit() const;
};

SizingDocument document_of(const SizingReport& report);

// In plain words, the same in the terminal and the document. They hold users' text unescaped.
std::string answer_sentence(const planning::Sizing& sizing);
// The same, unless a real GPU has decided otherwise.
std::string answer_sentence(const SizingReport& report);
// The best mode of each GPU. Empty after an interruption.
std::string modes_sentence(const SizingReport& report);
// What the reader must know before trusting the answer.
std::vector<std::string> caveats_of(const SizingReport& report);
std::string verification_sentence(const planning::Sizing& sizing, const planning::Verification& verification);
std::string amount_text(const planning::Sizing& sizing, std::optional<std::size_t> point);  // "3", or "212/s"
std::string mode_name(const planning::Sizing& sizing);                                      // "mig 1g.10gb"
std::string cores_text(double cores);  // "49 CPU cores", rounded up
std::vector<std::string> not_isolated(Sharing sharing, planning::ClusterPlatform platform);
std::string unchecked_sentence(const planning::ModelError& error);
inline constexpr std::string_view overlap_caveat =
    "Under MPS and in one process, a service of very short kernels can be far slower than predicted beside "
    "one "
    "that keeps the GPU full.";

}  // namespace cotenant::results

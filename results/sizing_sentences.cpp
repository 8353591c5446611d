#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/readable.hpp"
#include "results/sentences.hpp"
#include "results/sizing.hpp"

namespace cotenant::results {
namespace {

bool varies_rate(const planning::Sizing& sizing) {
  return sizing.question.varied == planning::SizingQuestion::Varied::rate;
}

std::string demand_text(const planning::Sizing& sizing) {
  const bool varies = std::holds_alternative<Replay>(sizing.tenant().arrivals);
  return fmt::format("its demand of {}{}", rate_text(*demand_of(sizing)), varies ? " on average" : "");
}

// The counts that fit beyond the limit, where latency falls again.
std::vector<int> later_fits(const planning::Sizing& sizing) {
  std::vector<int> counts;
  for (std::size_t index = sizing.answer ? *sizing.answer + 1 : 0; index < sizing.curve.size(); ++index) {
    if (sizing.curve[index].trial.fits()) counts.push_back(sizing.curve[index].replicas);
  }
  return counts;
}

std::string what_fits(const planning::Sizing& sizing) {
  const std::string& name = sizing.tenant().name;
  const std::string at_least = sizing.capped || !sizing.limit ? "at least " : "";
  if (varies_rate(sizing)) {
    return fmt::format("{} can take {}{} a replica, with {}", name, at_least,
                       amount_text(sizing, sizing.answer), counted(sizing.tenant().replicas, "replica"));
  }
  const int most = sizing.replicas_at(sizing.answer);
  const int fewest = sizing.replicas_at(sizing.first_fit());
  if (sizing.question.divide && fewest < most)
    return fmt::format("{} to {}{} replicas carry it", fewest, at_least, most);
  if (sizing.question.divide)
    return fmt::format("{} {} it", counted(most, "replica"), most == 1 ? "carries" : "carry");
  return fmt::format("{}{} of {} {}", at_least.empty() ? "" : "At least ", counted(most, "replica"), name,
                     most == 1 ? "fits" : "fit");
}

// For a divided demand the answer is the count to deploy, and the limit only says how many more would fit.
std::string decision_sentence(const planning::Sizing& sizing) {
  if (!sizing.question.seeks_fewest() || !sizing.answer) return "";
  const std::string replicas = counted(sizing.replicas_at(sizing.recommended()), "replica");
  const std::string& name = sizing.tenant().name;
  if (sizing.within_margin()) {
    return fmt::format("Deploy {} of {} for {}. {}", replicas, name, demand_text(sizing),
                       sizing.first_fit() < sizing.recommended() ? "With no margin for error: " : "");
  }
  return fmt::format("No count of {} is sure to carry {}; the safest is {}. With no margin for error: ", name,
                     demand_text(sizing), replicas);
}

std::string limit_sentence(const planning::Sizing& sizing) {
  if (!sizing.limit)
    return sizing.answer ? fmt::format("Interrupted. {}.", what_fits(sizing))
                         : "Interrupted before there was an answer.";
  const planning::Miss& limit = *sizing.limit;
  if (sizing.capped) return fmt::format("{}: {}.", what_fits(sizing), limit.reason);
  if (sizing.answer) {
    return fmt::format("{}, limited by {}: with {}, {}.", what_fits(sizing), to_string(limit.limit),
                       amount_text(sizing, *sizing.answer + 1), limit.reason);
  }
  const std::string& name = sizing.tenant().name;
  const std::string nothing = varies_rate(sizing) ? fmt::format("No rate of {} fits", name)
                              : sizing.question.divide
                                  ? fmt::format("No number of replicas of {} up to {} carries {}", name,
                                                sizing.curve.size(), demand_text(sizing))
                                  : fmt::format("Not even one replica of {} fits", name);
  return fmt::format("{}, limited by {}: {}.", nothing, to_string(limit.limit), limit.reason);
}

// Where fewer replicas are sure to hold than are predicted to fit.
std::string cautious_sentence(const planning::Sizing& sizing) {
  const std::string& name = sizing.tenant().name;
  const std::string decision =
      sizing.cautious
          ? fmt::format("Deploy {} of {}", counted(sizing.replicas_at(sizing.cautious), "replica"), name)
          : fmt::format("No count of {} is sure to fit", name);
  return fmt::format("{}. With no margin for error: {}", decision, limit_sentence(sizing));
}

std::string best_mode_sentence(const planning::ModeSizing& best, const planning::ModeComparison& comparison) {
  const planning::Sizing& sizing = best.sizing;
  const auto& gpu = sizing.question.scenario.gpu;
  const auto ties = std::ranges::count_if(comparison.modes, [&](const planning::ModeSizing& mode) {
    return &mode != &best && mode.tied && mode.sizing.question.scenario.gpu == gpu;
  });
  const std::string& name = sizing.tenant().name;
  const std::string answer =
      sizing.question.seeks_fewest()
          ? fmt::format("{} of {} for {}{}", counted(sizing.replicas_at(sizing.recommended()), "replica"),
                        name, demand_text(sizing), sizing.within_margin() ? "" : ", though marginal")
          : fmt::format("{}{} of {}", sizing.capped ? "at least " : "",
                        varies_rate(sizing) ? amount_text(sizing, sizing.answer) + " for each replica"
                                            : counted(sizing.replicas_at(sizing.answer), "replica"),
                        name);
  const bool is_marginal =
      !sizing.question.seeks_fewest() && sizing.marginal() && sizing.cautious != sizing.answer;
  const std::string doubt = is_marginal ? fmt::format("; {} at the bad end of the model's error",
                                                      sizing.replicas_at(sizing.cautious))
                                        : "";
  return fmt::format("Best on {}{}: {}, with {}{}{}.", gpu->id,
                     best.slowdown ? fmt::format(" (kernel slowdown {:g}×)", *best.slowdown) : "",
                     mode_name(sizing), answer,
                     ties > 0 ? fmt::format(" (tied with {})", counted(ties, "other mode")) : "", doubt);
}

// Empty where the model's error changes nothing.
std::string doubt_sentence(const planning::Sizing& sizing) {
  const std::string error = error_text(sizing.model_error.relative);
  if (sizing.question.seeks_fewest() && sizing.answer) {
    if (!sizing.within_margin() || sizing.first_fit() == sizing.recommended()) return "";
    return fmt::format("Fewer than {} replicas may miss a limit, because the prediction can be off by {}.",
                       sizing.replicas_at(sizing.recommended()), error);
  }
  if (!sizing.marginal() && !(varies_rate(sizing) && sizing.answer)) return "";
  const bool open_ended = sizing.hopeful && *sizing.hopeful + 1 == sizing.curve.size();
  return fmt::format(
      "{} the spread between seeds and the model's error of {}, the answer is {} to {}{}. "
      "--verify settles it on a GPU.",
      sizing.marginal() ? "Marginal: within" : "Within", error, amount_text(sizing, sizing.cautious),
      amount_text(sizing, sizing.hopeful), open_ended ? " or more" : "");
}

std::string cores_sentence(const planning::SizingPoint& point) {
  std::vector<std::string> each;
  each.reserve(point.scenario.tenants.size());
  for (const Tenant& tenant : point.scenario.tenants)
    each.push_back(
        fmt::format("{} × {:g} for {}", tenant.replicas, point.trial.cpu_cores.at(tenant.name), tenant.name));
  return fmt::format("The host needs {} free for this GPU: {}.",
                     cores_text(planning::cpu_cores_of(point.scenario, point.trial)), fmt::join(each, ", "));
}

// Empty where the margin costs nothing.
std::string margin_sentence(const SizingReport& report) {
  const planning::Sizing& sizing = report.sizing;
  const std::optional<std::size_t> safe = sizing.within_margin();
  if (report.measured() || !sizing.limit || safe == sizing.recommended()) return "";
  const int predicted = sizing.replicas_at(sizing.recommended());
  if (report.optimistic) {
    return fmt::format(
        "With --optimistic, `export` deploys {}, which may miss at the bad end of the model's error.",
        counted(predicted, "replica"));
  }
  if (!safe) {
    return fmt::format(
        "{} is sure to fit at the bad end of the model's error, so `export` deploys nothing. "
        "To deploy {}, confirm it with --verify, or take the risk with --optimistic.",
        varies_rate(sizing)      ? "No rate"
        : sizing.question.divide ? "No number of replicas"
                                 : "Not even one replica",
        counted(predicted, "replica"));
  }
  const int held = sizing.replicas_at(safe);
  return fmt::format(
      "`export` deploys {}, the most that hold at the bad end of the model's error. "
      "--optimistic deploys {}, which saves {:.0f}% of the GPUs if the prediction is right.",
      counted(held, "replica"), predicted, 100.0 * (predicted - held) / predicted);
}

}  // namespace

std::string amount_text(const planning::Sizing& sizing, std::optional<std::size_t> point) {
  const double amount = sizing.amount_at(point);
  return varies_rate(sizing) ? rate_text(amount) : fmt::format("{}", amount);
}

std::string cores_text(double cores) {
  return counted(static_cast<std::int64_t>(std::ceil(cores)), "CPU core");
}

std::string answer_sentence(const planning::Sizing& sizing) {
  return decision_sentence(sizing) + limit_sentence(sizing);
}

std::string answer_sentence(const SizingReport& report) {
  const planning::Sizing& sizing = report.sizing;
  const bool fewest = sizing.question.seeks_fewest();
  const bool adds_nothing = report.deployed() == sizing.recommended() && (!fewest || sizing.within_margin());
  if (varies_rate(sizing) || adds_nothing) return answer_sentence(sizing);
  if (!report.measured())
    return fewest || !sizing.limit ? answer_sentence(sizing) : cautious_sentence(sizing);
  const std::string what = sizing.tenant().name + (fewest ? " for " + demand_text(sizing) : "");
  const std::string measured =
      report.deployed() ? fmt::format("Deploy {} of {}, as measured on the GPU",
                                      counted(sizing.replicas_at(report.deployed()), "replica"), what)
                        : fmt::format("On the GPU, no count of {} held", what);
  return fmt::format("{}. The prediction was: {}", measured, limit_sentence(sizing));
}

std::string modes_sentence(const SizingReport& report) {
  const planning::ModeComparison& comparison = *report.comparison;
  if (comparison.interrupted) return "";
  std::vector<std::string> sentences;
  std::set<const GpuProfile*> told;
  for (const planning::ModeSizing& mode : comparison.modes) {
    const GpuProfile* const gpu = mode.sizing.question.scenario.gpu.get();
    if (mode.best && told.insert(gpu).second) sentences.push_back(best_mode_sentence(mode, comparison));
  }
  if (sentences.empty()) return fmt::format("{} fits in no sharing mode.", report.sizing.tenant().name);
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string unchecked_sentence(const planning::ModelError& error) {
  return fmt::format("Not validated on hardware: {}. An error of {} is assumed.", error.unchecked,
                     error_text(error.relative));
}

std::vector<std::string> caveats_of(const SizingReport& report) {
  const planning::Sizing& sizing = report.sizing;
  std::vector<std::string> caveats;
  const planning::ModelError& error = sizing.model_error;
  if (std::string doubt = doubt_sentence(sizing); !doubt.empty() && !report.measured())
    caveats.push_back(std::move(doubt));
  if (sizing.question.seeks_fewest() && !sizing.within_margin() &&
      std::ssize(sizing.curve) == sizing.question.max_replicas && !sizing.curve.back().trial.lacks_room())
    caveats.emplace_back("More replicas were not tried, and may do better: raise --max-replicas.");
  if (std::string margin = margin_sentence(report); !margin.empty()) caveats.push_back(std::move(margin));
  if (error.measure_next) caveats.push_back(measurement_sentence(*error.measure_next, error.relative));
  if (!error.unchecked.empty()) caveats.push_back(unchecked_sentence(error));
  if (sizing.question.scenario.mode().shares_sms) caveats.emplace_back(overlap_caveat);
  if (report.deployed()) caveats.push_back(cores_sentence(sizing.curve[*report.deployed()]));
  if (const std::vector<int> counts = later_fits(sizing); !varies_rate(sizing) && !counts.empty()) {
    const bool unbroken = counts.size() > 2 && counts.back() - counts.front() + 1 == std::ssize(counts);
    caveats.push_back(fmt::format(
        "With {} replicas the SLOs hold again. That is not the answer, because a smaller count misses them.",
        unbroken ? fmt::format("{} to {}", counts.front(), counts.back())
                 : fmt::format("{}", fmt::join(counts, ", "))));
  }
  const planning::SizingQuestion& question = sizing.question;
  if (question.scenario.tenants.size() > 1 && !question.divide &&
      planning::pools_slots(question.conditions.platform, question.scenario.sharing)) {
    caveats.push_back(
        question.gpus_per_node == 1
            ? "This holds on nodes with one GPU. With more, any pods can meet on one: give --gpus-per-node."
            : fmt::format(
                  "Each count is judged by the worst mix that the slots of a node with {} GPUs admit.",
                  question.gpus_per_node));
  }
  return caveats;
}

std::string verification_sentence(const planning::Sizing& sizing,
                                  const planning::Verification& verification) {
  const Origin& origin = verification.origin;
  const bool measured = origin.source == Source::measured;
  std::string finding = "the answer holds";
  if (verification.outcome == planning::Verification::Outcome::fewer_fit)
    finding = "less fits than predicted";
  if (verification.outcome == planning::Verification::Outcome::more_fit) finding = "more fits than predicted";
  if (verification.max_replicas) {
    finding += fmt::format(", {} against {}", counted(*verification.max_replicas, "replica"),
                           sizing.replicas_at(sizing.answer));
  }
  if (!verification.left_out.empty()) finding += ". " + verification.left_out;
  const std::string who = verification.programs == 0    ? "Stand-in kernels ran, not the real programs"
                          : verification.stand_ins == 0 ? "The real programs ran"
                                                        : "Real programs ran beside stand-ins";
  if (verification.points.empty()) return "Nothing was run: the GPU cannot start even one replica.";
  if (!measured)
    return fmt::format("Not verified: on the virtual device, which is the same model, {}.", finding);
  return fmt::format("Measured on {}: {}. {}. {}.", origin.gpu, finding, who,
                     origin.throttling.empty()
                         ? (origin.throttling_known ? "No throttling was seen"
                                                    : "The driver did not tell whether the card throttled")
                         : fmt::format("The card throttled: {}", fmt::join(origin.throttling, ", ")));
}

std::string mode_name(const planning::Sizing& sizing) {
  const Scenario& scenario = sizing.question.scenario;
  std::string name(to_string(scenario.sharing));
  if (scenario.mode().partitions && !sizing.tenant().mig_profile.empty())
    return name + " " + sizing.tenant().mig_profile;
  if (scenario.time_slice != TimeSlice::standard)
    return fmt::format("{} {}", name, to_string(scenario.time_slice));
  return name;
}

std::vector<std::string> not_isolated(Sharing sharing, planning::ClusterPlatform platform) {
  std::vector<std::string> shared;
  if (!planning::limits_memory(platform, sharing)) shared.emplace_back("memory");
  if (mode_of(sharing).isolation < Isolation::faults) shared.emplace_back("faults");
  return shared;
}

}  // namespace cotenant::results

#include "results/sizing.hpp"

#include "results/sentences.hpp"

namespace cotenant::results {
namespace {

SizingPointEntry point_entry(const planning::SizingPoint& point, const planning::Trial& trial) {
  return {point.replicas, point.rate_per_second, {trial_entry(trial)}};
}

SizingAnswerEntry answer_entry(const planning::Sizing& sizing) {
  const Scenario& scenario = sizing.question.scenario;
  const bool rate = sizing.question.varied == planning::SizingQuestion::Varied::rate;
  const auto amount = [&](std::optional<std::size_t> point) {
    return rate ? Amount(sizing.amount_at(point)) : Amount(sizing.replicas_at(point));
  };
  const auto predicted = [](const planning::SizingPoint& point) { return point_entry(point, point.trial); };
  return {.max_replicas = only_if(!rate, sizing.replicas_at(sizing.answer)),
          .min_replicas = only_if(!rate && sizing.first_fit(), sizing.replicas_at(sizing.first_fit())),
          .max_rate_rps = only_if(rate, sizing.amount_at(sizing.answer)),
          .limited_by = sizing.limit ? Maybe<Text>(to_string(sizing.limit->limit)) : std::nullopt,
          .limit = miss_entry(sizing.limit),
          .search_capped = sizing.capped,
          .interval = {amount(sizing.cautious), amount(sizing.hopeful)},
          .marginal = sizing.marginal(),
          .text = answer_sentence(sizing),
          .gpu = profile_entry(*scenario.gpu),
          .sharing = scenario.sharing,
          .time_slice = scenario.time_slice,
          .not_isolated = not_isolated(scenario.sharing, sizing.question.conditions.platform),
          .checked_on_hardware = sizing.model_error.unchecked.empty(),
          .model_error = model_error_entry(sizing.model_error),
          .curve = entries_of(sizing.curve, predicted)};
}

ModesEntry modes_entry(const SizingReport& report) {
  ModesEntry entry{.text = {unless_empty(modes_sentence(report))}, .caveats = {Texts{Text(overlap_caveat)}}};
  for (const planning::ModeSizing& mode : report.comparison->modes) {
    const auto [replicas, margin] = to_deploy(mode.sizing, report.optimistic);
    entry.modes.push_back({.mode = mode_name(mode.sizing),
                           .best = mode.best,
                           .tied = mode.tied,
                           .deploy_replicas = {std::make_optional(replicas)},
                           .margin = {Text(margin)},
                           .slowdown = {mode.slowdown},
                           .answer = {answer_entry(mode.sizing)}});
  }
  for (const planning::LeftOutMode& mode : report.comparison->left_out)
    entry.left_out.push_back({mode.gpu, mode.sharing, mode.reason});
  return entry;
}

VerificationEntry verification_entry(const planning::Sizing& sizing,
                                     const planning::Verification& verification) {
  constexpr std::array outcomes{"confirmed", "fewer-fit", "more-fit"};
  const Origin& origin = verification.origin;
  const auto played = [&](const planning::VerifiedPoint& run) {
    return point_entry(sizing.curve[run.point], run.trial);
  };
  return {.source = source_word(origin.source),
          .outcome = outcomes.at(static_cast<std::size_t>(verification.outcome)),
          .max_replicas = verification.max_replicas,
          .text = verification_sentence(sizing, verification),
          .device = origin.device,
          .gpu = origin.gpu,
          .ran = verification.programs == 0    ? "stand-ins"
                 : verification.stand_ins == 0 ? "programs"
                                               : "both",
          .throttling = only_if(origin.throttling_known, origin.throttling),
          .curve = entries_of(verification.points, played)};
}

void add_deployed(SizingDocument& document, const planning::SizingQuestion& question,
                  const planning::SizingPoint& point) {
  document.cpu_cores = {planning::cpu_cores_of(point.scenario, point.trial)};
  Scenario node = point.scenario;
  // A divided demand is that of the whole service, however many GPUs a node has.
  for (Tenant& tenant : node.tenants) tenant.replicas *= question.divide ? 1 : question.gpus_per_node;
  document.placement = {
      placement_of(node, question.gpus_per_node, planning::replica_count(point.scenario), point.trial)};
}

std::optional<std::size_t> point_to_deploy(const planning::Sizing& sizing, bool optimistic) {
  return optimistic ? sizing.recommended() : sizing.within_margin();
}

}  // namespace

ToDeploy to_deploy(const planning::Sizing& sizing, bool optimistic) {
  const std::optional<std::size_t> point = point_to_deploy(sizing, optimistic);
  // A demand must be carried somehow, and this count comes nearest to the margin.
  if (!point && sizing.question.divide && sizing.recommended())
    return {sizing.replicas_at(sizing.recommended()), "missed"};
  return {only_if(point.has_value(), sizing.replicas_at(point)), optimistic ? "none" : "model-error"};
}

std::optional<double> demand_of(const planning::Sizing& sizing) {
  if (!sizing.question.seeks_fewest() || sizing.curve.empty()) return std::nullopt;
  // Its first point has one replica.
  return sizing.curve.front().rate_per_second;
}

std::optional<std::size_t> SizingReport::deployed() const {
  return measured() ? verification->deployable : point_to_deploy(sizing, optimistic);
}

ToDeploy SizingReport::to_deploy() const {
  if (!measured()) return results::to_deploy(sizing, optimistic);
  return {only_if(deployed().has_value(), sizing.replicas_at(deployed())), "measured"};
}

int SizingReport::replicas_that_fit() const {
  const bool refuted = measured() && verification->outcome == planning::Verification::Outcome::fewer_fit;
  return sizing.replicas_at(refuted ? verification->deployable : sizing.answer);
}

SizingDocument document_of(const SizingReport& report) {
  const planning::Sizing& sizing = report.sizing;
  const planning::SizingQuestion& question = sizing.question;
  SizingDocument document{
      .source = "simulated",
      .name = question.scenario.name,
      .tenant = sizing.tenant().name,
      .varied = question.varied == planning::SizingQuestion::Varied::rate ? "rate" : "replicas",
      .divided = question.divide,
      .demand_rps = {demand_of(sizing)},
      .mode = {mode_name(sizing)},
      .slowdown = {question.scenario.slowdown},
      .gpus_per_node = {question.gpus_per_node},
      .platform = question.conditions.platform,
      .headroom = question.conditions.headroom,
      .seed = question.scenario.seed,
      .interrupted = report.interrupted,
      .memory_checked = true,
      .caveats = caveats_of(report),
      .warnings = sizing.warnings,
      .answer = {answer_entry(sizing)},
      .margin = {Text(report.to_deploy().margin)},
      .deploy_replicas = {std::make_optional(report.to_deploy().replicas)},
      .cpu_cores = {Maybe<double>()}};
  document.answer.text = answer_sentence(report);
  if (report.comparison) document.comparison = modes_entry(report);
  if (report.verification) document.verification = verification_entry(sizing, *report.verification);
  if (report.deployed()) add_deployed(document, question, sizing.curve[*report.deployed()]);
  return document;
}

}  // namespace cotenant::results

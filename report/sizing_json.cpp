#include <nlohmann/json.hpp>

#include "report/seen_figures.hpp"
#include "report/sentences.hpp"
#include "report/sizing_report.hpp"
#include "report/trial_json.hpp"

namespace cotenant {
namespace {

Json point_json(const SizingPoint& point, const Trial& trial) {
  Json json{{"replicas", point.replicas}, {"rate_rps", or_null(point.rate_per_second)}};
  json.update(trial_json(trial));
  return json;
}

// What a sizing and each row of its table of modes have in common.
Json answer_json(const Sizing& sizing) {
  const Scenario& scenario = sizing.question.scenario;
  const bool rate = sizing.question.varied == SizingQuestion::Varied::rate;
  const auto amount = [&](std::optional<std::size_t> point) {
    return rate ? Json(sizing.amount_at(point)) : Json(sizing.replicas_at(point));
  };
  Json curve = Json::array();
  for (const SizingPoint& point : sizing.curve) curve.push_back(point_json(point, point.trial));
  return {{"max_replicas", rate ? Json() : amount(sizing.answer)},
          {"min_replicas", rate || !sizing.first_fit() ? Json() : amount(sizing.first_fit())},
          {"max_rate_rps", rate ? amount(sizing.answer) : Json()},
          {"limited_by", sizing.limit ? Json(to_string(sizing.limit->limit)) : Json()},
          {"limit", miss_json(sizing.limit)},
          {"search_capped", sizing.capped},
          {"interval", {{"low", amount(sizing.cautious)}, {"high", amount(sizing.hopeful)}}},
          {"marginal", sizing.marginal()},
          {"text", answer_sentence(sizing)},
          {"gpu", profile_json(*scenario.gpu)},
          {"sharing", to_string(scenario.sharing)},
          {"time_slice", to_string(scenario.time_slice)},
          {"not_isolated", not_isolated(scenario.sharing, sizing.question.conditions.platform)},
          {"checked_on_hardware", sizing.model_error.unchecked.empty()},
          {"model_error", model_error_json(sizing.model_error)},
          {"curve", curve}};
}

Json modes_json(const ModeComparison& comparison) {
  Json modes = Json::array();
  for (const ModeSizing& mode : comparison.modes) {
    Json& row =
        modes.emplace_back(Json{{"mode", mode_name(mode.sizing)}, {"best", mode.best}, {"tied", mode.tied}});
    row.update(answer_json(mode.sizing));
  }
  Json left_out = Json::array();
  for (const LeftOutMode& mode : comparison.left_out) {
    left_out.push_back({{"gpu", mode.gpu}, {"sharing", to_string(mode.sharing)}, {"text", mode.reason}});
  }
  return {{"modes", modes}, {"left_out", left_out}, {"caveats", Json::array({overlap_caveat})}};
}

Json verification_json(const Sizing& sizing, const Verification& verification) {
  constexpr std::array outcomes{"confirmed", "fewer-fit", "more-fit"};
  const Origin& origin = verification.origin;
  Json curve = Json::array();
  for (const VerifiedPoint& run : verification.points)
    curve.push_back(point_json(sizing.curve[run.point], run.trial));
  return {{"source", source_word(origin.source)},
          {"outcome", outcomes.at(static_cast<std::size_t>(verification.outcome))},
          {"max_replicas", or_null(verification.max_replicas)},
          {"text", verification_sentence(sizing, verification)},
          {"device", origin.device},
          {"gpu", origin.gpu},
          {"ran", verification.programs == 0    ? "stand-ins"
                  : verification.stand_ins == 0 ? "programs"
                                                : "both"},
          {"throttling", throttling_json(origin)},
          {"curve", curve}};
}

Json placement_json(const SizingReport& report) {
  Json nodes = Json::array();
  if (const auto deployed = report.deployed()) {
    const SizingPoint& point = report.sizing.curve[*deployed];
    const int gpus = report.sizing.question.gpus_per_node;
    Scenario node = point.scenario;
    // A divided demand is that of the whole service, however many GPUs a node has.
    for (Tenant& tenant : node.tenants) tenant.replicas *= report.sizing.question.divide ? 1 : gpus;
    nodes.push_back(node_json(node, gpus, replica_count(point.scenario), point.trial));
  }
  return nodes;
}

}  // namespace

Json sizing_json(const SizingReport& report) {
  const Sizing& sizing = report.sizing;
  const SizingQuestion& question = sizing.question;
  Json document = new_document(sizing_kind);
  document.update({{"source", "simulated"},
                   {"name", question.scenario.name},
                   {"tenant", sizing.tenant().name},
                   {"varied", question.varied == SizingQuestion::Varied::rate ? "rate" : "replicas"},
                   {"divided", question.divide},
                   {"platform", to_string(question.conditions.platform)},
                   {"headroom", question.conditions.headroom},
                   {"seed", question.scenario.seed},
                   {"interrupted", report.interrupted},
                   {"memory_checked", true},
                   {"unknown_memory", Json::array()},
                   {"caveats", caveats_of(report)},
                   {"warnings", sizing.warnings}});
  document.update(answer_json(sizing));
  const SizingPoint* deployed = report.deployed() ? &sizing.curve[*report.deployed()] : nullptr;
  document["deploy_replicas"] = question.divide && deployed != nullptr ? Json(deployed->replicas) : Json();
  document["cpu_cores"] =
      deployed != nullptr ? Json(cpu_cores_of(deployed->scenario, deployed->trial)) : Json();
  document["comparison"] = report.comparison ? modes_json(*report.comparison) : Json();
  document["verification"] = report.verification ? verification_json(sizing, *report.verification) : Json();
  document["placement"] = placement_json(report);
  return document;
}

}  // namespace cotenant

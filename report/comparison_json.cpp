#include <nlohmann/json.hpp>

#include "report/comparison.hpp"

namespace cotenant {
namespace {

Json side_json(const ComparedResult& result) {
  return {{"path", result.path},
          {"scenario", result.scenario},
          {"source", result.source},
          {"checked_on_hardware", or_null(result.checked_on_hardware)},
          {"gpu", result.gpu},
          {"sharing", result.sharing},
          {"duration_s", result.duration_seconds},
          {"interrupted", result.interrupted}};
}

Json with_figures(Json object, const std::vector<FigurePair>& figures) {
  for (const FigurePair& pair : figures) {
    object[pair.a.key] = {{"a", or_null(pair.a.value)},
                          {"b", or_null(pair.b.value)},
                          {"difference", or_null(pair.difference())},
                          {"change", or_null(pair.change())}};
  }
  return object;
}

Json tenant_pair_json(const TenantPair& tenant) {
  return with_figures(
      {{"name", tenant.a.name},
       {"status", {{"a", text_or_null(tenant.a.status)}, {"b", text_or_null(tenant.b.status)}}},
       {"slo_met", {{"a", or_null(tenant.a.slo_met)}, {"b", or_null(tenant.b.slo_met)}}}},
      tenant.figures);
}

}  // namespace

Json comparison_json(const Comparison& comparison) {
  Json document = new_document(comparison_kind);
  document["headline"] = comparison.headline;
  document["a"] = side_json(comparison.a);
  document["b"] = side_json(comparison.b);
  document["verdict"] = with_figures(
      {{"execution", {{"a", comparison.a.execution}, {"b", comparison.b.execution}}}}, comparison.verdict);
  document["tenants"] = Json::array();
  for (const TenantPair& tenant : comparison.tenants) document["tenants"].push_back(tenant_pair_json(tenant));
  document["warnings"] = comparison.warnings;
  return document;
}

}  // namespace cotenant

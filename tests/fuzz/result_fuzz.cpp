#include <cstdint>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "report/comparison.hpp"
#include "report/stored_result.hpp"

// Seeds: tests/fixtures/results
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cotenant;
  try {
    const Json document = parse_document({reinterpret_cast<const char*>(data), size}, "summary.json");
    const ComparedResult result = compared_result(document, "result", "summary.json");
    ComparedResult other = result;
    if (!other.tenants.empty()) other.tenants.front().figures = other.tenants.back().figures;
    const Comparison comparison = compare(result, other);
    document_text(comparison_json(comparison));
    comparison_text(comparison, {});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

#include "scenario/traced_card.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

namespace cotenant {
namespace {

// Drivers of different years put different brands before the same model.
std::string model_of(std::string_view name) {
  std::string model = boost::algorithm::to_lower_copy(std::string(name));
  for (const char* brand : {"nvidia ", "tesla "}) boost::algorithm::erase_first(model, brand);
  return boost::algorithm::trim_copy(model);
}

}  // namespace

bool is_same_model(std::string_view one, std::string_view other) {
  return model_of(one) == model_of(other);
}

bool is_from_another_card(const Work& work, std::string_view card) {
  return work.trace && !work.workload->traced_on.empty() && !is_same_model(work.workload->traced_on, card);
}

void require_traced_on(std::string_view card, const Tenant& tenant, std::string_view remedy) {
  for (const Work& work : tenant.work) {
    if (!is_from_another_card(work, card)) continue;
    throw InputError(
        work.trace->where,
        fmt::format("the kernel times of {} are those of the {}, and it is to run on the {}. Trace it "
                    "on that card, or say how many times as long its kernels take there: {}",
                    tenant.name, work.workload->traced_on, card, remedy));
  }
}

}  // namespace cotenant

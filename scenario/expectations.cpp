#include "scenario/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/readable.hpp"
#include "scenario/keys/profile_keys.hpp"
#include "scenario/yaml/words.hpp"

namespace cotenant {
namespace {

std::string generation_word(Generation generation) {
  return keys::generation().write(generation)->text;
}

std::string generations_of(const Condition& condition) {
  std::string oldest = generation_word(condition.oldest);
  if (!condition.newest) return oldest + " or later";
  if (condition.oldest == *condition.newest) return oldest;
  const std::string newest = generation_word(*condition.newest);
  return condition.oldest == Generation::tesla ? newest + " or earlier" : oldest + " to " + newest;
}

std::string unmet(const Condition& condition, const Platform& platform, const GpuProfile* own_profile) {
  if (condition.own_profile && (platform.profile == nullptr || platform.profile != own_profile)) {
    return fmt::format("it is about a simulated {}", own_profile->name);
  }
  if (platform.generation < condition.oldest ||
      platform.generation > condition.newest.value_or(platform.generation)) {
    return fmt::format("it is for {}, and this GPU is {}", generations_of(condition),
                       generation_word(platform.generation));
  }
  if (condition.sm_count && *condition.sm_count != platform.sm_count) {
    return fmt::format("it is sized for {}, and this GPU has {}", counted(*condition.sm_count, "SM"),
                       platform.sm_count);
  }
  return "";
}

void collect_kernel_names(const StepList& request, std::set<std::string>& names) {
  for (const Step& step : request) {
    const auto* launches = std::get_if<Launches>(&step);
    if (launches == nullptr) continue;
    for (const Kernel& kernel : launches->kernels) {
      names.insert(kernel.name);
      if (kernel.child) names.insert(kernel.child->name);
    }
  }
}

// Of one tenant, or of all if it is empty. None where they cannot all be known.
std::optional<std::set<std::string>> kernel_names_of(const Scenario& scenario, const std::string& only) {
  std::set<std::string> names;
  for (const Tenant& tenant : scenario.tenants) {
    if (!only.empty() && tenant.name != only) continue;
    if (tenant.command) return std::nullopt;
    for (const Work& work : tenant.work) {
      if (!work.workload) return std::nullopt;
      for (const StepList& request : work.workload->requests) collect_kernel_names(request, names);
    }
  }
  return names;
}

void require_name(const std::string& name, const std::optional<std::set<std::string>>& known,
                  const Location& where, const std::string& absence) {
  if (name.empty() || !known || known->contains(name)) return;
  constexpr std::size_t most_listed = 12;
  const std::vector<std::string> names(known->begin(), known->end());
  std::string advice = "`cotenant inspect` lists the kernels of a trace";
  if (names.empty()) {
    advice = "there is none at all";
  } else if (names.size() <= most_listed || !yaml::nearest(name, names).empty()) {
    advice = yaml::suggestion(name, names);
  }
  throw InputError(where, fmt::format("{} `{}`; {}", absence, yaml::shown(name), advice));
}

}  // namespace

bool Check::names_a_kernel() const {
  using enum Of;
  return of == after || of == before || of == ends_during || of == overlaps || of == apart_from ||
         of == waits_for;
}

std::string Expectations::why_skipped(const Expectation& item, const Platform& platform) const {
  const std::string reason = unmet(only_on, platform, own_profile.get());
  return reason.empty() ? unmet(item.only_on, platform, own_profile.get()) : reason;
}

std::string Expectations::why_all_skipped(const Platform& platform) const {
  const auto applies = [&](const Expectation& item) { return why_skipped(item, platform).empty(); };
  return std::ranges::any_of(items, applies) ? "" : why_skipped(items.front(), platform);
}

void check_expected_names(const Scenario& scenario) {
  if (!scenario.expect) return;
  std::optional<std::set<std::string>> tenants{std::in_place};
  for (const Tenant& tenant : scenario.tenants) tenants->insert(tenant.name);
  const auto kernels = kernel_names_of(scenario, "");
  const std::string no_kernel = "no tenant launches a kernel";

  for (const Expectation& item : scenario.expect->items) {
    require_name(item.tenant, tenants, item.where, "there is no tenant");
    require_name(item.kernel, kernels, item.where, no_kernel);
    if (!item.tenant.empty() && !item.kernel.empty()) {
      require_name(item.kernel, kernel_names_of(scenario, item.tenant), item.where,
                   fmt::format("tenant `{}` launches no kernel", yaml::shown(item.tenant)));
    }
    if (item.since) require_name(item.since->kernel, kernels, item.since->where, no_kernel);
    for (const Check& check : item.checks) {
      if (check.names_a_kernel()) require_name(check.wanted, kernels, check.where, no_kernel);
    }
  }
}

}  // namespace cotenant

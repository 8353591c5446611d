#include "analysis/blame/blame_tally.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "analysis/latency/distribution.hpp"

namespace cotenant::analysis {
namespace {

enum SumColumn : std::size_t {
  request_count,
  own_gpu_sum,
  own_host_sum,
  queue_sum,
  switch_sum,
  first_tenant_sum
};

// Memory grows with the square of the tenants, so a crowd gets wider bands or none, and a shorter list.
std::optional<int> band_bits_for(std::size_t tenants) {
  if (tenants > 256) return std::nullopt;
  return tenants > 64 ? 2 : 5;
}

std::size_t list_length_for(std::size_t tenants) {
  constexpr std::size_t parts_in_all_lists = 2'000'000;
  return std::clamp<std::size_t>(parts_in_all_lists / (tenants * tenants), 1, 100);
}

bool slower(const BlamedRequest& left, const BlamedRequest& right) {
  return is_slower(left.request, right.request);
}

void add_to_sums(std::vector<double>& sums, const Blame& blame) {
  const auto add = [&](std::size_t column, Duration part) {
    sums[column] += static_cast<double>(part.count());
  };
  sums[request_count] += 1;
  add(own_gpu_sum, blame.own_gpu);
  add(own_host_sum, blame.own_host);
  add(queue_sum, blame.queue);
  add(switch_sum, blame.switches);
  for (std::size_t tenant = 0; tenant < blame.tenants.size(); ++tenant)
    add(first_tenant_sum + tenant, blame.tenants[tenant]);
  if (blame.passed_on.empty()) return;
  const std::size_t first_passed_on = first_tenant_sum + blame.tenants.size();
  sums.resize(first_passed_on + blame.passed_on.size());
  for (std::size_t tenant = 0; tenant < blame.passed_on.size(); ++tenant)
    add(first_passed_on + tenant, blame.passed_on[tenant]);
}

MeanBlame mean_of(const std::vector<double>& sums, std::size_t tenants, std::int64_t requests) {
  const auto mean = [&](double sum) {
    return from_nanoseconds(sum / static_cast<double>(std::max<std::int64_t>(requests, 1)));
  };
  Blame blame{mean(sums[own_gpu_sum]), mean(sums[own_host_sum]), mean(sums[queue_sum]),
              mean(sums[switch_sum])};
  for (const double sum : std::span(sums).subspan(first_tenant_sum))
    (blame.tenants.size() < tenants ? blame.tenants : blame.passed_on).push_back(mean(sum));
  return {requests, blame};
}

}  // namespace

BlameTally::BlameTally(std::size_t tenants)
    : tenants_(tenants), band_bits_(band_bits_for(tenants)), kept_(list_length_for(tenants)) {}

void BlameTally::add(const BlamedRequest& blamed) {
  ++count_;
  const std::size_t band =
      band_bits_ ? log_linear_bucket(std::max(blamed.latency(), Duration{}), *band_bits_) : 0;
  if (band >= bands_.size()) bands_.resize(band + 1);
  if (bands_[band].empty()) bands_[band].resize(first_tenant_sum + tenants_);
  add_to_sums(bands_[band], blamed.blame);

  if (slowest_.size() < kept_) {
    slowest_.push_back(blamed);
  } else if (slower(blamed, slowest_.front())) {
    std::ranges::pop_heap(slowest_, slower);
    slowest_.back() = blamed;
  } else {
    return;
  }
  std::ranges::push_heap(slowest_, slower);
}

MeanBlame BlameTally::of_slowest_percent() const {
  const std::int64_t percent = (count_ + 99) / 100;
  if (percent > std::ssize(slowest_) && band_bits_) return of_slowest_bands(percent);
  const std::int64_t requests = std::min(percent, std::ssize(slowest_));
  const std::vector<BlamedRequest> sorted = slowest();
  Sums sums(first_tenant_sum + tenants_);
  for (const BlamedRequest& blamed : std::span(sorted).first(requests)) add_to_sums(sums, blamed.blame);
  return mean_of(sums, tenants_, requests);
}

MeanBlame BlameTally::of_slowest_bands(std::int64_t requests) const {
  Sums sums(first_tenant_sum + tenants_);
  auto wanted = static_cast<double>(requests);
  for (const Sums& band : std::views::reverse(bands_)) {
    if (band.empty()) continue;
    const double taken = std::min(wanted, band[request_count]);
    sums.resize(std::max(sums.size(), band.size()));
    for (std::size_t column = 0; column < band.size(); ++column)
      sums[column] += band[column] * (taken / band[request_count]);
    wanted -= taken;
  }
  return mean_of(sums, tenants_, requests);
}

std::vector<BlamedRequest> BlameTally::slowest() const {
  std::vector<BlamedRequest> sorted = slowest_;
  std::ranges::sort_heap(sorted, slower);
  return sorted;
}

}  // namespace cotenant::analysis

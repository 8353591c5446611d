#include "orchestrator/card/gpu_sharing.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "orchestrator/card/gpu_probe.hpp"
#include "orchestrator/card/mig_assignment.hpp"
#include "orchestrator/card/visible_devices.hpp"
#include "worker/each_step.hpp"

namespace cotenant {
namespace {

// MPS clients share one server, which a client that stops or vanishes in mid-kernel can leave in any state.
void refuse_what_harms_mps(const Tenant& tenant) {
  bool abrupt = false;
  for_each_step<Exit>(tenant, [&](const Exit& exit) { abrupt |= !exit.clean; });
  if (!abrupt && !has_step<Pause>(tenant)) return;
  throw UnsupportedError(fmt::format(
      "tenant {} {}, which under MPS can harm the other clients. Use time-slicing, or `cotenant simulate`",
      tenant.name, abrupt ? "exits without waiting for its kernels" : "is paused by SIGSTOP"));
}

}  // namespace

GpuSharing::GpuSharing(const Scenario& scenario, const GpuChoice& choice, const std::vector<CardState>& cards)
    : choice_(choice),
      setup_{.open_context = worker::open_cuda_context,
             .gpu = choice,
             .environments = std::vector(replicas_of(scenario).size(), without_mps())} {
  if (scenario.mode().has_server) start_mps(scenario);
  if (scenario.mode().partitions) enter_mig(scenario, cards);
}

void GpuSharing::start_mps(const Scenario& scenario) {
  for (const Tenant& tenant : scenario.tenants) refuse_what_harms_mps(tenant);
  mps_card_ = identify_gpu(choice_);
  setup_.mps = &mps_.emplace(only_visible(*mps_card_, std::getenv("CUDA_VISIBLE_DEVICES")));
  setup_.gpu = {};
  setup_.card_sms = mps_card_->sm_count;
  setup_.environments.clear();
  for (const Replica replica : replicas_of(scenario)) {
    Environment& environment = setup_.environments.emplace_back(mps_->client_environment());
    if (const std::optional<int> percent = scenario.tenants[replica.tenant].mps_thread_percent) {
      environment["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = std::to_string(*percent);
    }
  }
}

void GpuSharing::enter_mig(const Scenario& scenario, const std::vector<CardState>& cards) {
  mig_card_ = mig_card(cards, choice_, std::getenv("CUDA_VISIBLE_DEVICES"));
  const std::vector<std::string> instances = assign_mig_instances(scenario, *mig_card_);
  for (std::size_t replica = 0; replica < instances.size(); ++replica) {
    setup_.environments[replica]["CUDA_VISIBLE_DEVICES"] = instances[replica];
  }
  setup_.gpu = {};
  // From inside an instance, nothing tells how many SMs the card has.
  if (scenario.gpu) setup_.card_sms = scenario.gpu->sm_count;
}

GpuFacts GpuSharing::whole_card(GpuFacts seen) const {
  if (mps_card_) return *mps_card_;
  if (mig_card_) {
    seen.name.assign(mig_card_->name);
    seen.uuid.assign(mig_card_->uuid);
    seen.ordinal = choice_.ordinal;
    seen.memory = mig_card_->memory.value_or(Bytes{});
    seen.sm_count = std::max(seen.sm_count, setup_.card_sms);
  }
  return seen;
}

}  // namespace cotenant

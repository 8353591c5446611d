#include <gmock/gmock.h>

#include "planning/calibration/experiment.hpp"
#include "planning/calibration/trial_mixes.hpp"
#include "scenario/read_profile.hpp"
#include "sim/simulate.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;

planning::calibration::Card simulated_card(const GpuProfile& truth) {
  return [gpu = std::make_shared<const GpuProfile>(truth)](Scenario scenario, NameTable& names, Sink& sink) {
    scenario.gpu = gpu;
    return sim::simulate(scenario, names, sink);
  };
}

// A card whose constants are all unlike those that the calibration starts from.
GpuProfile odd_card() {
  GpuProfile gpu = *load_profile("l4");
  gpu.kernel_gap = 3us;
  gpu.child_launch = 31us;
  gpu.copy_latency = 9us;
  gpu.pinned_bandwidth = {7'000'000'000};
  gpu.driver.launch_queue = 333;
  gpu.host = {4us, 6us, 7us, 400us, 50us, 150us, 900us, 80us};
  gpu.slicing = {.slice = 3ms,
                 .preempt_switch = 90us,
                 .idle_switch = 60us,
                 .full_registers_switch = 120us,
                 .full_shared_memory_switch = 70us,
                 .one_warp_switch = 40us,
                 .preempt_loss = 8us,
                 .restore_share = 0.3};
  for (int sm = gpu.sm_count - 1; sm >= 0; --sm) gpu.sm_order.push_back(sm);
  return gpu;
}

void expect_near(Duration found, Duration truth) {
  EXPECT_NEAR(to_microseconds(found), to_microseconds(truth), 0.1 + 0.01 * to_microseconds(truth));
}

TEST(Calibration, RecoversTheConstantsOfASimulatedCard) {
  const GpuProfile truth = odd_card();
  const planning::calibration::Card card = simulated_card(truth);
  GpuProfile found = *load_profile("l4");
  planning::calibration::measure_launches(card, found);
  planning::calibration::measure_calls(card, found);
  planning::calibration::measure_slicing(card, found);

  using S = SlicingCosts;
  for (const auto cost : {&S::slice, &S::preempt_switch, &S::idle_switch, &S::full_registers_switch,
                          &S::full_shared_memory_switch, &S::one_warp_switch, &S::preempt_loss}) {
    expect_near(found.slicing.*cost, truth.slicing.*cost);
  }
  using H = HostCosts;
  for (const auto cost : {&H::launch, &H::launch_to_start, &H::spin_wake, &H::blocking_wake, &H::blocking_cpu,
                          &H::alloc, &H::alloc_pinned, &H::free}) {
    expect_near(found.host.*cost, truth.host.*cost);
  }
  for (const auto cost : {&GpuProfile::kernel_gap, &GpuProfile::child_launch, &GpuProfile::copy_latency}) {
    expect_near(found.*cost, truth.*cost);
  }
  EXPECT_NEAR(found.slicing.restore_share, 0.3, 0.011);
  EXPECT_EQ(found.pinned_bandwidth, truth.pinned_bandwidth);
  EXPECT_EQ(found.driver.launch_queue, 333);
  EXPECT_EQ(found.sm_order, truth.sm_order);
  EXPECT_EQ(found.provenance.at("slicing.slice"), Provenance::measured);
  EXPECT_EQ(found.provenance.at("slicing.long_slice"), Provenance::assumed);

  planning::calibration::check_on_card(card, found, Sharing::time_slicing);
  EXPECT_LT(found.checked.at(0).median_error, 0.01);
}

TEST(Calibration, TheCheckShowsUpAWrongProfile) {
  GpuProfile wrong = *load_profile("l4");
  planning::calibration::check_on_card(simulated_card(odd_card()), wrong, Sharing::time_slicing);
  EXPECT_GT(wrong.checked.at(0).worst_error, 0.1);
}

TEST(Calibration, NeverWritesAProfileWithoutARealGpu) {
  const Scratch scratch;
  const Outcome hidden =
      run_cotenant({"calibrate", "--out", scratch.path("gpu.yaml")}, {"CUDA_VISIBLE_DEVICES="});
  EXPECT_EQ(hidden.exit_code, 3) << hidden.err;
  const Outcome simulated =
      run_cotenant({"calibrate", "--out", scratch.path("gpu.yaml"), "--device", "virtual"});
  EXPECT_EQ(simulated.exit_code, 2);
  EXPECT_THAT(simulated.err, HasSubstr("real GPU"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace cotenant::testing

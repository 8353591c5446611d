#include "analysis/expectations/sightings.hpp"

namespace cotenant::analysis {

void Sightings::add_span(Instant from, Instant to) {
  ++count;
  start = std::min(start, from);
  end = std::max(end, to);
  duration.add(to - from);
}

void Sightings::add(const KernelRecord& kernel) {
  add_span(kernel.begin, kernel.end);
  launched = std::min(launched, kernel.launched);
  delay.add(kernel.begin - kernel.launched);
}

void Sightings::add(const BlockRecord& block) {
  last_block = std::max(last_block.value_or(block.begin), block.begin);
  sms.insert(block.sm);
  if (block.block >= 0 && block.block < std::ssize(sms_of_blocks))
    sms_of_blocks[block.block].insert(block.sm);
}

void Sightings::add(const CallRecord& call) {
  if (call.end - call.begin > duration.most) longest = call;
  add_span(call.begin, call.end);
}

void Sightings::add(const StarvationRecord& starvation) {
  if (!starved) starved = starvation;
}

}  // namespace cotenant::analysis

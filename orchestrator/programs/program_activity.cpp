#include "orchestrator/programs/program_activity.hpp"

#include <algorithm>
#include <limits>

namespace cotenant {
namespace {

using recorder::Event;
using recorder::time_of;

// Launches whose kernels never came are forgotten after this.
constexpr Duration launch_memory = 5s;

}  // namespace

ProgramActivity::ProgramActivity(const worker::Assignment& assignment, bool traced, const NameTable& names,
                                 ProgramLedger& ledger, Sink& sink)
    : assignment_(&assignment),
      replica_(assignment.replicas.front()),
      traced_(traced),
      names_(&names),
      ledger_(&ledger),
      sink_(&sink),
      allocated_(traced ? Bytes{} : assignment.tenant_of(replica_).memory.value_or(Bytes{})) {}

void ProgramActivity::add(const std::vector<Event>& events) {
  for (const Event& event : events) {
    seen_kernel_ |= event.kind == Event::Kind::kernel;
    if (event.kind == Event::Kind::device) mps_uses_.insert(recorder::MpsUse{event.amount});
    if (!traced_) continue;
    if (event.kind == Event::Kind::memory) {
      ledger_->allocated = allocated_ += Bytes{event.amount};
    } else if (event.kind == Event::Kind::call) {
      launches_[{event.process, event.correlation}] = time_of(event.end);
    } else if (event.kind == Event::Kind::kernel || event.kind == Event::Kind::memset ||
               event.kind == Event::Kind::copy) {
      if (time_of(event.begin) < released_ &&
          assignment_->segment->control().phase() != shm::Phase::starting) {
        ++lost_;
      } else {
        waiting_.emplace(event.begin, event);
      }
    }
  }
}

void ProgramActivity::release(HostTime time) {
  const shm::RunControl& control = assignment_->segment->control();
  const bool started = control.phase() != shm::Phase::starting;
  if (started && reported_memory_ != allocated_) {
    const Instant since = reported_memory_ ? std::max(control.instant_of(released_), run_start) : run_start;
    sink_->on(MemoryRecord{.replica = replica_, .time = since, .allocated = allocated_});
    reported_memory_ = allocated_;
  }
  for (; !waiting_.empty() && time_of(waiting_.begin()->first) < time; waiting_.erase(waiting_.begin())) {
    const Event& operation = waiting_.begin()->second;
    if (!started || control.instant_of(time_of(operation.end)) <= run_start) continue;
    const auto launch = launches_.find({operation.process, operation.correlation});
    hand_on(operation, launch == launches_.end() ? time_of(operation.begin) : launch->second);
  }
  released_ = time;
  if (launches_.size() < next_tidying_) return;
  std::erase_if(launches_, [&](const auto& launch) { return launch.second < time - launch_memory; });
  next_tidying_ = 2 * launches_.size();
}

void ProgramActivity::hand_on(const Event& operation, HostTime launched) {
  const auto instant = [&](HostTime time) {
    return std::max(assignment_->segment->control().instant_of(time), run_start);
  };
  const Instant begin = instant(time_of(operation.begin));
  const Instant end = instant(time_of(operation.end));
  const Instant called = std::clamp(instant(launched), begin - longest_queueing, begin);
  Lane& lane = lanes_
                   .try_emplace({operation.process, operation.stream},
                                Lane{.stream = static_cast<StreamIndex>(lanes_.size())})
                   .first->second;
  const Instant ready = std::clamp(lane.busy_until, called, begin);
  lane.busy_until = std::max(lane.busy_until, end);

  const std::string& name = names_->name_of(NameId{operation.name});
  if (operation.kind == Event::Kind::copy) {
    using enum CopyDirection;
    const CopyDirection direction = name.starts_with("Memcpy HtoD")   ? to_device
                                    : name.starts_with("Memcpy DtoH") ? to_host
                                                                      : on_device;
    sink_->on(CopyRecord{.replica = replica_,
                         .stream = lane.stream,
                         .direction = direction,
                         .size = {operation.amount},
                         .ready = ready,
                         .begin = begin,
                         .end = end});
    return;
  }
  // A memset may run on a copy engine, beside the kernels of another context.
  if (operation.kind == Event::Kind::memset) return;
  const NameId kernel = ledger_name(operation.name);
  sink_->on(ExecutionRecord{
      .replica = replica_, .ready = ready, .begin = begin, .end = end, .last_kernel = kernel});
  if (assignment_->detail < Detail::kernels) return;
  const double blocks = 1.0 * operation.grid[0] * operation.grid[1] * operation.grid[2];
  sink_->on(KernelRecord{
      .replica = replica_,
      .stream = lane.stream,
      .name = kernel,
      .blocks = static_cast<std::int32_t>(std::min<double>(blocks, std::numeric_limits<std::int32_t>::max())),
      .launched = called,
      .begin = begin,
      .end = end});
}

NameId ProgramActivity::ledger_name(std::uint32_t name) {
  if (const auto known = ledger_names_.find(name); known != ledger_names_.end()) return known->second;
  const std::size_t last = ledger_->names.size() - 1;
  const std::size_t index = std::min(ledger_names_.size() + 1, last);
  if (ledger_names_.size() < last)
    ledger_->names[index].assign(index == last ? "other kernels" : names_->name_of(NameId{name}));
  return ledger_names_[name] = NameId(index);
}

}  // namespace cotenant

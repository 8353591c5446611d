#include "sim/executor.hpp"

#include <tuple>

#include "sim/block_scheduler.hpp"
#include "sim/share_scheduler.hpp"

namespace cotenant::sim {
namespace {

// A real kernel that is switched back in finds its caches filled by another context; a timed one reads
// nothing. Estimated from how much longer than their switches copies of a GPU-bound model take.
constexpr Duration cache_refill = 20us;

}  // namespace

Executor::Executor(const Setup& setup)
    : log_(setup.log),
      skip_ahead_(setup.skip_ahead && !log_.wants(Detail::blocks)),
      takes_turns_(!setup.several_replicas),
      lone_(log_, backlog_) {
  if (setup.has_traces) {
    refill_ = cache_refill;
    scheduler_ = std::make_unique<ShareScheduler>(setup.gpu, setup.sm_count, setup.several_replicas, log_);
  } else {
    scheduler_ = std::make_unique<BlockScheduler>(setup.gpu, setup.sm_count, setup.several_replicas,
                                                  skip_ahead_, log_);
  }
}

void Executor::offer(KernelQueue& queue) {
  if (std::ranges::find(offers_, &queue, &Offer::queue) == offers_.end()) {
    // A fixed order, so that ties fall the same way however the launches were grouped.
    const auto place = [](const Offer& of) {
      return std::tie(of.queue->replica, of.queue->instance, of.queue->stream);
    };
    const Offer added{.queue = &queue};
    offers_.insert(std::ranges::upper_bound(offers_, place(added), {}, place), added);
  }
  refresh();
}

void Executor::drop(ReplicaIndex replica, Instant now) {
  if (lone_.queue() != nullptr && lone_.queue()->replica == replica) lone_.drop();
  scheduler_->drop(replica);
  std::erase_if(offers_, [&](const Offer& offer) {
    if (offer.queue->replica == replica) log_.close(*offer.queue, now);
    return offer.queue->replica == replica;
  });
  refresh();
}

Instant Executor::run(Instant now, Instant limit, Admission admission) {
  now = std::max(now, wants_gpu_);
  if (now >= limit) return limit;
  KernelQueue* lone = lone_.queue();
  if (lone == nullptr && skip_ahead_ && scheduler_->empty()) {
    lone = offers_.size() == 1 ? offers_.front().queue : earliest_waiting()->queue;
  }
  if (lone != nullptr && lone->run->list->plain) {
    const Offer* rival =
        offers_.size() == 1 || admission == Admission::none ? nullptr : earliest_waiting(lone);
    const Instant rival_ready = rival != nullptr ? rival->queue->ready() : never;
    if (rival_ready > now) return run_alone(*lone, now, std::min(limit, rival_ready), admission);
    if (lone_.queue() != nullptr) hand_over(now);
  }
  return run_contended(now, limit, admission);
}

Instant Executor::run_alone(KernelQueue& queue, Instant now, Instant limit, Admission admission) {
  const int before = queue.run->next;
  now = lone_.play(queue, now, limit, admission, oldest_known(&queue));
  if (queue.run->next != before && !queue.in_flight) report_progress(queue, now);
  refresh();
  return now;
}

Instant Executor::run_contended(Instant now, Instant limit, Admission admission) {
  if (admission != Admission::none) limit = std::min(limit, admit_ready(now));
  if (admission == Admission::backlog && !has_backlog(now)) {
    refresh();
    return now;
  }
  now = scheduler_->place(now, limit);

  finished_.clear();
  scheduler_->retire(now, finished_);
  for (KernelQueue* queue : finished_) {
    std::ranges::find(offers_, queue, &Offer::queue)->admitted = false;
    queue->in_flight = false;
    queue->free_since = now;
    ++queue->run->next;
  }
  for (KernelQueue* queue : finished_) report_progress(*queue, now);
  refresh();
  return now;
}

Instant Executor::admit_ready(Instant now) {
  while (Offer* offer = earliest_waiting()) {
    const Instant ready = offer->queue->ready();
    if (ready > now) return ready;
    if (takes_turns_) backlog_.kernel_starts(oldest_known(), now);
    offer->admitted = true;
    scheduler_->admit(*offer->queue, ready);
  }
  return never;
}

Instant Executor::oldest_known(const KernelQueue* apart_from) const {
  Instant oldest = never;
  for (const auto& [queue, admitted] : offers_) {
    if (queue == apart_from) continue;
    oldest = std::min(oldest, queue->known(queue->run->next + (admitted || queue->in_flight ? 1 : 0)));
  }
  return oldest;
}

void Executor::hand_over(Instant now) {
  std::ranges::find(offers_, lone_.queue(), &Offer::queue)->admitted = true;
  lone_.hand_over(*scheduler_, now);
}

Executor::Offer* Executor::earliest_waiting(const KernelQueue* apart_from) {
  Offer* earliest = nullptr;
  Instant earliest_ready = Instant::max();
  for (Offer& offer : offers_) {
    const KernelQueue& queue = *offer.queue;
    if (offer.admitted || &queue == apart_from || queue.run->next == queue.run->last) continue;
    if (const Instant ready = queue.ready(); ready < earliest_ready) {
      earliest = &offer;
      earliest_ready = ready;
    }
  }
  return earliest;
}

void Executor::report_progress(KernelQueue& queue, Instant now) {
  // Telling one queue may have moved on another that finished at the same instant.
  if (queue.run != nullptr && (queue.run->next == queue.run->last || queue.watched)) queue.progressed(now);
  if (queue.run != nullptr) return;
  log_.close(queue, now);
  offers_.erase(std::ranges::find(offers_, &queue, &Offer::queue));
}

void Executor::refresh() {
  wants_gpu_ = mid_kernel() ? run_start : never;
  for (const Offer& offer : offers_) {
    const KernelRun* run = offer.queue->run;
    if (wants_gpu_ == run_start) return;
    if (run != nullptr && run->next < run->last) wants_gpu_ = std::min(wants_gpu_, offer.queue->ready());
  }
}

ResidentState Executor::suspend(Instant now) {
  suspended_at_ = now;
  for (const Offer& offer : offers_) log_.close(*offer.queue, now, true);
  if (lone_.queue() != nullptr && lone_.between_waves(now)) hand_over(now);
  return lone_.queue() != nullptr ? lone_.suspend(now) : scheduler_->resident_state();
}

void Executor::resume(Instant now, Duration lost) {
  if (!mid_kernel()) return;
  const Duration delay = now - suspended_at_ + lost + refill_;
  lone_.delay(delay);
  scheduler_->delay(delay);
  for (const Offer& offer : offers_) {
    if (offer.queue->in_flight) log_.open(*offer.queue, suspended_at_, now);
  }
}

}  // namespace cotenant::sim

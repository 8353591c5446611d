#include <algorithm>

#include "serving/policy.hpp"

namespace cotenant::serving {
namespace {

class WholeBatches final : public Policy {
 public:
  explicit WholeBatches(Batching batching) : batching_(batching) {}

  Instant fill(Batch& batch, RequestSource& source, Instant now) override {
    if (!batch.empty()) return now;
    while (!is_full() && source.next_due(now) <= now) forming_.push_back(source.take());
    // With no client left, those of other instances come back to the instance that has just served them.
    if (forming_.empty()) return source.next_due(now);
    const Instant deadline = forming_.front().due + batching_.max_delay;
    if (!is_full() && now < deadline) return std::min(deadline, source.next_due(now));
    batch.swap(forming_);
    return now;
  }

  [[nodiscard]] const Batch& held_back() const override { return forming_; }

 private:
  [[nodiscard]] bool is_full() const { return std::ssize(forming_) == batching_.max_size; }

  Batching batching_;
  Batch forming_;
};

}  // namespace

std::unique_ptr<Policy> whole_batches(Batching batching) {
  return std::make_unique<WholeBatches>(batching);
}

}  // namespace cotenant::serving

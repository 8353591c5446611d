#pragma once

#include "serving/request_source.hpp"

namespace cotenant::serving {

// Which requests an instance works on. A replica has one policy for all its instances.
class Policy {
 public:
  virtual ~Policy() = default;

  // Called before each pass, with the requests that the last one left unfinished. If it leaves the batch
  // empty, it says when to ask again, or `never`.
  virtual Instant fill(Batch& batch, RequestSource& source, Instant now) = 0;
  // Those that it has taken from the source and not put into a batch.
  [[nodiscard]] virtual const Batch& held_back() const = 0;
};

// A batch leaves when it is full or has waited long enough. With a size of 1, that is one request at a time.
std::unique_ptr<Policy> whole_batches(Batching batching);

inline std::unique_ptr<Policy> policy_for(const Tenant& tenant) {
  return whole_batches(tenant.batching);
}

}  // namespace cotenant::serving

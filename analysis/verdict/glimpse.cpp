#include "analysis/verdict/glimpse.hpp"

#include <algorithm>

namespace cotenant::analysis {

void Glimpse::keep(const Stretch& stretch, bool waited) {
  if (waited && !contended_) {
    contended_ = true;
    holds_.clear();
    const Instant from = std::max(stretch.ready, warm_);
    for (const Hold& hold : latest_) {
      if (hold.end > from) holds_.push_back({hold.replica, std::max(hold.begin, from), hold.end});
    }
    std::ranges::sort(holds_, {}, &Hold::begin);
  }
  const Hold hold{stretch.replica, std::max(stretch.begin, warm_), stretch.end};
  latest_[stretch.replica] = hold;
  if (std::ssize(holds_) >= most_glimpsed_holds) return;
  const auto continued = std::ranges::find_if(holds_, [&](const Hold& earlier) {
    return earlier.replica == hold.replica && earlier.end >= hold.begin;
  });
  if (continued == holds_.end()) {
    holds_.push_back(hold);
  } else {
    continued->end = std::max(continued->end, hold.end);
  }
}

}  // namespace cotenant::analysis

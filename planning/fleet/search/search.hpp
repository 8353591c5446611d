#pragma once

#include <functional>

#include "planning/fleet/replica_choice.hpp"
#include "planning/fleet/search/pricing.hpp"

namespace cotenant::planning {

// A brief search of few services leaves out the last, slow attempts to save a node.
enum class Diligence { brief, full };

// Finds cheap solutions, every node of which has passed a full trial. It throws Interrupted only while it has
// none.
class Search {
 public:
  struct Found {
    Solution solution;
    // Of the cheapest cover with fractions of the mixes that were thought of.
    double relaxed_cost = 0;
    bool optimal = false;
    bool interrupted = false;
  };
  struct Estimate {
    double cost = 0;
    double gpus = 0;
  };

  // `needs` are by service, and must outlive this.
  Search(MixJudge& judge, const std::vector<ServiceNeeds>& needs, Margin margin, int threads);

  [[nodiscard]] MixPool& pool() { return pool_; }

  // A want without counts gets those that its service may need. Nothing costs less than `floor`.
  Found cheapest(const Problem& problem, double floor = 0,
                 const std::function<void(double)>& on_progress = {}, Diligence diligence = Diligence::full);
  // Of wants whose counts are settled, with less effort. None unless it costs less than `price`.
  std::optional<Solution> cheaper_than(const Problem& problem, double price);
  // With fractions of mixes, and from glances alone.
  Estimate estimate(const Problem& problem);

  // Up to this many services get the slower, closer search.
  static constexpr std::size_t few_services = 24;

 private:
  [[nodiscard]] Problem with_counts(Problem problem, bool all_nearby) const;
  Solution dived(const Problem& problem);
  void improve_few(const Problem& asked, double floor, Diligence diligence, Found& found);
  void try_for_cheaper(const Problem& problem, Solution& solution);

  const std::vector<ServiceNeeds>& needs_;
  MixJudge& judge_;
  Margin margin_;
  int threads_;
  MixPool pool_;
  Random random_;
};

}  // namespace cotenant::planning

#pragma once

#include "planning/fleet/change/layout.hpp"
#include "planning/fleet/search/search.hpp"

namespace cotenant::planning {

// Makes the layouts of one fleet at one margin. They leave out the services that turn out to be impossible.
class Planner {
 public:
  struct Fresh {
    Layout layout;
    double relaxed_cost = 0;
    bool optimal = false;
    bool interrupted = false;
  };
  // The nodes in use that may take a replica. Where nobody leaves, nobody can be in its way, unless the GPU
  // must be emptied to get another MIG instance.
  enum class Homes { any, without_detours };
  using Progress = std::function<void(double)>;

  // Finds what each service needs, and which pins conflict. `present` may be empty.
  Planner(MixJudge& judge, Margin margin, Layout present, int threads, const Progress& on_progress);

  [[nodiscard]] const std::vector<ServiceNeeds>& needs() const { return needs_; }
  [[nodiscard]] std::vector<ServiceNeeds> possible_needs() const;

  // The cheapest that it finds, wherever the replicas are now. Nothing costs less than `floor`.
  Fresh fresh(double floor, const Progress& on_progress, Diligence diligence = Diligence::full);
  // What that would cost, far sooner.
  Search::Estimate estimate();
  // The present, after the fewest moves that make it hold.
  Layout repaired(Homes homes);
  // Ever cheaper ones, each with one more machine emptied into the others. It ends early if interrupted.
  std::vector<Layout> thinned(Layout layout);

 private:
  void settle_pins();
  [[nodiscard]] std::vector<Want> with_absent_services(const Layout& standing, std::vector<Want> wants,
                                                       bool fewest) const;
  std::optional<Layout> without_machine(const Layout& layout, const std::string& machine);

  MixJudge& judge_;
  const Fleet& fleet_;
  Margin margin_;
  Layout present_;
  std::vector<ServiceNeeds> needs_;
  Search search_;
  Layout standing_;  // The present with its pins.
};

}  // namespace cotenant::planning

#pragma once

#include <set>

#include "planning/fleet/search/problem.hpp"
#include "planning/fleet/search/screen.hpp"

namespace cotenant::planning {

// The mixes that a search has thought of, and what the simulator has said of them.
class MixPool {
 public:
  enum class Verdict {
    untried,
    promising,  // At a glance.
    doubtful,   // At a glance, or in a full trial that was close. It may hold all the same.
    holds,
    fails,
    hopeless,  // By so much that it will with more neighbours too.
  };
  // How hard a mix is tried before it is given up.
  enum class Care { glance, quick, thorough };

  MixPool(MixJudge& judge, Margin margin, int threads)
      : judge_(judge), margin_(margin), threads_(threads), screen_(judge, margin) {}

  [[nodiscard]] const Fleet& fleet() const { return judge_.fleet(); }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Screen& screen() const { return screen_; }
  [[nodiscard]] bool allows(const Node& node) const { return judge_.allows(node); }

  // Gets the screen ready for these shares, or for all that the problem has.
  void admit(const std::vector<Share>& shares) { screen_.admit(shares, threads_); }
  void admit(const Problem& problem);

  void remember(const Node& node) { verdicts_.try_emplace(node, Verdict::untried); }
  [[nodiscard]] Verdict verdict_on(const Node& node) const;
  // It has held, or has not been given up and passes the screen.
  [[nodiscard]] bool is_candidate(const Node& node) const;
  // Those of them that serve the problem, trimmed, and a node for each replica by itself.
  [[nodiscard]] std::set<Choice> candidates_for(const Problem& problem) const;

  // Simulates them, all at once, and learns from it. True if all hold.
  bool test(const std::vector<Node>& nodes, Care care);

  // In the trials of the mixes that were tested thoroughly. It measures the time spent, and is the same on
  // any machine.
  [[nodiscard]] std::int64_t requests_played() const { return requests_played_; }

  // The strain up to which the screen lets a mix pass.
  static constexpr double usual_limit = 1;

 private:
  MixJudge& judge_;
  Margin margin_;
  int threads_;
  Screen screen_;
  std::map<Node, Verdict> verdicts_;
  std::set<std::pair<Node, Depth>> learnt_;
  std::int64_t requests_played_ = 0;
};

}  // namespace cotenant::planning

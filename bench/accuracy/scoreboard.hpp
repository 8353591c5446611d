#pragma once

#include <array>
#include <map>

#include "bench/accuracy/mix.hpp"
#include "report/text/table.hpp"

namespace cotenant::accuracy {

// The most that each error may be, in percent: at the median, the 90th percentile and the worst.
struct Targets {
  std::array<double, 3> p50;
  std::array<double, 3> p99;
};

// Of the tenants' `model_error`, in percent: the most that its median may be, and the cases that it must
// cover.
struct Coverage {
  double widest_median = 0;
  int least_within = 90;
};

class Scoreboard {
 public:
  // A row without targets is there to compare with.
  void add(const std::string& title, const Scores& scores, const std::optional<Targets>& targets);
  void add_intervals(const std::string& title, const Scores& scores, Coverage coverage);

  [[nodiscard]] std::string text(bool with_cases) const;
  [[nodiscard]] bool met() const { return met_; }

 private:
  report::Cell judged(double share, double target, bool is_met);
  [[nodiscard]] std::string by_case() const;

  static constexpr report::Align left = report::Align::left;
  report::Table errors_{{{"mixes", left},
                         {"cases"},
                         {"p50: median"},
                         {"90th"},
                         {"worst"},
                         {"p99: median"},
                         {"90th"},
                         {"worst"}}};
  report::Table intervals_{{{"mixes", left}, {"p50 within"}, {"p99 within"}, {"median model_error"}}};
  report::Table pools_{{{"mixes", left},
                        {"mix", left},
                        {"tenants", left},
                        {"p50 µs: measured"},
                        {"predicted"},
                        {"error"},
                        {"p99 µs: measured"},
                        {"predicted"},
                        {"error"}}};
  std::map<planning::ErrorCase, Scores> by_case_;
  bool met_ = true;
};

}  // namespace cotenant::accuracy

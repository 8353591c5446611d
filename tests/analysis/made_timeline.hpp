#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/analyser.hpp"

namespace cotenant::testing {

constexpr Instant at_us(double microseconds) {
  return run_start + from_microseconds(microseconds);
}

// A timeline written by hand, in microseconds.
struct MadeTimeline {
  explicit MadeTimeline(const std::vector<std::string>& tenants) {
    scenario.duration = 1s;
    for (const std::string& name : tenants) scenario.tenants.push_back({.name = name});
  }

  void ran(ReplicaIndex replica, double ready, double begin, double end, const std::string& kernel = "k") {
    records.emplace_back(
        ExecutionRecord{replica, 0, at_us(ready), at_us(begin), at_us(end), {}, names.intern(kernel)});
  }
  void preempted(ReplicaIndex replica, double ready, double begin, double end) {
    ran(replica, ready, begin, end);
    last_stretch().preempted = true;
  }
  void request(ReplicaIndex replica, double due, double start, double end) {
    records.emplace_back(RequestRecord{replica, 0, at_us(due), at_us(start), at_us(end)});
  }
  ExecutionRecord& last_stretch() { return std::get<ExecutionRecord>(records.back()); }

  [[nodiscard]] analysis::Summary summary(const Origin& origin = {}) const {
    analysis::Analyser analyser(scenario, names);
    for (const Record& record : records) analyser.deliver(record);
    return analyser.summarise(origin);
  }

  Scenario scenario;
  NameTable names;
  std::vector<Record> records;
};

}  // namespace cotenant::testing

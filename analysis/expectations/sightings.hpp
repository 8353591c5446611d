#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/verdict/co_running.hpp"
#include "scenario/expectations.hpp"

// What the timeline has shown of the subjects of expectations, in memory that does not grow with the run.
namespace cotenant::analysis {

struct Extremes {
  Duration least = Duration::max();
  Duration most = Duration::min();

  void add(Duration value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
};

// Of all the kernels or calls that match.
struct Sightings {
  std::int64_t count = 0;
  Instant start = never;
  Instant end = Instant::min();
  Extremes duration;

  // Kernels only.
  Instant launched = never;
  Extremes delay;
  std::optional<Instant> last_block;
  std::set<int> sms;
  // For each of the first blocks, the SMs that got it. Its size is set beforehand.
  std::vector<std::set<int>> sms_of_blocks;
  std::optional<StarvationRecord> starved;

  // Calls only.
  CallRecord longest;

  void add(const KernelRecord& kernel);
  void add(const BlockRecord& block);
  void add(const CallRecord& call);
  void add(const StarvationRecord& starvation);

 private:
  void add_span(Instant from, Instant to);
};

// All that the checks of one expectation need of the records.
struct Evidence {
  Sightings subject;
  std::map<std::string, Sightings> others;  // The kernels that it names.
  // The subject with another kernel, or under "" on its own.
  std::map<std::string, CoRunning> beside;
};

}  // namespace cotenant::analysis

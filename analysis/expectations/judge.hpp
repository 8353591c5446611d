#pragma once

#include <string>

#include "analysis/expectations/sightings.hpp"
#include "analysis/roster.hpp"
#include "analysis/summary.hpp"

namespace cotenant::analysis {

struct Judgement {
  bool met = false;
  std::string observed;
};

struct Hearing {
  const Expectation& item;
  const Evidence& evidence;
  const Summary& summary;
  const Roster& roster;
};

// A check on something that never appeared is missed.
Judgement judge(const Check& check, const Hearing& hearing);

// "start at least 2ms since the end of encode"
std::string expected_words(const Expectation& item, const Check& check);

}  // namespace cotenant::analysis

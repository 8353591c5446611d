#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

// A result in plain words, the same in the terminal, the JSON document and the page. They hold users' text
// unescaped.
namespace cotenant::results {

// "a", "a and b", "a, b, c and 2 more"
std::string names_text(std::vector<std::string> names, std::size_t most_named = 3);
// "42%". A part is never called nothing, or all.
std::string share_text(double share);
// "12.3/s"
std::string rate_text(double per_second);

// "measured" or "simulated"
const char* source_word(Source source);
// "Measured on NVIDIA H100 (cuda:0)", "Simulated, not measured: NVIDIA L4 (model not checked ...)"
std::string source_sentence(const Origin& origin, const std::string& unchecked_because = "");

// The answer: who failed, who missed an SLO and because of whom, or that all is well.
std::string headline(const analysis::Summary& summary);

std::string verdict_sentence(const analysis::Verdict& verdict);

// "p99 18.8 ms > 5 ms"
std::string slo_figures(const analysis::SloOutcome& outcome);

// "cudaFree waited 198 ms for kernel train"
std::string blocked_sentence(const analysis::BlockedCalls& calls);

std::string starvation_sentence(const analysis::Starvation& starvation);

// "kernel b: expected after a, observed started 2 ms before a ended"
std::string expectation_sentence(const analysis::ExpectationOutcome& outcome);

// Which figures come from which part of a real run. Empty for a run without users' own programs.
std::string parts_sentence(const analysis::Summary& summary);

std::string advice_sentence(const analysis::Summary& summary, const analysis::Advice& advice);

// "5%", or "5% (12% for p95 and up)".
std::string error_text(analysis::ErrorShares error);

// "The `gpu_active` of api would narrow the error most: from 80% to about 25%."
std::string measurement_sentence(const analysis::NextMeasurement& next, analysis::ErrorShares error);

}  // namespace cotenant::results

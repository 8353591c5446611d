#pragma once

#include "analysis/summary.hpp"

// Tracing slows users' own programs, so a real run that has some is made in two parts. The first is untraced
// and gives all that is said of requests. The second starts everything again, traced, and gives only what is
// said of the GPU.
namespace cotenant::analysis {

// The scenario of the second part: the beginning of the first.
Scenario traced_part_of(Scenario scenario);

// Where kernels were not seen, those that were would give a wrong picture.
void forget_the_gpu(Summary& untraced);

// Not after an interruption, nor where every program has failed.
bool is_worth_tracing(const Scenario& scenario, const Summary& untraced);

// Takes what the traced part shows of the GPU. If that part went wrong, it takes nothing and says why.
void add_traced_part(Summary& untraced, Summary traced);

// In place of the traced part.
void note_no_traced_part(Summary& untraced, const std::string& reason);

}  // namespace cotenant::analysis

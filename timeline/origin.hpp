#pragma once

#include <string>
#include <vector>

#include "timeline/records.hpp"

namespace cotenant {

enum class Source { measured, simulated };

enum class Generation {
  tesla,
  fermi,
  kepler,
  maxwell,
  pascal,
  volta,
  turing,
  ampere,
  ada,
  hopper,
  blackwell
};

// Whether users' own programs ran, and how. Tracing slows them, and without it their kernels are not seen.
enum class ProgramWatch { no_programs, untraced, traced };

// Why a replica did not end well, in words: "killed by SIGSEGV".
struct Failure {
  ReplicaIndex replica = 0;
  std::string cause;
};

// Where a timeline came from: what its producer knows and the records do not say.
struct Origin {
  Source source = Source::simulated;
  std::string device;  // "cuda:0", "virtual" or "simulator"
  std::string gpu;
  Generation generation = Generation::hopper;
  int sm_count = 0;
  Bytes memory;  // 0 where the driver does not tell it.
  // The depth of the driver's launch queue, where it is known; else 0.
  int launch_queue = 0;
  // Measured runs only.
  std::string driver;
  std::string compute_mode;
  std::vector<std::string> throttling;
  bool throttling_known = true;  // If not, the empty list does not mean that there was none.
  bool contexts_known = true;    // If not, the memory records leave the contexts out.
  ProgramWatch programs = ProgramWatch::no_programs;
  // Simulated runs only: this profile, in this sharing mode, has been checked against a real card.
  bool checked_on_hardware = false;
  bool interrupted = false;
  std::vector<Failure> failures;
  std::vector<std::string> warnings;
};

}  // namespace cotenant

#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "importers/formats.hpp"
#include "importers/traces/build_workload.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {

using namespace importers;

// Plays a small CUDA program against one idle GPU and writes what PyTorch's profiler would. Times are in µs.
class MadeTrace {
 public:
  static constexpr double call_time = 5;

  double now = 1000;  // On the host.
  int process = 100;

  void work(double time) { now += time; }

  // Returns the call's correlation.
  int call(const std::string& function, double time = call_time, int thread = 1) {
    add("cuda_runtime", function, now, time, fmt::format(R"("correlation":{})", ++correlation_), thread);
    now += time;
    return correlation_;
  }

  // The GPU's side of the last call.
  void run(const std::string& category, const std::string& name, double time, int stream = 7, int bytes = 0) {
    const double start = std::max(now, free_at_[stream]);
    free_at_[stream] = start + time;
    add(category, name, start, time,
        fmt::format(R"("device":0,"process":{},"stream":{},"correlation":{},"bytes":{},"grid":[4,3,2],)"
                    R"("block":[32,2,1],"registers per thread":40,"shared memory":1024)",
                    process, stream, correlation_, bytes));
  }

  void launch(const std::string& name, double time, int stream = 7) {
    call("cudaLaunchKernel");
    run("kernel", name, time, stream);
  }

  [[nodiscard]] double backlog() const {
    double longest = 0;
    for (const auto& [stream, end] : free_at_) longest = std::max(longest, end - now);
    return longest;
  }

  void sync() { call("cudaDeviceSynchronize", backlog() + call_time); }

  void wait(int stream, int awaited, bool tells_what_for) {
    const int record = call("cudaEventRecord");
    const int wait = call("cudaStreamWaitEvent");
    free_at_[stream] = std::max(free_at_[stream], free_at_[awaited]);
    if (!tells_what_for) return;
    add("cuda_sync", "Stream Wait Event", now, 1,
        fmt::format(
            R"("stream":{},"correlation":{},"wait_on_stream":{},"wait_on_cuda_event_record_corr_id":{})",
            stream, wait, awaited, record));
  }

  void range(const std::string& name, double since, int thread = 1) {
    add("user_annotation", name, since, now - since, "", thread);
  }

  void add(const std::string& category, const std::string& name, double start, double time,
           const std::string& args, int thread = 1) {
    events_ += fmt::format(
        R"({}{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        events_.empty() ? "" : ",\n", category, name, process, thread, start, time, args);
  }

  [[nodiscard]] std::string json(const std::string& members = "") const {
    return fmt::format(R"({{{}"traceEvents":[{}]}})", members, events_);
  }

 private:
  std::string events_;
  std::map<int, double> free_at_;
  int correlation_ = 0;
};

inline ImportedWorkload import_file(const std::filesystem::path& path, const TraceSource& source = {}) {
  InputFile file(path);
  return build_workload(read_trace(file), source);
}

inline ImportedWorkload import_text(const std::string& text, const TraceSource& source = {}) {
  const Scratch scratch;
  return import_file(scratch.write("trace", text), source);
}

inline std::string fault_file(const std::string& name) {
  return "tests/fixtures/faults/files/" + name;
}

// Copies of the trace in closed loops on an H100.
inline Outcome simulate_trace(const std::string& file, int replicas, std::string_view sharing) {
  const Scratch scratch;
  const std::string scenario = fmt::format(
      "version: 1\ngpu: h100\nsharing: {}\nduration: 5s\ntenants:\n  - {{name: a, replicas: {}, workload: "
      "{{trace: "
      "'{}', solo_latency: traced}}}}\n",
      sharing, replicas, std::filesystem::absolute(file).string());
  return run_cotenant({"simulate", scratch.write("scenario.yaml", scenario), "--json"});
}

inline double simulated_median_us(const std::string& file, int replicas, std::string_view sharing) {
  const Outcome outcome = simulate_trace(file, replicas, sharing);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.json()["tenants"][0]["latency_us"]["p50"];
}

}  // namespace cotenant::testing

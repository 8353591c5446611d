#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/printable.hpp"
#include "base/quoting.hpp"
#include "base/readable.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/cli/counters_output.hpp"
#include "orchestrator/cli/play/endpoint_options.hpp"
#include "orchestrator/programs/record_program.hpp"
#include "report/text/console.hpp"
#include "results/json.hpp"
#include "scenario/limits.hpp"
#include "scenario/yaml/quantities.hpp"

namespace cotenant::cli {
namespace {

struct RecordArguments {
  std::vector<std::string> command;
  std::string out;
  std::optional<std::string> delay, duration, then;
  std::optional<int> batch;
  EndpointArguments server;
  bool json = false;
};

RecordOptions record_options(const RecordArguments& given) {
  using enum RecordOptions::Afterwards;
  const int batch_size = given.batch.value_or(1);
  if (batch_size < 1 || batch_size > limits::batch_size) {
    throw InputError({.key = "--batch"},
                     fmt::format("expected a size from 1 to {}, found {}", limits::batch_size, batch_size));
  }
  const std::optional<Endpoint> endpoint = endpoint_of(given.server, given.command);
  if (endpoint && given.batch)
    throw InputError({.key = "--batch"}, "does not apply to a server; put the whole batch into the body");
  const auto time = [](const char* option, const std::string& text, Duration least) {
    return yaml::duration(least, 24h).read(yaml::Value::from_argument(text, option));
  };
  const std::string then = given.then.value_or(endpoint ? "stop" : "leave");
  return {.command = given.command,
          .file = given.out,
          // A server's solo latency is timed during the delay.
          .delay = time("--delay", given.delay.value_or(endpoint ? "6s" : "0s"), endpoint ? 1ms : 0ms),
          .duration = time("--duration", given.duration.value_or(endpoint ? "2s" : "10s"), 1ms),
          .batch_size = batch_size,
          .endpoint = endpoint,
          .start_timeout = time("--start-timeout", given.server.start_timeout.value_or("5min"), 1ms),
          .afterwards = then == "stop"   ? stop
                        : then == "wait" ? wait
                                         : leave,
          .keeps_output_clear = given.json};
}

std::string recording_json(const RecordResult& result, const std::string& file) {
  Json document = results::new_document("recording");
  document["file"] = file;
  document["gpu"] = result.gpu;
  document["duration_us"] = results::json_us(result.duration);
  document["kernels"] = result.kernels;
  document["processes"] = result.processes;
  document["peak_memory_bytes"] = result.peak_memory.count;
  document["peak_memory_is_whole"] = result.peak_memory_is_whole;
  document["requests"] = result.requests;
  document["solo_latency_us"] = results::json_us(result.solo_latency);
  document["recorded_latency_us"] = results::json_us(result.recorded_latency);
  document["counters"] = counters_json(result.counters);
  document["why_no_counters"] = result.counters.empty() ? Json(result.why_no_counters) : Json();
  document["running_pid"] = result.running_process ? Json(*result.running_process) : Json();
  document["failure"] = result.failure ? Json(*result.failure) : Json();
  document["interrupted"] = result.interrupted;
  document["warnings"] = result.warnings;
  return results::document_text(document);
}

// A figure that is too low must not be there to paste.
std::string memory_line(const RecordResult& result) {
  const std::int64_t mebibytes = (result.peak_memory.count + mebibyte.count - 1) / mebibyte.count;
  if (result.peak_memory_is_whole) return fmt::format("  memory: {}MiB\n", mebibytes);
  return fmt::format("  memory: SIZE  # at least {}MiB; see what nvidia-smi shows for it\n", mebibytes);
}

std::string recording_text(const RecordResult& result, const std::string& file) {
  std::string text =
      fmt::format("Recorded {} in {} on {}. Peak memory: {}{} beside the context.\n",
                  counted(result.kernels, "kernel"), readable(result.duration), printable(result.gpu),
                  result.peak_memory_is_whole ? "" : "at least ", readable(result.peak_memory));
  if (result.recorded_latency) {
    text += fmt::format("{} took {} at the median", counted(result.requests, "request"),
                        readable(*result.recorded_latency));
    text += result.solo_latency
                ? fmt::format(", and {} before the recording.\n", readable(*result.solo_latency))
                : ".\n";
  }
  text += result.counters.empty()
              ? fmt::format("The card's counters are left out: {}.\n", result.why_no_counters)
              : fmt::format("The card's counters are stored: {}.\n", counters_text(result.counters));
  if (result.running_process)
    text += fmt::format("The program is left running, as process {}.\n", *result.running_process);
  const std::string latency = result.solo_latency
                                  ? fmt::format("{:.0f}us}}", to_microseconds(*result.solo_latency))
                                  : "TIME}  # the median of one request alone, unrecorded";
  return text + fmt::format(
                    "See what is in it with `cotenant inspect`, or give it to a tenant:\n  workload: "
                    "{{trace: {}, solo_latency: {}\n{}",
                    printable(json_string(file)), latency, memory_line(result));
}

ExitCode record(const RecordArguments& given) {
  const RecordOptions options = record_options(given);
  catch_interrupts();
  const RecordResult result = record_program(options);
  for (const std::string& warning : result.warnings) log::warning(warning);
  report::print_output(given.json ? recording_json(result, given.out) : recording_text(result, given.out));
  if (result.interrupted) return ExitCode::interrupted;
  if (!result.failure) return ExitCode::ok;
  log::error(
      fmt::format("the program failed ({}); the recording holds what it ran until then", *result.failure));
  return ExitCode::worker_failed;
}

}  // namespace

Command record_command() {
  const auto given = std::make_shared<RecordArguments>();
  Command command{
      .name = "record",
      .summary = "Record a workload from any CUDA program",
      .examples =
          {"cotenant record --out step.json.gz -- python train.py",
           "cotenant record --out api.json.gz --delay 60s --duration 5s --then wait -- ./server --port 8000",
           "cotenant record --out api.json.gz --endpoint http://127.0.0.1:{port}/predict --body-file "
           "request.json -- ./server --port {port}"},
      .options = {{.name = "COMMAND",
                   .help = "The program and its arguments, after --",
                   .target = &given->command,
                   .required = true},
                  {.name = "--out",
                   .value = "FILE",
                   .help = "Where the recording goes; compressed if it ends in .gz",
                   .target = &given->out,
                   .required = true},
                  {.name = "--delay",
                   .value = "TIME",
                   .help = "How long the program runs before the recording; 0s by default. For a server, 6s "
                           "from when it is ready",
                   .target = &given->delay},
                  {.name = "--duration",
                   .value = "TIME",
                   .help = "How long to record; 10s by default, and 2s for a server",
                   .target = &given->duration},
                  {.name = "--batch",
                   .value = "N",
                   .help = "The batch size for a program that asks cotenant for its requests",
                   .target = &given->batch},
                  {.name = "--then",
                   .value = "WHAT",
                   .help = "Afterwards: leave the program running (the default), stop it (the default for a "
                           "server), or wait for its end",
                   .target = &given->then,
                   .choices = {"leave", "stop", "wait"}},
                  {.name = "--json",
                   .help = "Print one JSON document; the program's output goes to standard error",
                   .target = &given->json}},
      .run = [given] { return record(*given); }};
  add_endpoint_options(command.options, given->server);
  return command;
}

}  // namespace cotenant::cli

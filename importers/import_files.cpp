#include "importers/import_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/readable.hpp"
#include "importers/build_workload.hpp"
#include "importers/read_trace.hpp"
#include "importers/request_log.hpp"

namespace cotenant {
namespace {

void warn(Scenario& scenario, const std::string& warning) {
  if (std::ranges::find(scenario.warnings, warning) == scenario.warnings.end()) {
    scenario.warnings.push_back(warning);
  }
}

// A fault in a file is reported with the place in the scenario that names the file.
void naming(const Location& where, const auto& import) {
  try {
    import();
  } catch (const InputError& error) {
    throw InputError(where, error.what());
  }
}

// One trace is in memory at a time.
void import_trace(Scenario& scenario, const std::vector<Work*>& users) {
  std::optional<Trace> trace;
  using Choices = std::tuple<std::optional<int>, TraceSource::Split, std::string, std::optional<Duration>>;
  std::map<Choices, std::shared_ptr<const Workload>> built;
  for (Work* work : users) {
    const TraceSource& source = *work->trace;
    naming(source.where, [&] {
      if (!trace) {
        InputFile file(source.file);
        trace = read_trace(file);
      }
      auto& workload = built[{source.device, source.split, source.range, source.solo_latency}];
      if (!workload) {
        ImportedWorkload imported = build_workload(*trace, source);
        for (const std::string& warning : imported.warnings) warn(scenario, warning);
        workload = std::make_shared<const Workload>(std::move(imported.workload));
      }
      work->workload = workload;
    });
  }
}

void warn_of_length(Scenario& scenario, const Tenant& tenant, const Replay& replay) {
  const std::vector<Duration>& offsets = *replay.offsets;
  const Duration available = scenario.duration - tenant.start;
  const auto played = std::ranges::lower_bound(offsets, available) - offsets.begin();
  std::string problem;
  if (played == 0) {
    problem = fmt::format(
        "its first arrival is at {}, after the duration of {}, so none is played. Plain numbers "
        "count from the start of the run; set `from` or `unit`",
        readable(offsets.front()), readable(scenario.duration));
  } else if (offsets.back() >= available) {
    problem = fmt::format(
        "it lasts {}, and the duration of {} plays only {} of its {}. Raise `duration`, or choose "
        "the part that matters with `from` and `to`",
        readable(offsets.back()), readable(scenario.duration), played,
        counted(std::ssize(offsets), "arrival"));
  } else if (offsets.back() < available / 2) {
    problem = fmt::format(
        "it ends after {} of the duration of {}; the tenant is idle from then on, which flatters "
        "the others. Lower `duration`",
        readable(offsets.back()), readable(scenario.duration));
  }
  if (!problem.empty()) warn(scenario, located({.file = replay.source.file}, problem));
}

// A fleet may name one long log for hundreds of services, so each log and each window of it is held once.
class LogCache {
 public:
  using Offsets = std::shared_ptr<const std::vector<Duration>>;

  explicit LogCache(Scenario& scenario) : scenario_(&scenario) {}

  Offsets replayed(const LogSource& source) {
    const Offsets& all = whole(source);
    if (replays_unchanged(source)) return all;
    Offsets& part = parts_[{all, source.from, source.to, source.speed_up}];
    if (!part) part = std::make_shared<const std::vector<Duration>>(replayed_part(*all, source));
    return part;
  }

 private:
  using Time = std::optional<Duration>;

  const Offsets& whole(const LogSource& source) {
    Offsets& all = logs_[{source.file.lexically_normal(), source.column, source.unit}];
    if (all) return all;
    InputFile file(source.file);
    RequestLog log = read_request_log(file, source);
    for (const std::string& warning : log.warnings) warn(*scenario_, warning);
    all = std::make_shared<const std::vector<Duration>>(std::move(log.offsets));
    return all;
  }

  Scenario* scenario_;
  std::map<std::tuple<std::filesystem::path, std::string, Time>, Offsets> logs_;
  std::map<std::tuple<Offsets, Time, Time, double>, Offsets> parts_;
};

void import_logs(Scenario& scenario) {
  LogCache logs(scenario);
  for (Tenant& tenant : scenario.tenants) {
    auto* replay = std::get_if<Replay>(&tenant.arrivals);
    if (replay == nullptr || replay->offsets) continue;
    naming(replay->source.where, [&] { replay->offsets = logs.replayed(replay->source); });
    warn_of_length(scenario, tenant, *replay);
  }
}

}  // namespace

void import_files(Scenario& scenario) {
  std::map<std::filesystem::path, std::vector<Work*>> users_by_file;
  for (Tenant& tenant : scenario.tenants) {
    for (Work& work : tenant.work) {
      if (work.trace && !work.workload) users_by_file[work.trace->file.lexically_normal()].push_back(&work);
    }
  }
  for (const auto& [file, users] : users_by_file) import_trace(scenario, users);
  import_logs(scenario);
}

}  // namespace cotenant

#include "importers/import_files.hpp"

#include <map>
#include <tuple>

#include "importers/build_workload.hpp"
#include "importers/import_logs.hpp"
#include "importers/import_messages.hpp"
#include "importers/read_trace.hpp"

namespace cotenant {
namespace {

// One trace is in memory at a time.
void import_trace(Scenario& scenario, const std::vector<Work*>& users, const WorkloadCheck& check) {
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
        if (check) check(imported);
        for (const std::string& warning : imported.warnings) warn(scenario, warning);
        workload = std::make_shared<const Workload>(std::move(imported.workload));
      }
      work->workload = workload;
    });
  }
}

}  // namespace

void import_files(Scenario& scenario, const WorkloadCheck& check) {
  std::map<std::filesystem::path, std::vector<Work*>> users_by_file;
  for (Tenant& tenant : scenario.tenants) {
    for (Work& work : tenant.work) {
      if (work.trace && !work.workload) users_by_file[work.trace->file.lexically_normal()].push_back(&work);
    }
  }
  for (const auto& [file, users] : users_by_file) import_trace(scenario, users, check);
  import_logs(scenario);
}

}  // namespace cotenant

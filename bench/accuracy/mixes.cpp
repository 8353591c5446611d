#include "bench/accuracy/mixes.hpp"

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "workloads/prepare.hpp"

namespace cotenant::accuracy {
namespace {

using nlohmann::json;

std::ifstream open(const std::filesystem::path& file) {
  std::ifstream stream(file);
  if (!stream)
    throw InputError(fmt::format("cannot read {}; run this in the repository's root", file.string()));
  return stream;
}

planning::Percentiles measured_percentiles(const json& process) {
  analysis::Distribution latency;
  for (const double microseconds : process.at("latency_us")) latency.add(from_microseconds(microseconds));
  return planning::percentiles_of(latency);
}

// One tenant for each measured process, named for its pool.
class Mix {
 public:
  Mix(std::string name, double seconds, Sharing sharing, const Model& model)
      : scenario_{.name = std::move(name),
                  .gpu = model.gpu,
                  .sharing = sharing,
                  .duration = from_seconds(seconds),
                  .seed = model.seed} {}

  void add(const json& process, const std::string& work_name, const Work& work) {
    Tenant tenant{.name = std::to_string(pools_.size()), .work = {work}};
    const double rate = process.at("rate");
    if (rate == 0) {
      tenant.arrivals = ClosedLoop{from_microseconds(process.value("think_us", 0.0))};
    } else {
      auto offsets = std::make_shared<std::vector<Duration>>();
      for (const double microseconds : process.at("arrival_us"))
        offsets->push_back(from_microseconds(microseconds));
      tenant.arrivals = Replay{.offsets = offsets};
    }
    scenario_.tenants.push_back(std::move(tenant));
    pools_.push_back(rate == 0 ? work_name : fmt::format("{} at {}/s", work_name, rate));
    measured_.push_back(measured_percentiles(process));
  }

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }

  // A pool's percentile is the mean of its tenants'.
  void score(const std::vector<planning::Percentiles>& predicted,
             std::vector<planning::PoolScore>& scores) const {
    for (const std::string& pool : std::set(pools_.begin(), pools_.end())) {
      const std::int64_t members = std::ranges::count(pools_, pool);
      planning::PoolScore score{.mix = scenario_.name, .pool = fmt::format("{} × {}", members, pool)};
      for (std::size_t index = 0; index < pools_.size(); ++index) {
        if (pools_[index] != pool) continue;
        score.open_loop = !std::holds_alternative<ClosedLoop>(scenario_.tenants[index].arrivals);
        score.measured.p50 += measured_[index].p50 / members;
        score.measured.p99 += measured_[index].p99 / members;
        score.predicted.p50 += predicted[index].p50 / members;
        score.predicted.p99 += predicted[index].p99 / members;
      }
      scores.push_back(score);
    }
  }

 private:
  Scenario scenario_;
  std::vector<std::string> pools_;
  std::vector<planning::Percentiles> measured_;
};

// The latencies alone, and the work fitted to them.
struct SoloModel {
  planning::Percentiles alone;
  Work work;
};

SoloModel solo_model(const json& process, const std::filesystem::path& trace, const Model& model) {
  const planning::Percentiles alone = measured_percentiles(process);
  Scenario scenario{
      .gpu = model.gpu,
      .tenants = {{.work = {{.trace = TraceSource{.file = trace, .solo_latency = alone.p50}}}}}};
  workloads::prepare(scenario);
  return {.alone = alone, .work = scenario.tenants.front().work.front()};
}

}  // namespace

std::vector<planning::PoolScore> synthetic_mixes(const std::filesystem::path& file, Sharing sharing,
                                                 const Model& model) {
  std::vector<planning::PoolScore> scores;
  std::ifstream lines = open(file);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const json measured = json::parse(line);
    Mix mix(fmt::format("line {}", ++number), measured.at("seconds"), sharing, model);
    for (const json& process : measured.at("tenants")) {
      const Kernel kernel{.time = from_microseconds(process.at("kernel_us")),
                          .blocks = process.at("blocks"),
                          .shape = {.threads = process.at("threads")},
                          .repeat = process.at("kernels")};
      StepList request;
      append_kernel(request, 0, kernel);
      mix.add(process, fmt::format("{} of {} µs", kernel.repeat, to_microseconds(kernel.time)),
              {.workload = std::make_shared<Workload>(Workload{.requests = {request}})});
    }
    mix.score(planning::predict_percentiles(mix.scenario()), scores);
  }
  return scores;
}

TraceScores pytorch_mixes(const std::filesystem::path& folder, const std::string& suffix,
                          const Model& model) {
  const json measured = json::parse(open(folder / "measured.json"));
  std::map<int, std::vector<const json*>> mixes;
  for (const json& process : measured.at("tenants")) mixes[process.at("mix")].push_back(&process);

  std::map<std::string, SoloModel> solo;
  for (const auto& [number, processes] : mixes) {
    const json& first = *processes.front();
    const std::string name = first.at("model");
    if (processes.size() == 1 && first.at("rate") == 0)
      solo[name] = solo_model(first, folder / (name + suffix), model);
  }

  TraceScores scores;
  for (const auto& [number, processes] : mixes) {
    if (processes.size() == 1) continue;
    Mix mix(fmt::format("mix {}", number), measured.at("seconds"), Sharing::time_slicing, model);
    std::vector<planning::Percentiles> by_thumb;
    for (const json* process : processes) {
      const std::string name = process->at("model");
      const auto& [alone, work] = solo.at(name);
      mix.add(*process, name, work);
      by_thumb.push_back(
          {.p50 = alone.p50 * std::ssize(processes), .p99 = alone.p99 * std::ssize(processes)});
    }
    mix.score(planning::predict_percentiles(mix.scenario()), scores.simulator);
    mix.score(by_thumb, scores.rule_of_thumb);
  }
  return scores;
}

std::vector<planning::PoolScore> stored_runs(const std::filesystem::path& folder, Sharing sharing,
                                             const Model& model) {
  std::vector<planning::PoolScore> scores;
  const std::filesystem::directory_iterator entries(folder);
  for (std::filesystem::path file : std::set<std::filesystem::path>(begin(entries), end(entries))) {
    if (file.extension() != ".yaml") continue;
    Scenario scenario = workloads::load_scenario(file);
    if (scenario.sharing != sharing) continue;
    scenario.gpu = model.gpu;
    const json result = json::parse(open(file.replace_extension(".json")));
    if (result.at("source") != "measured") throw InputError(file.string() + " was not measured on a GPU");
    const std::vector<planning::Percentiles> predicted = planning::predict_percentiles(scenario);
    for (std::size_t index = 0; index < predicted.size(); ++index) {
      const Tenant& tenant = scenario.tenants[index];
      const json& latency = result.at("tenants").at(index).at("latency_us");
      scores.push_back(
          {.mix = file.stem(),
           .pool = fmt::format("{} × {}", tenant.replicas, tenant.name),
           .open_loop = !std::holds_alternative<ClosedLoop>(tenant.arrivals),
           .measured = {from_microseconds(latency.at("p50")), from_microseconds(latency.at("p99"))},
           .predicted = predicted[index]});
    }
  }
  return scores;
}

}  // namespace cotenant::accuracy

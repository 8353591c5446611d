#include "importers/import_logs.hpp"

#include <map>
#include <tuple>

#include "importers/import_messages.hpp"
#include "importers/request_log.hpp"

namespace cotenant {
namespace {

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

}  // namespace

void import_logs(Scenario& scenario) {
  LogCache logs(scenario);
  for (Tenant& tenant : scenario.tenants) {
    auto* replay = std::get_if<Replay>(&tenant.arrivals);
    if (replay == nullptr || replay->offsets) continue;
    naming(replay->source.where, [&] { replay->offsets = logs.replayed(replay->source); });
  }
}

}  // namespace cotenant

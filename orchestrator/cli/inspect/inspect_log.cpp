#include "orchestrator/cli/inspect/inspect_log.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/readable.hpp"
#include "importers/io/written_date.hpp"
#include "importers/logs/request_log.hpp"
#include "orchestrator/cli/inspect/inspect_parts.hpp"
#include "report/text/console.hpp"
#include "results/json.hpp"
#include "results/sentences.hpp"
#include "scenario/keys/arrivals_keys.hpp"
#include "scenario/yaml/quantities.hpp"

namespace cotenant::cli {
namespace {

struct InspectedLog {
  LogSource source;
  importers::RequestLog log;
  importers::LogFacts facts;  // Of the part that would be replayed.
};

LogSource log_source(const std::string& file, const LogArguments& arguments) {
  return {.file = file,
          .column = arguments.column.value_or(""),
          .unit = option_value("--unit", arguments.unit, yaml::time_unit()),
          .from = option_value("--from", arguments.from, keys::log_from()),
          .to = option_value("--to", arguments.to, keys::log_to()),
          .speed_up = option_value("--speed-up", arguments.speed_up, keys::log_speed_up()).value_or(1),
          .rows = option_value("--rows", arguments.rows, keys::log_rows()),
          .values = arguments.values.value_or(""),
          .resolution = option_value("--resolution", arguments.resolution, keys::log_resolution())};
}

std::string peak_text(const importers::Peak& peak) {
  return fmt::format("{}, from {:.0f} s", results::rate_text(peak.per_second),
                     std::floor(to_seconds(peak.start)));
}

std::string rows_word(const importers::RequestLog& log) {
  return keys::log_rows().shape.choices[static_cast<std::size_t>(log.rows)];
}

void describe_reading(report::Table& rows, const importers::RequestLog& log) {
  rows.add_row({"times", log.column.empty() ? log.notation
                                            : fmt::format("column '{}', as {}", log.column, log.notation)});
  if (log.origin && log.origin->since_1970 >= 24h) {
    const std::string& zone = log.origin->zone;
    rows.add_row({"starts", importers::date_text(log.origin->since_1970) + (zone.empty() ? "" : " " + zone)});
  }
  std::string meaning = log.rows == LogSource::Rows::requests ? "one request each" : rows_word(log);
  if (!log.values.empty()) meaning += fmt::format(", from '{}'", log.values);
  rows.add_row({"rows", meaning});
  if (log.resolution > 1ns)
    rows.add_row(
        {"resolution", readable(log.resolution) + ", within which the arrivals are placed at random"});
}

std::string log_text(const InspectedLog& log) {
  const importers::LogFacts& facts = log.facts;
  report::Table rows = labelled_rows();
  describe_reading(rows, log.log);
  std::string arrivals = fmt::format("{} over {}", facts.arrivals, readable(facts.span));
  if (log.log.is_whole && (log.source.from || log.source.to))
    arrivals += fmt::format(", of {} in the log", log.log.offsets.size());
  if (log.source.speed_up != 1) arrivals += fmt::format(", at {} times the speed", log.source.speed_up);
  rows.add_row({"arrivals", arrivals});
  if (facts.per_second) rows.add_row({"mean rate", results::rate_text(*facts.per_second)});
  if (facts.busiest_minute) rows.add_row({"busiest minute", peak_text(*facts.busiest_minute)});
  if (facts.busiest_second) rows.add_row({"busiest second", peak_text(*facts.busiest_second)});

  std::string text = heading(log.source.file, log.log.format + " request log") + rows.render();
  constexpr std::int64_t enough_to_judge = 30;
  constexpr double bursty = 1.5;
  if (facts.arrivals >= enough_to_judge && facts.burstiness > bursty) {
    text += paragraph(fmt::format(
        "Bursty: its gaps vary {:.1f} times as much as Poisson arrivals'. Size on the busiest part, "
        "not on the mean rate.",
        *facts.burstiness));
  }
  return text;
}

Json peak_json(const std::optional<importers::Peak>& peak) {
  return peak ? Json{{"start_s", to_seconds(peak->start)}, {"rate_per_s", peak->per_second}} : Json();
}

std::string log_json(const InspectedLog& log) {
  Json document = results::new_document("arrivals");
  document["format"] = log.log.format;
  document["column"] = log.log.column;
  document["notation"] = log.log.notation;
  document["rows"] = rows_word(log.log);
  document["values"] = log.log.values.empty() ? Json() : Json(log.log.values);
  document["resolution_s"] = to_seconds(log.log.resolution);
  document["arrivals"] = log.facts.arrivals;
  document["rate_per_s"] = results::or_null(log.facts.per_second);
  document["span_s"] = to_seconds(log.facts.span);
  document["burstiness"] = results::or_null(log.facts.burstiness);
  document["busiest_second"] = peak_json(log.facts.busiest_second);
  document["busiest_minute"] = peak_json(log.facts.busiest_minute);
  document["warnings"] = log.log.warnings;
  return results::document_text(document);
}

}  // namespace

void add_log_options(std::vector<Option>& options, LogArguments& arguments) {
  options.insert(
      options.end(),
      {{"--column", "NAME", "Log: its column of times; by default timestamp", &arguments.column},
       {"--unit", "UNIT", "Log: what the number 1 means in that column, such as ms", &arguments.unit},
       {.name = "--rows",
        .value = "WHAT",
        .help = "Log: what its rows hold",
        .target = &arguments.rows,
        .choices = keys::log_rows().shape.choices},
       {"--values", "NAME", "Log: its column of counts, rates or totals", &arguments.values},
       {"--resolution", "TIME", "Log: how long a row's time stands for; 0s keeps the times as written",
        &arguments.resolution},
       {"--from", "TIME", "Log: begin this far into it", &arguments.from},
       {"--to", "TIME", "Log: end this far into it", &arguments.to},
       {"--speed-up", "FACTOR", "Log: take it this many times as fast", &arguments.speed_up}});
}

void refuse_log_options(const LogArguments& arguments, const std::string& file) {
  if (arguments != LogArguments{}) {
    throw InputError(
        {.file = file},
        "is a profiler trace; --column, --unit, --rows, --values, --resolution, --from, --to and "
        "--speed-up are for request logs");
  }
}

void inspect_log(importers::InputFile& file, const LogArguments& arguments, bool as_json) {
  const LogSource source = log_source(file.name(), arguments);
  InspectedLog inspected{source, importers::read_request_log(file, source)};
  const std::vector<Duration>& all = inspected.log.offsets;
  inspected.facts = importers::replays_unchanged(source)
                        ? importers::facts_of(all)
                        : importers::facts_of(importers::replayed_part(all, source));
  for (const std::string& warning : inspected.log.warnings) log::warning(warning);
  report::print_output(as_json ? log_json(inspected) : log_text(inspected));
}

}  // namespace cotenant::cli

#include "report/text/terminal.hpp"

#include <fmt/core.h>

#include <span>

#include "base/printable.hpp"
#include "base/readable.hpp"
#include "report/text/table.hpp"
#include "results/sentences.hpp"
#include "workloads/window_text.hpp"

namespace cotenant::report {
namespace {

constexpr std::size_t most_lines_in_a_list = 8;
constexpr std::size_t most_culprits = 3;

using results::share_text;

std::string result_heading(const analysis::Summary& summary, Palette palette) {
  const bool measured = summary.origin.source == Source::measured;
  const std::string name =
      summary.scenario.empty() ? "" : palette.paint(Tone::strong, summary.scenario) + ": ";
  const std::string warmup =
      summary.warmup > 0s ? fmt::format(" (the first {} left out)", readable(summary.warmup)) : "";
  const char* cut = summary.origin.interrupted ? "interrupted before the end of its " : "";
  std::string conditions;
  for (const std::string& condition : summary.conditions) conditions += "; " + printable(condition);
  return fmt::format("{}{}, {}{}{}{}\n{}\n", name, to_string(summary.sharing), cut,
                     readable(summary.duration), warmup, conditions,
                     palette.paint(measured ? Tone::strong : Tone::caution,
                                   printable(results::source_sentence(summary.origin, summary.unchecked))));
}

Cell slo_cell(const analysis::Summary& summary, const analysis::TenantSummary& tenant) {
  if (analysis::failed_as_expected(summary, tenant) && !tenant.slo)
    return fmt::format("{}, as expected", to_string(tenant.served.status));
  if (tenant.served.failed()) return {std::string(to_string(tenant.served.status)), Tone::bad};
  if (!tenant.slo) return "-";
  if (tenant.served.latency.empty()) return {"MISSED: no request finished", Tone::bad};
  return {(tenant.slo->met ? "met: " : "MISSED: ") + results::slo_figures(*tenant.slo),
          tenant.slo->met ? Tone::good : Tone::bad};
}

std::string latency_table(const analysis::Summary& summary, Palette palette) {
  std::vector<Column> columns{
      {"tenant", Align::left}, {"requests"}, {"per s"}, {"p50"}, {"p95"}, {"p99"}, {"max"}};
  if (summary.tenants.front().model_error) columns.push_back({"model error"});
  columns.push_back({"SLO", Align::left});
  Table table(std::move(columns));
  for (const analysis::TenantSummary& tenant : summary.tenants) {
    const analysis::TenantLatency& served = tenant.served;
    const auto at = [&](double quantile) {
      return served.latency.empty() ? "-" : readable(served.latency.quantile(quantile));
    };
    const std::string unfinished =
        served.unfinished > 0 ? fmt::format(" +{} unfinished", served.unfinished) : "";
    std::vector<Cell> row{tenant.name,
                          std::to_string(served.latency.count()) + unfinished,
                          fmt::format("{:.1f}", served.throughput_per_second()),
                          at(0.5),
                          at(0.95),
                          at(0.99),
                          at(1)};
    if (tenant.model_error) row.emplace_back(results::error_text(*tenant.model_error));
    row.push_back(slo_cell(summary, tenant));
    table.add_row(std::move(row));
  }
  return table.render(palette);
}

std::string token_table(const analysis::Summary& summary, Palette palette) {
  const auto is_llm = [](const analysis::TenantSummary& tenant) {
    return tenant.kv_cache_tokens || !tenant.served.ttft.empty() || !tenant.served.itl.empty();
  };
  if (std::ranges::none_of(summary.tenants, is_llm)) return "";
  Table table({{"LLM server", Align::left},
               {"first token: p50"},
               {"p95"},
               {"p99"},
               {"between tokens: p50"},
               {"p95"},
               {"p99"},
               {"KV cache"},
               {"evictions"}});
  for (const analysis::TenantSummary& tenant : summary.tenants) {
    if (!is_llm(tenant)) continue;
    std::vector<Cell> row{tenant.name};
    for (const analysis::Distribution* times : {&tenant.served.ttft, &tenant.served.itl}) {
      for (const double quantile : {0.5, 0.95, 0.99})
        row.emplace_back(times->empty() ? "-" : readable(times->quantile(quantile)));
    }
    // A real server tells neither.
    row.emplace_back(tenant.kv_cache_tokens ? fmt::format("{} tokens", *tenant.kv_cache_tokens) : "-");
    row.emplace_back(tenant.kv_cache_tokens ? std::to_string(tenant.served.preemptions) : "-");
    table.add_row(std::move(row));
  }
  return table.render(palette);
}

std::string memory_line(const analysis::Summary& summary) {
  const auto seen = results::seen_memory(summary, summary.peak_memory);
  if (!seen.allocated) return "";
  if (!seen.total || !seen.contexts)
    return fmt::format("  Memory peaked at {} beside the contexts, whose size is unknown.\n",
                       readable(*seen.allocated));
  const Bytes card = summary.origin.memory;
  return fmt::format("  Memory peaked at {}{}; contexts took {}.\n", readable(*seen.total),
                     card.count > 0 ? " of " + readable(card) : "", readable(*seen.contexts));
}

std::string usage_table(const analysis::Summary& summary, Palette palette) {
  const auto alone = std::ranges::find_if(
      summary.tenants, [](const analysis::TenantSummary& tenant) { return tenant.alone.has_value(); });
  const std::string slowdown = alone == summary.tenants.end() ? ""
                               : alone->alone->checked_on_hardware
                                   ? "slower than alone (simulated)"
                                   : "slower than alone (simulated, unchecked)";
  Table table({{"tenant", Align::left},
               {"replicas"},
               {"GPU"},
               {"CPU cores"},
               {"peak memory"},
               {slowdown, Align::left}});
  for (const analysis::TenantSummary& tenant : summary.tenants) {
    const std::optional<Bytes> memory = results::seen_memory(summary, tenant.peak_memory).total;
    table.add_row(
        {tenant.name, std::to_string(tenant.replicas), tenant.gpu_share ? share_text(*tenant.gpu_share) : "-",
         tenant.cpu_cores ? fmt::format("{:.2f}", *tenant.cpu_cores) : "-", memory ? readable(*memory) : "-",
         tenant.alone
             ? fmt::format("p50 {:.1f}×, p99 {:.1f}×", tenant.alone->p50_slowdown, tenant.alone->p99_slowdown)
             : ""});
  }
  return table.render(palette) + memory_line(summary);
}

std::vector<Cell> blame_row(const analysis::Summary& summary, int self, std::string name,
                            const char* requests, const analysis::Blame& blame) {
  const auto share = [&](Duration part) { return part > 0s ? share_text(ratio(part, blame.total())) : "-"; };
  std::vector<Duration> causes = blame.causes(self);
  causes[self] -= blame.queue_alone();
  std::string others;
  const analysis::Culprits culprits = analysis::culprits_among(causes, most_culprits);
  for (const int tenant : culprits.named) {
    others += fmt::format("{}{} {}", others.empty() ? "" : ", ",
                          tenant == self ? "its other replicas" : summary.tenants[tenant].name,
                          share(causes[tenant]));
  }
  if (culprits.others > 0)
    others += fmt::format(", {} {}", counted(culprits.others, "other"), share(culprits.time_of_others));
  std::vector<Cell> row{std::move(name),         requests,
                        readable(blame.total()), share(blame.own_gpu),
                        share(blame.own_host),   share(blame.queue_alone())};
  if (!summary.verdict.shared_context) row.emplace_back(share(blame.switches));
  row.emplace_back(others.empty() ? "-" : others);
  return row;
}

std::string blame_table(const analysis::Summary& summary, Palette palette) {
  if (std::ranges::all_of(summary.tenants,
                          [](const analysis::TenantSummary& tenant) { return tenant.blame.requests == 0; }))
    return "";
  std::vector<Column> columns{
      {"tenant", Align::left}, {"requests", Align::left}, {"mean"}, {"own GPU"}, {"own host"}, {"own queue"}};
  if (!summary.verdict.shared_context) columns.push_back({"switches"});
  columns.push_back({"caused by", Align::left});
  Table table(std::move(columns));
  for (int index = 0; index < std::ssize(summary.tenants); ++index) {
    const analysis::TenantSummary& tenant = summary.tenants[index];
    const auto add = [&](const std::string& name, const char* requests, const analysis::MeanBlame& blame) {
      if (blame.requests > 0) table.add_row(blame_row(summary, index, name, requests, blame.mean));
    };
    add(tenant.name, "all", tenant.blame);
    add("", "slowest 1%", tenant.tail_blame);
    add("", "slowest 1% of first tokens", tenant.first_token_blame);
    add("", "slowest 1% of steps", tenant.gap_blame);
  }
  return palette.paint(Tone::strong, "Who delayed whom") +
         " (a queue counts against whoever slowed the requests ahead)\n" + table.render(palette);
}

Cell expectation_cell(analysis::ExpectationOutcome::State state) {
  using enum analysis::ExpectationOutcome::State;
  if (state == skipped) return {"skipped", Tone::faint};
  return state == met ? Cell{"met", Tone::good} : Cell{"MISSED", Tone::bad};
}

std::string expectations_table(const analysis::Summary& summary, Palette palette) {
  if (summary.expectations.empty()) return "";
  Table table({{"line"},
               {"outcome", Align::left},
               {"subject", Align::left},
               {"expected", Align::left},
               {"observed", Align::left}});
  for (const analysis::ExpectationOutcome& outcome : summary.expectations) {
    table.add_row({std::to_string(outcome.line), expectation_cell(outcome.state), outcome.subject,
                   outcome.expected, outcome.observed});
  }
  return palette.paint(Tone::strong, "Expectations") + "\n" + table.render(palette);
}

template <typename Item, typename Describe>
std::string titled_list(std::string_view title, const std::vector<Item>& items, Palette palette,
                        Describe describe) {
  if (items.empty()) return "";
  std::string text = palette.paint(Tone::strong, title) + "\n";
  const auto shown = std::span(items).first(std::min(items.size(), most_lines_in_a_list));
  for (const Item& item : shown) text += fmt::format("  {}\n", printable(describe(item)));
  if (shown.size() < items.size())
    text += fmt::format("  and {} more, which --json lists\n", items.size() - shown.size());
  return text;
}

// For the tenant that gains most.
std::string measurement_line(const analysis::Summary& summary) {
  if (!summary.tenants.front().measure_next) return "";
  const auto gain = [](const analysis::TenantSummary& tenant) {
    const analysis::ErrorShares after = tenant.measure_next->error_after;
    return std::pair(tenant.slo.has_value(),
                     tenant.model_error->p50 - after.p50 + tenant.model_error->tail - after.tail);
  };
  const analysis::TenantSummary& tenant = *std::ranges::max_element(summary.tenants, {}, gain);
  return printable(fmt::format("{}: {}", tenant.name,
                               results::measurement_sentence(*tenant.measure_next, *tenant.model_error))) +
         "\n";
}

std::string window_list(const analysis::Summary& summary, Palette palette) {
  std::vector<std::pair<std::string, analysis::WorstWindow>> windows;
  for (const analysis::TenantSummary& tenant : summary.tenants) {
    if (const auto window = tenant.served.worst_window()) windows.emplace_back(tenant.name, *window);
  }
  std::ranges::stable_partition(windows, [](const auto& named) { return !named.second.outcome.met; });
  return titled_list("Worst window", windows, palette, [](const auto& named) {
    return named.first + ": " + workloads::window_sentence(named.second);
  });
}

std::string failure_list(const analysis::Summary& summary, Palette palette) {
  std::vector<analysis::ReplicaSummary> failed = summary.replicas;
  std::erase_if(failed, [](const analysis::ReplicaSummary& replica) { return !is_failure(replica.status); });
  return titled_list("Failed", failed, palette, [](const analysis::ReplicaSummary& replica) {
    return fmt::format("{}: {}", replica.label,
                       replica.cause.empty() ? to_string(replica.status) : replica.cause);
  });
}

std::string problem_lines(const analysis::Summary& summary, Palette palette) {
  const results::ResultDocument document = results::document_of(summary);
  std::string text;
  for (const auto& [tenant, words, cause] : *document.problems.written) {
    text += fmt::format("  {}: {}\n", palette.paint(Tone::strong, tenant), printable(words));
    if (cause) text += fmt::format("    {}\n", printable(*cause));
  }
  return text;
}

}  // namespace

std::string result_text(const analysis::Summary& summary, Palette palette) {
  const auto name_of = [&](int tenant) { return summary.tenants[tenant].name + ": "; };
  const std::string headline =
      palette.paint(analysis::exit_code_of(summary) == ExitCode::ok ? Tone::strong : Tone::bad,
                    results::headline(summary)) +
      "\n";
  const std::vector<std::string> sections{
      headline + problem_lines(summary, palette),
      titled_list("What would help", summary.advice, palette,
                  [&](const analysis::Advice& advice) { return results::advice_sentence(summary, advice); }),
      latency_table(summary, palette),
      measurement_line(summary),
      token_table(summary, palette),
      window_list(summary, palette),
      usage_table(summary, palette),
      picture_of(summary, palette),
      fmt::format("{} {}\n",
                  palette.paint(Tone::strong, fmt::format("Sharing: {}.", to_string(summary.sharing))),
                  results::verdict_sentence(summary.verdict)),
      blame_table(summary, palette),
      titled_list("Host calls that blocked", summary.blocked_calls, palette,
                  [&](const analysis::BlockedCalls& calls) {
                    return name_of(calls.tenant) + results::blocked_sentence(calls);
                  }),
      titled_list("Starvation", summary.starvation, palette,
                  [&](const analysis::Starvation& starvation) {
                    return name_of(starvation.tenant) + results::starvation_sentence(starvation);
                  }),
      failure_list(summary, palette),
      expectations_table(summary, palette),
      // Again, for by now the first lines have left the screen.
      headline,
  };
  std::string text = result_heading(summary, palette);
  if (const std::string parts = results::parts_sentence(summary); !parts.empty()) text += parts + "\n";
  for (const std::string& section : sections) {
    if (!section.empty()) text += "\n" + section;
  }
  return text;
}

}  // namespace cotenant::report

#include <fmt/core.h>

#include <array>
#include <map>

#include "base/readable.hpp"
#include "report/text/table.hpp"
#include "report/text/terminal.hpp"

namespace cotenant::report {
namespace {

constexpr int picture_width = 64;

using Lane = std::array<Duration, picture_width>;  // How long a replica ran in each column.

std::string drawn(const Lane& lane, Duration column) {
  std::string text;
  for (const Duration ran : lane) text += ran == 0s ? "·" : ran < column * 2 / 3 ? "▒" : "█";
  return text;
}

}  // namespace

std::string picture_of(const analysis::Summary& summary, Palette palette) {
  const std::vector<analysis::Hold>& holds = summary.glimpse;
  if (holds.empty()) return "";
  const Instant from = holds.front().begin;
  // The glimpse does not know who else began after its last hold did.
  const Instant until = std::ssize(holds) < analysis::most_glimpsed_holds
                            ? std::ranges::max(holds, {}, &analysis::Hold::end).end
                            : holds.back().begin;
  const Duration column = (until - from) / picture_width + 1ns;

  std::map<ReplicaIndex, Lane> lanes;
  for (const analysis::Hold& hold : holds) {
    Lane& lane = lanes[hold.replica];
    for (int at = 0; at < picture_width; ++at) {
      const Instant begin = from + column * at;
      lane[at] +=
          std::max(std::min({hold.end, begin + column, until}) - std::max(hold.begin, begin), Duration{});
    }
  }
  Table table({{.align = Align::left}, {.align = Align::left}});
  for (const auto& [replica, lane] : lanes) {
    if (lane != Lane{}) table.add_row({summary.replicas[replica].label, drawn(lane, column)});
  }
  return fmt::format("{} for {}, from {} into the run (▒: part of the time)\n{}",
                     palette.paint(Tone::strong, "Who held the GPU"), readable(until - from),
                     readable(from - run_start), table.render(palette));
}

}  // namespace cotenant::report

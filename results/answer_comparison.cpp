#include "results/answer_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/readable.hpp"
#include "results/present.hpp"

namespace cotenant::results {
namespace {

bool is_checked(const SizingDocument& sizing) {
  return sizing.answer.checked_on_hardware;
}

bool is_checked(const PlanDocument& plan) {
  return plan.checked_on_hardware;
}

// Gathers what two documents of one kind differ in.
template <typename Kind>
class AnswerPair {
 public:
  AnswerPair(const Kind& a, const Kind& b, const std::pair<Text, Text>& paths, auto text)
      : a_(a),
        b_(b),
        document{.of = Text(Kind::kind),
                 .a = {paths.first, a.name, text(a), a.caveats, is_checked(a)},
                 .b = {paths.second, b.name, text(b), b.caveats, is_checked(b)}} {
    setting("platform", [](const Kind& side) { return Text(to_string(side.platform)); });
    setting("headroom", [](const Kind& side) { return fmt::format("{:g}%", 100 * side.headroom); });
    setting("margin", [](const Kind& side) { return side.margin.written.value_or("none"); });
    setting("seed", [](const Kind& side) { return std::to_string(side.seed); });
    if (a.interrupted)
      document.warnings.push_back(fmt::format("{} was interrupted, so its answer is not final", paths.first));
    if (b.interrupted)
      document.warnings.push_back(
          fmt::format("{} was interrupted, so its answer is not final", paths.second));
  }

  // True if it differs.
  bool setting(const char* name, auto of) {
    if (of(a_) == of(b_)) return false;
    document.differing_settings.push_back({name, of(a_), of(b_)});
    return true;
  }

  void figure(const char* name, const char* label, auto of) {
    add(name, std::nullopt, label, of(a_), of(b_));
  }

  // Only where they differ. `of` gives the figure by name.
  void figures(const char* name, const char* label, auto of) {
    std::map<Text, std::pair<double, double>> both;
    for (const auto& [key, value] : of(a_)) both[key].first = value;
    for (const auto& [key, value] : of(b_)) both[key].second = value;
    for (const auto& [key, pair] : both) {
      if (pair.first != pair.second)
        add(name, key, fmt::format("{} of {}", label, key), pair.first, pair.second);
    }
  }

 private:
  void add(const char* name, Maybe<Text> of, Text label, Maybe<double> a, Maybe<double> b) {
    if (a || b)
      document.figures.push_back(
          {name, std::move(of), std::move(label), a, b, a && b ? Maybe<double>(*b - *a) : std::nullopt});
  }

  const Kind& a_;
  const Kind& b_;

 public:
  AnswerComparisonDocument document;
};

double number_in(const Amount& amount) {
  return std::visit([](auto number) { return static_cast<double>(number); }, amount);
}

std::string sizing_answer(const SizingDocument& sizing) {
  if (sizing.varied == "rate") return fmt::format("{:.4g}/s", sizing.answer.max_rate_rps.value_or(0));
  const int deployed =
      sizing.deploy_replicas.written.value_or(std::nullopt).value_or(sizing.answer.min_replicas.value_or(0));
  if (sizing.margin.written == "missed")
    return fmt::format("no count that is sure (the safest is {})", deployed);
  if (sizing.divided)
    return deployed > 0 ? counted(deployed, "replica") + " to deploy" : "no count that fits";
  return counted(sizing.answer.max_replicas.value_or(0), "replica");
}

std::string mig_size_of(const SizingDocument& sizing) {
  for (const Placement& node : sizing.placement) {
    const auto own = std::ranges::find(node.tenants, sizing.tenant, &Resident::name);
    if (own != node.tenants.end() && own->mig_profile) return *own->mig_profile;
  }
  return "none";
}

std::string unplaced_text(const PlanDocument& plan) {
  const auto is_unplaced = [](const ServiceEntry& service) { return service.impossible.has_value(); };
  const auto unplaced = std::ranges::count_if(plan.services, is_unplaced);
  if (unplaced == 0) return plan.complete ? "" : ", but no safe moves lead there";
  return fmt::format(", but no place for {}{}", std::ranges::find_if(plan.services, is_unplaced)->name,
                     unplaced > 1 ? " and " + counted(unplaced - 1, "other service") : "");
}

// With its MIG instances, because no replica stays where those change.
Text layout_name(const planning::PresentNode& node) {
  std::map<Text, int> instances;
  for (const auto& [service, replicas] : node.replicas) {
    if (const auto size = node.mig_profiles.find(service); size != node.mig_profiles.end())
      instances[size->second] += replicas;
  }
  Text name = node.site.name;
  for (const auto& [size, count] : instances) name += fmt::format("\n{} {}", count, size);
  return name;
}

// By the names of the nodes. Waiting on a further node takes more.
int moves_between(const PlanDocument& a, const PlanDocument& b) {
  std::map<Text, std::map<Text, std::int64_t>> gains;
  for (const auto& [plan, sign] : {std::pair(&a, -1), {&b, 1}}) {
    for (const planning::PresentNode& node : present_of(*plan).nodes) {
      for (const auto& [service, replicas] : node.replicas)
        gains[service][layout_name(node)] += std::int64_t{sign} * replicas;
    }
  }
  std::int64_t moves = 0;
  for (const auto& [service, by_node] : gains) {
    std::int64_t starts = 0;
    std::int64_t stops = 0;
    for (const auto& [node, gain] : by_node) (gain > 0 ? starts : stops) += std::abs(gain);
    moves += std::max(starts, stops);
  }
  return static_cast<int>(std::min<std::int64_t>(moves, std::numeric_limits<int>::max()));
}

}  // namespace

AnswerComparisonDocument compare(const SizingDocument& a, const SizingDocument& b,
                                 const std::pair<Text, Text>& paths) {
  using S = SizingDocument;
  AnswerPair pair(a, b, paths, [](const S& side) { return side.answer.text; });
  const bool other_question = pair.setting(
      "question", [](const S& side) { return side.varied + (side.divided ? " of a divided demand" : ""); });
  pair.setting("tenant", [](const S& side) { return side.tenant; });
  pair.setting("GPU", [](const S& side) { return side.answer.gpu.name; });
  pair.setting("sharing", [](const S& side) { return Text(to_string(side.answer.sharing)); });
  pair.setting("MIG size", [](const S& side) { return mig_size_of(side); });
  pair.setting("kernel slowdown",
               [](const S& side) { return fmt::format("{:g}×", side.slowdown.written.value_or(1)); });
  pair.setting("time slice", [](const S& side) { return Text(to_string(side.answer.time_slice)); });
  pair.setting("limited by", [](const S& side) { return side.answer.limited_by.value_or("nothing"); });
  pair.figure("deploy_replicas", "replicas to deploy",
              [](const S& side) { return side.deploy_replicas.written.value_or(std::nullopt); });
  pair.figure("max_replicas", "most replicas", [](const S& side) { return side.answer.max_replicas; });
  pair.figure("max_rate_rps", "highest rate, per second",
              [](const S& side) { return side.answer.max_rate_rps; });
  if (!other_question) {
    pair.figure("interval.low", "the most, at the model's bad end",
                [](const S& side) { return number_in(side.answer.interval.low); });
    pair.figure("interval.high", "the most, at its good end",
                [](const S& side) { return number_in(side.answer.interval.high); });
  }
  pair.figure("cpu_cores", "CPU cores",
              [](const S& side) { return side.cpu_cores.written.value_or(std::nullopt); });

  const auto lies_below = [](const S& one, const S& other) {
    return number_in(one.answer.interval.high) < number_in(other.answer.interval.low);
  };
  const bool is_unsure = !other_question && !a.divided && sizing_answer(a) != sizing_answer(b) &&
                         !lies_below(a, b) && !lies_below(b, a);
  pair.document.headline =
      fmt::format("{}: {}. {}: {}.{}", paths.first, sizing_answer(a), paths.second, sizing_answer(b),
                  is_unsure ? " Their intervals meet, so the difference is not sure." : "");
  if (other_question) pair.document.warnings.emplace_back("the two sizings answer different questions");
  return pair.document;
}

AnswerComparisonDocument compare(const PlanDocument& a, const PlanDocument& b,
                                 const std::pair<Text, Text>& paths) {
  using P = PlanDocument;
  AnswerPair pair(a, b, paths, [](const P& side) { return side.text; });
  pair.setting("spare demand", [](const P& side) { return fmt::format("{:g}%", 100 * side.spare_demand); });
  pair.figure("gpus", "GPUs", [](const P& side) { return side.gpus; });
  if (a.priced && b.priced) pair.figure("cost", "cost", [](const P& side) { return side.cost; });
  pair.figure("spare.gpus", "spare GPUs", [](const P& side) { return side.spare.gpus; });
  pair.figures("gpus", "GPUs", [](const P& side) {
    return entries_of(side.gpu_types, [](const GpuTypeEntry& type) {
      return std::pair(type.name, static_cast<double>(type.nodes) * type.per_node);
    });
  });
  pair.figures("replicas", "replicas", [](const P& side) {
    return entries_of(side.services,
                      [](const ServiceEntry& service) { return std::pair(service.name, service.replicas); });
  });
  pair.document.moves = moves_between(a, b);

  const auto answer = [&](const P& side, const Text& path) {
    return fmt::format("{}: {}{}{}.", path, counted(side.gpus, "GPU"),
                       a.priced && b.priced ? " at a cost of " + money_text(side.cost) : "",
                       unplaced_text(side));
  };
  pair.document.headline = fmt::format("{} {} They are {} apart.", answer(a, paths.first),
                                       answer(b, paths.second), counted(*pair.document.moves, "move"));
  return pair.document;
}

}  // namespace cotenant::results

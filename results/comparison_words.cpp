#include "results/comparison_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/readable.hpp"
#include "results/problems.hpp"
#include "results/sentences.hpp"

namespace cotenant::results {
namespace {

// One way in which two runs differ: "with" "mps".
struct Difference {
  const char* preposition;
  Pair<Text> names;
};

// The conditions of `one` that `other` lacks.
Text own_conditions(const Texts& one, const Texts& other) {
  Texts own = one;
  std::erase_if(own, [&](const Text& condition) { return std::ranges::count(other, condition) > 0; });
  return own.empty() ? "the defaults" : fmt::format("{}", fmt::join(own, ", "));
}

std::vector<Difference> differences_of(const ComparisonDocument& comparison, const ResultDocument& a,
                                       const ResultDocument& b) {
  std::vector<Difference> found;
  const auto add = [&](const char* preposition, const Text& in_a, const Text& in_b) {
    if (in_a != in_b) found.push_back({preposition, {in_a, in_b}});
  };
  add("when", a.source, b.source);
  add("with", Text(to_string(a.sharing)), Text(to_string(b.sharing)));
  add("on", a.gpu.name, b.gpu.name);
  // Another mode brings its own conditions, and an older result does not tell them.
  if (const auto& [of_a, of_b] = std::tie(a.conditions.written, b.conditions.written);
      of_a && of_b && a.sharing == b.sharing)
    add("with", own_conditions(*of_a, *of_b), own_conditions(*of_b, *of_a));
  const std::size_t of_settings = found.size();
  for (const ComparedTenant& tenant : comparison.tenants) {
    const auto amount = [&](Maybe<double> replicas) {
      return replicas ? fmt::format("{} × {}", *replicas, tenant.name) : "no " + tenant.name;
    };
    add("with", amount(tenant.replicas.a), amount(tenant.replicas.b));
  }
  // Another scenario may differ in what no result tells, and the mode or card must not get the blame for
  // that.
  if (found.size() == of_settings) add("in", a.scenario, b.scenario);
  if (found.empty()) add("with", fmt::format("seed {}", a.seed), fmt::format("seed {}", b.seed));

  constexpr std::size_t most_told = 2;
  constexpr std::size_t longest_name = 40;
  const auto is_long = [](const Difference& difference) {
    return std::max(difference.names.a.size(), difference.names.b.size()) > longest_name;
  };
  if (found.size() > most_told || std::ranges::any_of(found, is_long)) found.clear();
  if (found.empty()) add("in", comparison.a.path, comparison.b.path);
  if (found.empty()) add("in", "A", "B");
  return found;
}

// One of the two runs.
struct Side {
  Side(const ResultDocument& stored, const std::vector<Difference>& differences, Text Pair<Text>::* mine) {
    for (const auto& [preposition, names] : differences) {
      label += (label.empty() ? "" : ", ") + names.*mine;
      phrase += fmt::format("{}{} {}", phrase.empty() ? "" : " ", preposition, names.*mine);
    }
    for (const TenantEntry& tenant : stored.tenants) tenants[tenant.name] = &tenant;
    for (const ProblemEntry& problem : stored.problems.written.value_or(std::vector<ProblemEntry>{})) {
      if (problem.cause) causes[problem.tenant] = " " + *problem.cause;
    }
  }

  Text label;   // "mps"
  Text phrase;  // "with mps"
  std::map<Text, const TenantEntry*> tenants;
  std::map<Text, Text> causes;
};

// What went wrong, the gravest first.
enum class Trouble { failed, missed, overloaded, none };

Trouble trouble_of(const TenantEntry* tenant) {
  if (tenant == nullptr) return Trouble::none;
  if (!failure_words(tenant->status).empty()) return Trouble::failed;
  if (tenant->served.slo_met == false) return Trouble::missed;
  return tenant->overloaded ? Trouble::overloaded : Trouble::none;
}

Text trouble_words(const TenantEntry& tenant) {
  const Trouble trouble = trouble_of(&tenant);
  if (trouble == Trouble::failed) return failure_words(tenant.status);
  return trouble == Trouble::missed ? "misses its SLO" : "cannot keep up";
}

// Tenants with the same trouble share a sentence of the headline.
struct Troubles {
  std::multimap<std::pair<bool, Trouble>, ComparedProblem> problems;
  std::map<std::tuple<bool, Trouble, Text>, Texts> tenants_by_words;

  void add(const Text& name, const char* letter, Side& side, Side& other) {
    const TenantEntry* tenant = side.tenants[name];
    const Trouble trouble = trouble_of(tenant);
    if (trouble == Trouble::none) return;
    const TenantEntry* there = other.tenants[name];
    const bool in_both = trouble_of(there) == trouble && there->status == tenant->status;
    const bool only = there != nullptr && trouble_of(there) == Trouble::none;
    const Text what = trouble_words(*tenant);
    const Text words = fmt::format("{}{} {}", what, only ? " only" : "", side.phrase);
    const Text figures = trouble == Trouble::failed ? "" : ": " + shortfall_of(*tenant);
    // A miss that both share is no news, and comes last.
    const bool is_old = in_both && trouble != Trouble::failed;
    problems.insert({{is_old, trouble}, {name, letter, in_both, words + figures + "." + side.causes[name]}});
    Texts& names = tenants_by_words[{is_old, trouble, in_both ? what + " in both" : words}];
    if (names.empty() || names.back() != name) names.push_back(name);
  }

  [[nodiscard]] Text sentences() const {
    Text text;
    for (const auto& [key, names] : tenants_by_words) {
      Text words = std::get<Text>(key);
      if (constexpr std::string_view one = "misses its SLO"; names.size() > 1 && words.starts_with(one))
        words.replace(0, one.size(), "miss their SLOs");
      text += fmt::format("{}{} {}.", text.empty() ? "" : " ", names_text(names), words);
    }
    return text;
  }
};

Text latency_sentence(const std::vector<ComparedTenant>& tenants, const Side& a, const Side& b) {
  Text sentence = "No tenant has latencies in both results.";
  double largest = -1;
  for (const ComparedTenant& tenant : tenants) {
    for (const auto& [key, pair] : {std::pair{"p50", tenant.p50_us}, {"p99", tenant.p99_us}}) {
      if (!pair.change) continue;
      // Half as long differs as much as twice as long.
      const double size = std::abs(std::log1p(*pair.change));
      if (size <= largest) continue;
      largest = size;
      sentence = size == 0 ? "Each tenant that is in both has the same p50 and p99."
                           : fmt::format("The {} of {} differs most: {} {}, and {} {}.", key, tenant.name,
                                         readable(from_microseconds(*pair.a)), a.phrase,
                                         readable(from_microseconds(*pair.b)), b.phrase);
    }
  }
  return sentence;
}

}  // namespace

std::string execution_words(const Text& execution) {
  const std::map<Text, Text> words{{"concurrent", "ran side by side"},
                                   {"time-sliced", "took turns in time slices"},
                                   {"kernel-exclusive", "took turns between kernels"},
                                   {"uncontended", "never waited"}};
  return words.contains(execution) ? words.at(execution) : "were not seen";
}

void add_words(ComparisonDocument& comparison, const ResultDocument& a, const ResultDocument& b) {
  const std::vector<Difference> differences = differences_of(comparison, a, b);
  Side first(a, differences, &Pair<Text>::a);
  Side second(b, differences, &Pair<Text>::b);
  comparison.a.label = {first.label};
  comparison.b.label = {second.label};

  Troubles troubles;
  for (const ComparedTenant& tenant : comparison.tenants) {
    troubles.add(tenant.name, "a", first, second);
    troubles.add(tenant.name, "b", second, first);
  }
  comparison.problems = {entries_of(troubles.problems, [](const auto& entry) { return entry.second; })};
  comparison.headline = troubles.sentences();
  // A tenant that fails makes the others faster, which must not pass for a gain.
  if (troubles.problems.empty() || troubles.problems.begin()->first.first) {
    comparison.headline +=
        (comparison.headline.empty() ? "" : " ") + latency_sentence(comparison.tenants, first, second);
  }
}

}  // namespace cotenant::results

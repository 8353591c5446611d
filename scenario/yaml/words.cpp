#include "scenario/yaml/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/printable.hpp"

namespace cotenant::yaml {
namespace {

// Insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

bool is_printable(std::string_view text) {
  return printable(text) == text;
}

std::string shown(std::string_view text) {
  return printable(shortened(text, 80));
}

std::string folded(std::string_view word) {
  std::string result(word);
  for (char& character : result) {
    const bool joint = character == '-' || character == ' ';
    character = joint ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return result;
}

std::string listed(const std::vector<std::string>& words, std::string_view last_joint) {
  std::string result;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index > 0) result += index + 1 < words.size() ? ", " : fmt::format(" {} ", last_joint);
    result += words[index];
  }
  return result;
}

std::string nearest(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = folded(word.substr(0, 64));
  std::string best;
  std::size_t best_distance = std::max<std::size_t>(typed.size() / 3, 1) + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(typed, folded(candidate.substr(0, 64)));
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  if (!best.empty() || typed.size() < 3) return best;
  // Such as `duration_ms` for `duration`, or `mem` for `memory`.
  const auto related = std::ranges::find_if(known, [&](const std::string& candidate) {
    const std::string other = folded(candidate);
    return typed.starts_with(other + "_") || typed.ends_with("_" + other) || other.starts_with(typed) ||
           other.ends_with("_" + typed);
  });
  return related == known.end() ? "" : *related;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  const std::string near = nearest(word, known);
  return near.empty() ? "expected " + listed(known) : fmt::format("did you mean `{}`?", near);
}

}  // namespace cotenant::yaml

#include "importers/traces/split/repetition.hpp"

#include <vector>

namespace cotenant::importers {
namespace {

// Knuth, Morris and Pratt's failure function, run backwards: the overlap of the ends of every suffix.
std::vector<std::size_t> borders_of_suffixes(std::span<const std::uint64_t> tokens) {
  const auto from_end = [&](std::size_t index) { return tokens[tokens.size() - 1 - index]; };
  std::vector<std::size_t> border(tokens.size());
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    std::size_t matched = border[index - 1];
    while (matched > 0 && from_end(index) != from_end(matched)) matched = border[matched - 1];
    border[index] = from_end(index) == from_end(matched) ? matched + 1 : 0;
  }
  return border;
}

Repetition repeating_suffix(std::span<const std::uint64_t> tokens) {
  const std::vector<std::size_t> border = borders_of_suffixes(tokens);
  for (std::size_t length = tokens.size(); length > 1; --length) {
    const std::size_t period = length - border[length - 1];
    if (length >= 2 * period) return {tokens.size() - length, tokens.size(), period};
  }
  return {};
}

}  // namespace

Repetition steady_repetition(std::span<const std::uint64_t> tokens) {
  Repetition best;
  if (tokens.empty()) return best;
  for (const std::size_t left_out : {std::size_t{0}, std::size_t{1}, tokens.size() / 16, tokens.size() / 4}) {
    Repetition found = repeating_suffix(tokens.first(tokens.size() - left_out));
    if (found.period == 0) continue;
    while (found.end < tokens.size() && tokens[found.end] == tokens[found.end - found.period]) ++found.end;
    if (found.length() > best.length()) best = found;
    if (best.length() == tokens.size()) break;
  }
  return best;
}

std::size_t overlap_of_ends(std::span<const std::uint64_t> tokens) {
  return tokens.empty() ? 0 : borders_of_suffixes(tokens).back();
}

}  // namespace cotenant::importers

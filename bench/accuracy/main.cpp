// Scores the simulator against the stored measurements, and exits 1 if a target is missed.
// Usage, in the repository's root: build/accuracy [--without-traces] [--cases]
// [--gpu PROFILE] [--seed N] [--corpus FOLDER]

#include <span>

#include "base/log.hpp"
#include "bench/accuracy/harness_mixes.hpp"
#include "bench/accuracy/scoreboard.hpp"
#include "bench/accuracy/service_mixes.hpp"
#include "scenario/read_profile.hpp"

namespace cotenant::accuracy {
namespace {

using enum Sharing;

std::filesystem::path on_h100(const std::string& name) {
  return "tests/fixtures/h100/" + name;
}

void add_unseen(Scoreboard& board, const Model& model, const std::filesystem::path& corpus) {
  const ServiceMixes services(corpus / "set-aside", model);
  const Scores sliced = services.together(time_slicing);
  const Scores overlapped = services.together(mps);
  board.add("set aside, time slicing", sliced, {{{4, 20, 27}, {6.5, 20, 50}}});
  board.add("set aside, MPS", overlapped, {{{7, 20, 40}, {10, 25, 40}}});
  board.add("set aside, by rule of thumb", services.by_rule_of_thumb(), std::nullopt);
  board.add("set aside, on MPS shares", services.on_shares(), {{{10, 20, 25}, {10, 20, 25}}});
  board.add("set aside, H100 to H200",
            services.converted("tests/fixtures/h200/corpus/set-aside", {load_profile("h200"), model.seed}),
            {{{10, 70, 70}, {10, 85, 85}}});
  const ServiceMixes fresh(corpus / "fresh", model);
  board.add("fresh, time slicing", fresh.together(time_slicing), {{{3, 10, 48}, {6, 15, 45}}});
  board.add("fresh, MPS", fresh.together(mps), {{{7, 20, 40}, {10, 25, 45}}});
  board.add_intervals("set aside, time slicing", sliced, {12});
  board.add_intervals("set aside, MPS", overlapped, {25});
}

void add_studied(Scoreboard& board, const Model& model, const std::filesystem::path& corpus) {
  const ServiceMixes studied(corpus / "studied", model);
  board.add("studied, time slicing", studied.together(time_slicing), {{{5, 20, 35}, {5, 25, 50}}});
  board.add("studied, MPS", studied.together(mps), {{{7, 22, 50}, {10, 28, 50}}});
  board.add("studied, on MPS shares", studied.on_shares(), {{{5, 12, 20}, {6, 15, 20}}});
  board.add("studied, H100 to H200",
            studied.converted("tests/fixtures/h200/corpus/studied", {load_profile("h200"), model.seed}),
            {{{10, 25, 35}, {16, 35, 45}}});
  board.add("probes, MPS", ServiceMixes(corpus / "probes", model).together(mps),
            {{{5, 30, 100}, {7, 30, 100}}});
  board.add("six services, time slicing", ServiceMixes(on_h100("services"), model).together(time_slicing),
            {{{3, 10, 20}, {6, 15, 25}}});
  board.add("PyTorch, time slicing", ServiceMixes(on_h100("pytorch"), model).together(time_slicing),
            {{{4, 12, 18}, {5, 18, 25}}});
  board.add(
      "PyTorch, CUDA-only traces",
      ServiceMixes(on_h100("pytorch"), model, {.trace_suffix = ".cuda-only.json.gz"}).together(time_slicing),
      {{{5, 12, 18}, {5, 18, 25}}});
  board.add("programs, time slicing", stored_runs(on_h100("programs"), time_slicing, model),
            {{{3, 5, 5}, {4, 25, 25}}});
  board.add("programs, MPS", stored_runs(on_h100("programs"), mps, model), {{{5, 8, 8}, {10, 20, 20}}});
  board.add("slower host, time slicing", stored_runs(on_h100("programs/slower-host"), time_slicing, model),
            {{{10, 12, 12}, {25, 35, 35}}});
  board.add("slower host, MPS", stored_runs(on_h100("programs/slower-host"), mps, model),
            {{{15, 17, 17}, {30, 35, 35}}});
}

void add_described(Scoreboard& board, const Model& model, const std::filesystem::path& corpus) {
  const auto add = [&](const std::string& title, const Scores& scores, const Targets& targets,
                       Coverage coverage) {
    board.add(title, scores, targets);
    board.add_intervals(title, scores, coverage);
  };
  const Knowledge counters{.trace_suffix = "", .counters = 3};
  const ServiceMixes fresh(corpus / "fresh", model, counters);
  Scores sliced = fresh.together(time_slicing);
  Scores overlapped = fresh.together(mps);
  // The guesses were never fitted to the fresh services, so these rows are held where they came out.
  add("fresh from counters, time slicing", sliced, {{10, 42, 125}, {15, 50, 100}}, {30, 80});
  add("fresh from counters, MPS", overlapped, {{20, 50, 60}, {20, 50, 60}}, {30, 80});
  const ServiceMixes bare(corpus / "fresh", model, {.trace_suffix = ""});
  add("fresh from latency, time slicing", bare.together(time_slicing), {{25, 120, 260}, {45, 160, 260}},
      {80, 75});
  add("fresh from latency, MPS", bare.together(mps), {{20, 80, 200}, {25, 100, 200}}, {60, 80});
  for (const char* part : {"set-aside", "studied"}) {
    const ServiceMixes services(corpus / part, model, counters);
    std::ranges::move(services.together(time_slicing), std::back_inserter(sliced));
    std::ranges::move(services.together(mps), std::back_inserter(overlapped));
  }
  add("corpus from counters, time slicing", sliced, {{8, 30, 125}, {10, 35, 100}}, {30});
  add("corpus from counters, MPS", overlapped, {{20, 50, 100}, {20, 50, 100}}, {30});
  add("six services from counters, time slicing",
      ServiceMixes(on_h100("services"), model, counters).together(time_slicing), {{8, 30, 30}, {10, 30, 30}},
      {30});
}

void add_timed(Scoreboard& board, const Model& model) {
  board.add("synthetic, time slicing",
            synthetic_mixes(on_h100("synthetic-time-slicing.jsonl"), time_slicing, model),
            {{{1, 2, 6}, {2, 10, 40}}});
  board.add("synthetic, MPS", synthetic_mixes(on_h100("synthetic-mps.jsonl"), mps, model),
            {{{2, 6, 6}, {2, 30, 30}}});
  board.add("further, time slicing", stored_runs(on_h100("further"), time_slicing, model),
            {{{2, 8, 15}, {2, 10, 20}}});
  board.add("further, MPS", stored_runs(on_h100("further"), mps, model), {{{2, 3, 3}, {2, 15, 15}}});
}

ExitCode score(std::span<char*> words) {
  const auto find = [&](std::string_view option) { return std::ranges::find(words, option); };
  const auto value_of = [&](std::string_view option, const char* otherwise) {
    return words.end() - find(option) > 1 ? find(option)[1] : otherwise;
  };
  const Model model{.gpu = load_profile(value_of("--gpu", "h100")),
                    .seed = std::stoull(value_of("--seed", "1"))};
  Scoreboard board;
  const std::filesystem::path corpus = value_of("--corpus", "tests/fixtures/h100/corpus");
  if (find("--without-traces") != words.end()) {
    add_described(board, model, corpus);
  } else {
    add_unseen(board, model, corpus);
    add_studied(board, model, corpus);
    add_timed(board, model);
  }
  report::print_output(board.text(find("--cases") != words.end()));
  return board.met() ? ExitCode::ok : ExitCode::missed;
}

}  // namespace
}  // namespace cotenant::accuracy

int main(int argc, char** argv) {
  try {
    return static_cast<int>(cotenant::accuracy::score({argv, argv + argc}));
  } catch (const std::exception& error) {
    cotenant::log::error(error.what());
    return static_cast<int>(cotenant::ExitCode::bad_input);
  }
}

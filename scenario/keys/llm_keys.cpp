#include "scenario/keys/llm_keys.hpp"

#include <fmt/core.h>

#include "scenario/read_profile.hpp"
#include "scenario/yaml/scalars.hpp"
#include "scenario/yaml/table.hpp"

namespace cotenant::keys {
namespace {

using namespace yaml;

constexpr int most_tokens = 1 << 24;

void check_token_length(TokenLength& length, const Value& mapping) {
  if (length.median.has_value() != length.p95.has_value())
    mapping.fail("needs both `median` and `p95`, or else `min` and `max`");
  if (length.median && *length.p95 < *length.median) mapping.near("p95").fail("must be at least `median`");
  if (!mapping.find("max")) {
    if (!length.median) mapping.fail("needs `max`, or `median` and `p95`");
    length.most = most_tokens;
  }
  if (length.most < length.least) mapping.near("max").fail("must be at least `min`");
}

Type<TokenLength> token_length() {
  using L = TokenLength;
  const Type<int> count = integer(1, most_tokens);
  const auto table =
      Table<L>("token count",
               {key<L>("min", &L::least, count, "The fewest. Without `median`, counts are spread evenly."),
                key<L>("max", count, "The most.", [](L& length, int most) { length.most = most; }),
                key<L>("median", &L::median, count, "With `p95`: counts have a long tail (lognormal)."),
                key<L>("p95", &L::p95, count, "The count that 95% of requests stay within.")})
          .finish(check_token_length);
  return {.shape = any_of({count.shape, table.shape()}), .read = [=](const Value& value) {
            if (value.is_mapping()) return table.read(value);
            return L{.least = count.read(value), .most = count.read(value)};
          }};
}

Type<std::vector<std::filesystem::path>> one_or_more_files() {
  const auto file = path();
  const auto files = list_of(file, 1, 16);
  return {.shape = any_of({file.shape, files.shape}), .read = [=](const Value& value) {
            return value.is_list() ? files.read(value) : std::vector{file.read(value)};
          }};
}

// A size of 1 is what vLLM's own files say where there is no parallelism.
Key<LlmSettings> only_one(const std::string& key_name, const std::string& what) {
  const Type<int> size = integer(1, 4096);
  return key<LlmSettings>(key_name, unread(size.shape),
                          "It must be 1: a server on several GPUs is not modelled.",
                          [=](LlmSettings&, const Value& value) {
                            if (size.read(value) > 1)
                              value.fail(what + " is not modelled: a server must fit on one GPU");
                          });
}

Table<LlmSettings> llm_table() {
  using S = LlmSettings;
  return Table<S>(
             "llm",
             {key<S>("model", &S::model, path(), "A Hugging Face `config.json`, or its folder.").required(),
              key<S>("gpu_memory_utilization", &S::gpu_memory_utilization, number(0.01, 1),
                     "The share of the card's memory for weights, activations and the KV cache.")
                  .by_default("0.9; `size` and `plan` choose it"),
              key<S>("max_num_seqs", &S::max_num_seqs, integer(1, 16'384), "The most requests in one step.")
                  .by_default("vLLM's for the card"),
              key<S>("max_num_batched_tokens", &S::max_num_batched_tokens, integer(1, 1 << 20),
                     "The most tokens in one step.")
                  .by_default("vLLM's for the card"),
              key<S>("max_model_len", &S::max_model_len, integer(2, most_tokens),
                     "The most tokens of a request, prompt and answer together.")
                  .by_default("the model's"),
              key<S>("block_size", &S::block_size, integer(1, 1024), "Tokens in a block of the KV cache."),
              key<S>("dtype", choice<int>({{"auto", 16}, {"bfloat16", 16}, {"float16", 16}, {"half", 16}}),
                     "Any 16-bit type. All cost the same.", [](S&, int) {}),
              key<S>("quantization", &S::weight_bits,
                     choice<int>({{"fp8", 8}, {"int8", 8}, {"awq", 4}, {"gptq", 4}, {"int4", 4}}),
                     "The precision of the weights, where the config does not state it."),
              key<S>("kv_cache_dtype", &S::kv_bits,
                     choice<int>({{"auto", 16}, {"fp8", 8}, {"fp8_e4m3", 8}, {"fp8_e5m2", 8}}),
                     "The precision of the KV cache."),
              key<S>("enforce_eager", &S::enforce_eager, boolean(), "It uses no CUDA graphs."),
              key<S>("async_scheduling", &S::async_scheduling, boolean(),
                     "The host prepares each step while the one before it runs.")
                  .by_default("as the benchmark shows, else true"),
              key<S>("prefix_cache_hit_rate", &S::prefix_cache_hit_rate, number(0, 1),
                     "The share of each prompt that is found in the cache, and not computed."),
              key<S>(
                  "benchmark", &S::benchmarks, one_or_more_files(),
                  "Results of this server alone, with each request's details. Its steps are fitted to them."),
              key<S>("measured_on", unread(name().shape),
                     "The card of the benchmarks: a built-in profile or a profile file.",
                     [](S& settings, const Value& value) {
                       settings.measured_on =
                           load_profile(name().read(value), value.file().parent_path(), value.where());
                     })
                  .by_default("the scenario's"),
              only_one("tensor_parallel_size", "tensor parallelism"),
              only_one("pipeline_parallel_size", "pipeline parallelism")})
      .refuse([](std::string_view name) { return name.find("speculative") != std::string_view::npos; },
              "speculative decoding is not modelled")
      .finish([](S& settings, const Value& mapping) {
        settings.where = mapping.where();
        if (settings.max_num_seqs &&
            settings.max_num_batched_tokens.value_or(most_tokens) < *settings.max_num_seqs)
          mapping.near("max_num_batched_tokens")
              .fail("must be at least `max_num_seqs`, or vLLM does not start");
      });
}

Llm& llm_of(Tenant& tenant) {
  return tenant.llm ? *tenant.llm : tenant.llm.emplace();
}

void check_without_llm(const Tenant& tenant, const Value& mapping) {
  if (const std::optional<Value> value = mapping.find("tokens")) value->fail("applies only beside `llm`");
  const auto* loop = std::get_if<ClosedLoop>(&tenant.arrivals);
  if (loop != nullptr && loop->clients)
    mapping.near("arrivals").fail("`clients` applies only beside `llm`; use `instances` or `batching`");
  if (std::ranges::any_of(tenant.slo.latency,
                          [](const LatencyBound& bound) { return bound.of != Metric::request; }))
    mapping.near("slo").fail(
        "a bound per token applies only beside `llm`; this tenant serves whole requests");
}

}  // namespace

std::vector<Key<Tenant>> llm_keys() {
  const Table<Tokens> tokens(
      "tokens", {key<Tokens>("input", &Tokens::input, token_length(), "Tokens in a prompt.").required(),
                 key<Tokens>("output", &Tokens::output, token_length(), "Tokens in an answer.").required()});
  return {
      key<Tenant>(
          "llm", llm_table().type(), "In place of `request`: an LLM server, under vLLM's names.",
          [](Tenant& tenant, LlmSettings settings) { llm_of(tenant).settings = std::move(settings); }),
      key<Tenant>("tokens", tokens.type(), "The sizes of an LLM server's requests, where no log gives them.",
                  [](Tenant& tenant, Tokens given) {
                    llm_of(tenant).tokens = std::move(given);
                    llm_of(tenant).has_tokens = true;
                  })};
}

void check_llm_keys(Tenant& tenant, const Value& mapping) {
  if (!mapping.find("llm")) return check_without_llm(tenant, mapping);
  for (const auto& [name, reason] : {std::pair("request", "give one of the two"),
                                     {"workload", "give one of the two"},
                                     {"streams", "the server has its own"},
                                     {"memory", "`gpu_memory_utilization` decides what it holds"},
                                     {"instances", "one engine serves all its requests"},
                                     {"batching", "use `max_num_seqs`"}}) {
    if (const std::optional<Value> value = mapping.find(name))
      value->fail(fmt::format("cannot stand beside `llm`; {}", reason));
  }
  if (auto* replay = std::get_if<Replay>(&tenant.arrivals)) {
    replay->source.wants_tokens = true;
  } else if (!mapping.find("tokens")) {
    mapping.near("llm").fail(
        "needs the sizes of its requests beside it, such as `tokens: {input: 550, output: 250}`");
  }
}

}  // namespace cotenant::keys

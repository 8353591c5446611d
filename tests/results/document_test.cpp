#include "results/document.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/analysis/made_timeline.hpp"
#include "tests/support/process.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using namespace results;

Json released(const std::string& name) {
  return read_document("tests/fixtures/released/0.1.0/" + name);
}

// Only the program that wrote it may differ.
void expect_same_when_written_again(const Json& stored) {
  Json again = json_of(document_in(stored, "f"));
  again["generator"] = stored["generator"];
  EXPECT_EQ(document_text(again), document_text(stored));
}

TEST(Document, WhatAReleaseStoredIsReadWhole) {
  for (const char* name : {"result", "result/report-data.json", "advised.json", "starved.json", "sized",
                           "planned", "compared"}) {
    SCOPED_TRACE(name);
    expect_same_when_written_again(released(name));
  }
}

TEST(Document, WhatIsWrittenTodayIsReadWhole) {
  const std::string inputs = "tests/fixtures/released/0.1.0/inputs/";
  const std::vector<std::vector<std::string>> commands{
      {"simulate", inputs + "scenario.yaml", "--json"},
      {"size", inputs + "sizing.yaml", "--seeds", "1", "--find", "rate", "--json"},
      {"plan", inputs + "fleet.yaml", "--json"}};
  for (const auto& command : commands) {
    SCOPED_TRACE(command.front());
    expect_same_when_written_again(parse_document(run_cotenant(command).out, "f"));
  }
}

TEST(Document, AWrongFieldIsNamedWithItsFileAndPath) {
  const auto refused = [](const char* name, const char* pointer, const char* value, const char* message) {
    Json json = released(name);
    json.at(Json::json_pointer(pointer)) = Json::parse(value);
    EXPECT_THAT([&] { document_in(json, "f"); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  refused("result", "/gpu", "{}", "f: gpu.name: is missing");
  refused("result", "/gpu", "3", "f: gpu: must be an object");
  refused("result", "/tenants", "3", "f: tenants: must be a list");
  refused("result", "/scenario", "null", "f: scenario: must be text");
  refused("result", "/interrupted", "0", "f: interrupted: must be true or false");
  refused("result", "/duration_s", R"("1s")", "f: duration_s: must be a number");
  refused("result", "/verdict/busy_us", "1e300", "f: verdict.busy_us: must be a number up to");
  refused("result", "/tenants/1/latency_us/p99", "-1", "f: tenants[1].latency_us.p99: must be null or");
  refused("result", "/tenants/1/name", R"("api")", "f: tenants[1].name: must be the name of only one");
  refused("planned", "/placement/0/sharing", R"("fair")", "f: placement[0].sharing: is none that");
  for (const char* count : {"-1", "1.5", "4294967297"})
    refused("sized", "/placement/0/slots", count, "f: placement[0].slots: must be a whole number");
}

TEST(Document, KeysAndKindsOfALaterReleaseArePassedOver) {
  Json json = released("planned");
  json["placement"][0]["rack"] = "r1";
  EXPECT_EQ(json_of(document_in(json, "f"))["placement"], released("planned")["placement"]);
  json["kind"] = "forecast";
  EXPECT_TRUE(std::holds_alternative<std::monostate>(document_in(json, "f")));
}

TEST(Document, AFigureThatIsNotFiniteDoesNotKeepItFromOpening) {
  auto plan = std::get<PlanDocument>(document_in(released("planned"), "f"));
  plan.lower_bound.gap = INFINITY;
  const Json stored = parse_document(document_text(json_of(plan)), "f");
  EXPECT_TRUE(std::isnan(std::get<PlanDocument>(document_in(stored, "f")).lower_bound.gap));
}

TEST(Document, ThePagesTypesAreCurrent) {
  const std::string generator = std::filesystem::path(cotenant_program()).replace_filename("page_types");
  EXPECT_TRUE(Process({generator}).wait().out == contents_of("report/page/documents.d.ts"))
      << "report/page/documents.d.ts is stale: run scripts/generate";
}

TEST(ResultJson, FiguresThatDoNotApplyAreNull) {
  const Json document = json_of(document_of(MadeTimeline({"idle"}).summary()));
  EXPECT_EQ(document["verdict"]["execution"], "uncontended");
  for (const char* pointer :
       {"/verdict/slice_us", "/verdict/switch_us", "/tenants/0/slo_met", "/tenants/0/latency_us/p50",
        "/tenants/0/latency_us/mean", "/tenants/0/blame/all", "/tenants/0/alone"}) {
    EXPECT_TRUE(document.at(Json::json_pointer(pointer)).is_null()) << pointer;
  }
}

TEST(StoredResult, AnythingElseIsRefusedWithItsCause) {
  const std::string whole = document_text(json_of(document_of(MadeTimeline({"a"}).summary())));
  const auto refused = [](const std::string& text, const char* cause) {
    EXPECT_THAT([&] { parse_document(text, "f"); }, ThrowsMessage<InputError>(HasSubstr(cause))) << text;
  };
  for (std::size_t length = 0; length < whole.size() - 1; length += 7)
    refused(whole.substr(0, length), "cut short");
  refused("version: 1", "f:1: not valid JSON");
  refused("[1]", "not a result");
  refused(R"({"version": 1})", "not a result");
  refused(R"({"traceEvents": [)", "not a result");
  refused(std::string(100'000, '['), "not a result");
  std::string zeros;
  for (int value = 0; value < 5'000'000; ++value) zeros += "0,";
  EXPECT_THROW(parse_document(R"({"version": 1, "kind": "result", "a": [)" + zeros + "0]}", "f"), InputError);
  refused(R"({"version": 2, "kind": "result"})", "newer cotenant");
  EXPECT_EQ(parse_document("\xef\xbb\xbf" + whole, "f")["kind"], "result");
}

}  // namespace
}  // namespace cotenant::testing

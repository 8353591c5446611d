#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/printable.hpp"
#include "report/requests_csv.hpp"
#include "report/text/table.hpp"
#include "report/text/terminal.hpp"
#include "report/trace_writer.hpp"
#include "tests/analysis/made_timeline.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Table, AlignsByWidthOnScreen) {
  report::Table table({{"name", report::Align::left}, {"time"}});
  table.add_row({"日本語", "5 µs"});
  table.add_row({"a\n", "12 ms"});
  table.add_row({""});
  EXPECT_EQ(table.render(), "  name     time\n  日本語   5 µs\n  a\\x0a   12 ms\n\n");
}

TEST(Terminal, UsersTextCannotSteerIt) {
  const std::string name = "\x1b[2J\xc2\x9b";
  MadeTimeline made({name, "b"});
  made.scenario.name = name;
  made.scenario.tenants[0].slo.latency.push_back({"max", 1, 1us});
  made.ran(0, 0, 0, 5000, name);
  made.ran(1, 0, 5137, 5200);
  made.request(0, 0, 0, 5000);
  made.request(1, 0, 0, 5200);
  made.records.emplace_back(CallRecord{.call = HostCall::free, .end = at_us(5000)});
  made.records.emplace_back(StarvationRecord{.kernel = made.names.intern(name)});
  made.records.emplace_back(ExitRecord{.status = ReplicaStatus::crashed});
  const analysis::Summary summary = made.summary({.gpu = name, .failures = {{0, name}}});
  const std::string text = report::result_text(summary, {});
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(text, Not(HasSubstr("\xc2\x9b")));
  EXPECT_THAT(text, HasSubstr("cudaFree waited 5 ms for kernel " + printable(name)));
  EXPECT_THAT(text, HasSubstr("not checked on hardware"));
  EXPECT_THAT(report::result_text(summary, {.coloured = true}), HasSubstr("\x1b[1;31m"));
}

TEST(Trace, OverlappingKernelsGetTheirOwnTracksAndACutIsTold) {
  const Scratch scratch;
  MadeTimeline made({"a"});
  report::TraceWriter trace(scratch.path("trace.json"), made.scenario, made.names, 3);
  const NameId name = made.names.intern("\"\\\xff");
  for (const double begin : {0.0, 50.0, 120.001, 300.0, 400.0}) {
    trace.on(KernelRecord{.name = name, .begin = at_us(begin), .end = at_us(begin + 100)});
  }
  EXPECT_THAT(trace.cut().value(), HasSubstr("cut after 3 events"));
  trace.commit({});

  const Json document = Json::parse(contents_of(scratch.path("trace.json")));
  std::vector<Json> kernels;
  std::ranges::copy_if(document["traceEvents"], std::back_inserter(kernels),
                       [](const Json& event) { return event["ph"] == "X"; });
  ASSERT_EQ(kernels.size(), 3);
  EXPECT_NE(kernels[0]["tid"], kernels[1]["tid"]);
  EXPECT_EQ(kernels[0]["tid"], kernels[2]["tid"]);
  EXPECT_EQ(kernels[2]["ts"], 120.001);
  EXPECT_EQ(kernels[2]["name"], "\"\\\uFFFD");
  EXPECT_EQ(document["metadata"]["cut_at_us"], 400);
}

TEST(Csv, NamesStayTextAndACutIsTold) {
  const Scratch scratch;
  const MadeTimeline made({"=1+1", "a,\"b\""});
  report::RequestsCsv csv(scratch.path("requests.csv"), made.scenario, {100});
  for (const ReplicaIndex replica : {0, 1, 0}) {
    csv.add({{.replica = replica, .end = at_us(3.5)}, {.own_gpu = 1500ns, .tenants = {0us, 2us}}});
  }
  EXPECT_THAT(csv.cut().value(), HasSubstr("2 of 3 requests"));
  csv.commit();
  EXPECT_EQ(
      contents_of(scratch.path("requests.csv")),
      R"(tenant,replica,instance,batch_size,due_us,start_us,end_us,latency_us,own_gpu_us,own_host_us,queue_us,switch_us,waiting_for_=1+1_us,"waiting_for_a,""b""_us"
'=1+1,0,0,1,0.000,0.000,3.500,3.500,1.500,0.000,0.000,0.000,0.000,2.000
"a,""b""",0,0,1,0.000,0.000,3.500,3.500,1.500,0.000,0.000,0.000,0.000,2.000
)");
}

}  // namespace
}  // namespace cotenant::testing

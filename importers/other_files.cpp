#include "importers/other_files.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <span>

namespace cotenant {
namespace {

struct OtherFile {
  std::array<std::string_view, 2> marks;  // Both stand in its head.
  std::string_view advice;
};

constexpr std::array other_texts{
    OtherFile{{"Request Count", "Median Response Time"},
              "is Locust's summary, which has no times; give the file ending in _stats_history.csv"},
    OtherFile{{"# TYPE ", "# HELP "},
              "is one scrape of Prometheus metrics, which has no history; give the answer to a range query"},
    OtherFile{{"http_req_duration..", "http_reqs.."},
              "is k6's summary, which has no times; run k6 with --out csv=FILE or --out json=FILE"},
    OtherFile{{"<testResults", ""}, "is JMeter's XML; have JMeter save its results as CSV"},
    OtherFile{{"<html", ""}, "is a web page, not the file that it shows; download the raw file"},
    OtherFile{{"#Fields:", ""}, "is a W3C extended log; convert it to CSV with a `timestamp` column"},
    OtherFile{{" app/", "arn:aws:elasticloadbalancing"},
              "is the log of an AWS load balancer; convert it to CSV with a `timestamp` column"},
    OtherFile{{" stdout F ", ""},
              "is a container runtime's log; give the lines themselves, as `kubectl logs` prints them"},
    OtherFile{{"] ", ", client: "}, "is nginx's error log; give its access log"},
    OtherFile{{"][info][", "source/"},
              "is Envoy's own log, with no request in its first lines; give its access log"},
    OtherFile{{"INFO:  ", " HTTP/1."},
              "is Uvicorn's log, whose requests have no times; give the log of the proxy in front of it, or "
              "a request rate from Prometheus"},
};

constexpr std::array other_documents{
    OtherFile{{R"("root_group")", ""},
              "is k6's summary, which has no times; run k6 with --out csv=FILE or --out json=FILE"},
    OtherFile{{R"("panels")", R"("gridPos")"},
              "is a Grafana dashboard, which holds no data; in the panel choose Inspect, Data, Download CSV"},
    OtherFile{{R"("creator")", R"("startedDateTime")"},
              "is a browser's HAR file; convert its entries to CSV with a `timestamp` column"},
    OtherFile{{R"("errorType")", R"("status":"error")"},
              "is an error message of Prometheus; mend the query and save its answer"},
};

void refuse_any_of(std::span<const OtherFile> kinds, const InputFile& file) {
  const auto is_in_head = [&](std::string_view mark) { return boost::contains(file.head(), mark); };
  for (const OtherFile& kind : kinds) {
    if (std::ranges::all_of(kind.marks, is_in_head)) file.refuse(std::string(kind.advice));
  }
}

}  // namespace

void refuse_other_text(const InputFile& file) {
  refuse_any_of(other_texts, file);
}

void refuse_other_json(const InputFile& file) {
  refuse_any_of(other_documents, file);
}

}  // namespace cotenant

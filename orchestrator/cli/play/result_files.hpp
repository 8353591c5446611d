#pragma once

#include <string>

#include "report/output_folder.hpp"
#include "report/page/page_timeline.hpp"
#include "report/requests_csv.hpp"
#include "report/trace_writer.hpp"
#include "results/json.hpp"

namespace cotenant::cli {

// The files that `run --out` and `simulate --out` write. None appears before commit().
class ResultFiles {
 public:
  // The scenario and the names must outlive this.
  ResultFiles(const std::string& folder, const Scenario& scenario, const NameTable& names,
              bool ask_for_blocks);

  // Throws what the constructor would about the folder, and leaves it as it is.
  static void check(const std::string& folder);

  void trace_blocks() { trace_.show_blocks(); }
  void leave_out_blame() { requests_.leave_out_blame(); }
  void listen_to(Tee& records) {
    records.add(trace_);
    records.add(page_);
  }
  void add(const analysis::BlamedRequest& request) { requests_.add(request); }

  // Warns of a file that was cut at its limit.
  void commit(const Json& document, const Origin& origin);

 private:
  report::OutputFolder folder_;
  report::TraceWriter trace_;
  report::RequestsCsv requests_;
  report::PageTimeline page_;
};

}  // namespace cotenant::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/blame/blame.hpp"
#include "base/atomic_file.hpp"
#include "scenario/scenario.hpp"

namespace cotenant::report {

// Streams a row for each request that counts, with its blame.
class RequestsCsv {
 public:
  static constexpr Bytes default_most_size = mebibyte * 512;

  RequestsCsv(const std::filesystem::path& file, const Scenario& scenario,
              Bytes most_size = default_most_size);

  void add(const analysis::BlamedRequest& blamed);
  // For requests whose kernels were not seen: the cells of the blame stay empty.
  void leave_out_blame() { with_blame_ = false; }

  // The warning to give if rows have been left out.
  [[nodiscard]] std::optional<std::string> cut() const;
  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
  std::vector<std::string> row_heads_;  // By replica.
  Bytes room_;
  bool with_blame_ = true;
  std::int64_t rows_ = 0;
  std::int64_t requests_ = 0;
};

}  // namespace cotenant::report

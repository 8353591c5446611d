#pragma once

#include <filesystem>

#include "base/atomic_file.hpp"
#include "timeline/name_table.hpp"
#include "timeline/origin.hpp"
#include "timeline/sink.hpp"

// A run's records as JSON Lines: a header that names the fields, an array for each record, and last the names
// and the origin. Times are nanoseconds on the run's clock.
namespace cotenant {

class TimelineWriter final : public RecordSink {
 public:
  TimelineWriter(const std::filesystem::path& file, Detail detail);

  [[nodiscard]] Detail detail() const override { return detail_; }
  void take(const Record& record) override;
  void settle(Instant time) override;

  // The file appears only now.
  void finish(const NameTable& names, const Origin& origin);

 private:
  AtomicFile file_;
  Detail detail_;
};

}  // namespace cotenant

#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "recorder/protocol.hpp"

namespace cotenant {
namespace {

struct StrictHost final : recorder::Host {
  bool await_start(InstanceIndex /*channel*/) override { return true; }
  int await_batch(InstanceIndex /*channel*/, Time /*ended*/) override { return 1; }
  [[nodiscard]] std::optional<Loop> loop_for(InstanceIndex /*channel*/) const override { return {}; }
  void served(InstanceIndex /*channel*/, Time begin, Time end) override {
    if (begin > end || end > std::chrono::steady_clock::now()) std::abort();
  }
  void misunderstood(const std::string& /*complaint*/) override {}
};

}  // namespace
}  // namespace cotenant

// Seeds: tests/fixtures/program-lines.txt
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cotenant::StrictHost host;
  std::istringstream lines(std::string(reinterpret_cast<const char*>(data), size));
  for (std::string line; std::getline(lines, line);) cotenant::recorder::answer(line, 0, host);
  return 0;
}

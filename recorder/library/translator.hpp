#pragma once

#include <deque>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "recorder/event.hpp"
#include "recorder/library/cupti.hpp"

namespace cotenant::recorder {

// Turns CUPTI's records into the bytes that go to cotenant.
class Translator {
 public:
  void add(const Cupti& cupti, const CUpti_Activity& record, Order order);
  void add(Event event, std::string_view text = {});
  std::uint32_t intern(std::string_view name);

  std::string take_bytes() { return std::exchange(bytes_, {}); }
  [[nodiscard]] const std::set<std::uint32_t>& devices() const { return devices_; }

 private:
  template <typename Record>
  void add_operation(Event event, const Record& record, std::string_view name);
  void add_call(const Cupti& cupti, const CUpti_ActivityAPI& call, Order order);

  std::string bytes_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> ids_;
  std::set<std::uint32_t> devices_;
};

}  // namespace cotenant::recorder

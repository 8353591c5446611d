#pragma once

#include <cupti.h>

#include <string>

#include "recorder/event.hpp"

namespace cotenant::recorder {

// The part of CUPTI that is used, from a library that was found at run time.
struct Cupti {
  std::string path;
  decltype(&cuptiActivityRegisterCallbacks) register_buffers = nullptr;
  decltype(&cuptiActivityRegisterTimestampCallback) register_clock = nullptr;
  decltype(&cuptiActivitySetAttribute) set_attribute = nullptr;
  decltype(&cuptiActivityEnable) enable = nullptr;
  decltype(&cuptiActivityDisable) disable = nullptr;
  decltype(&cuptiActivityFlushAll) flush = nullptr;
  decltype(&cuptiActivityGetNextRecord) next_record = nullptr;
  decltype(&cuptiActivityGetNumDroppedRecords) dropped_records = nullptr;
  decltype(&cuptiGetCallbackName) function_name = nullptr;
  decltype(&cuptiGetResultString) result_text = nullptr;
  // Null in older versions, which trace either all calls or none.
  using EnableCall = CUptiResult(CUpti_CallbackId, std::uint8_t);
  EnableCall* enable_runtime_call = nullptr;
  EnableCall* enable_driver_call = nullptr;

  // Throws a std::runtime_error.
  void check(CUptiResult result, const std::string& purpose) const;
};

// Throws a std::runtime_error that says what is missing and how to get it.
Cupti load_cupti();

// Until then it answers no question about a device.
bool driver_is_starting();
// Empty when the driver does not say.
std::string device_name(int ordinal);
MpsUse mps_use(int ordinal);

}  // namespace cotenant::recorder

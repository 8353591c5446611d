#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/printable.hpp"

namespace cotenant::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("cotenant", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%n: %l: %v");
    return made;
  }();
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  const std::string line = printable(message);
  logger().log(level, spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  logger().set_level(verbosity == Verbosity::quiet     ? spdlog::level::warn
                     : verbosity == Verbosity::verbose ? spdlog::level::debug
                                                       : spdlog::level::info);
}

Verbosity verbosity() {
  if (logger().should_log(spdlog::level::debug)) return Verbosity::verbose;
  return logger().should_log(spdlog::level::info) ? Verbosity::normal : Verbosity::quiet;
}

void debug(std::string_view message) {
  write(spdlog::level::debug, message);
}
void info(std::string_view message) {
  write(spdlog::level::info, message);
}
void warning(std::string_view message) {
  write(spdlog::level::warn, message);
}
void error(std::string_view message) {
  write(spdlog::level::err, message);
}

}  // namespace cotenant::log

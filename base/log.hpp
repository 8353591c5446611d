#pragma once

#include <string_view>

// Messages for people. They go to standard error, so that standard output holds only the result. Each
// is one line, made printable().
namespace cotenant::log {

enum class Verbosity { quiet, normal, verbose };

void set_verbosity(Verbosity verbosity);
Verbosity verbosity();

void debug(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace cotenant::log

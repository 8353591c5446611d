#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/printable.hpp"
#include "report/text/table.hpp"
#include "scenario/yaml/type.hpp"

// What `inspect` does alike for traces and for logs.
namespace cotenant::cli {

// An option takes what its key takes in a scenario.
template <typename Value>
std::optional<Value> option_value(const char* option, const std::optional<std::string>& text,
                                  const yaml::Type<Value>& type) {
  if (!text) return std::nullopt;
  return type.read(yaml::Value::from_argument(*text, option));
}

inline std::string paragraph(std::string_view text) {
  return "\n" + printable(text) + "\n";
}

inline std::string heading(const std::filesystem::path& file, const std::string& what) {
  return report::Palette::of_standard_output().paint(report::Tone::strong, file.string() + ": " + what) +
         "\n\n";
}

inline report::Table labelled_rows() {
  return report::Table({{"", report::Align::left}, {"", report::Align::left}});
}

}  // namespace cotenant::cli

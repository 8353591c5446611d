#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/printable.hpp"
#include "report/table.hpp"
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
  return Palette::of_standard_output().paint(Tone::strong, file.string() + ": " + what) + "\n\n";
}

inline Table labelled_rows() {
  return Table({{"", Align::left}, {"", Align::left}});
}

}  // namespace cotenant::cli

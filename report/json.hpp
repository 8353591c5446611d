#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

// What all our JSON documents share.
namespace cotenant {

using Json = nlohmann::ordered_json;

inline constexpr int document_version = 1;

// Starts with `version`, `kind` and `generator`, by which an OutputFolder knows its own files.
Json new_document(std::string_view kind);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string document_text(const Json& document);

// In quotes and escaped, for documents that are written piece by piece.
std::string json_string(std::string_view text);

// Microseconds, or null.
Json json_us(std::optional<Duration> duration);
// Null for an empty text.
Json text_or_null(const std::string& text);
Json or_null(std::optional<double> number);
Json or_null(std::optional<int> number);
Json or_null(std::optional<bool> truth);

}  // namespace cotenant

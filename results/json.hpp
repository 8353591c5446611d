#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/time.hpp"

namespace cotenant {
using Json = nlohmann::ordered_json;
}

// What all our JSON documents share, as text and as files.
namespace cotenant::results {

inline constexpr int document_version = 1;
inline constexpr std::string_view summary_file = "summary.json";
inline constexpr Bytes largest_stored_document = mebibyte * 128;
inline constexpr int deepest_stored_document = 32;

// Starts with `version`, `kind` and `generator`, by which an OutputFolder knows its own files.
Json new_document(std::string_view kind);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string document_text(const Json& document);

// Microseconds, or null.
Json json_us(std::optional<Duration> duration);
// Null for an empty text.
Json text_or_null(const std::string& text);
Json or_null(std::optional<double> number);

// The summary.json of a folder, or the path itself.
std::filesystem::path document_file(const std::filesystem::path& folder_or_file);

// A document of any kind, in a version that this program knows. Anything else is an InputError that says what
// was found.
Json read_document(const std::filesystem::path& folder_or_file);
Json parse_document(std::string_view text, const std::string& file);

}  // namespace cotenant::results

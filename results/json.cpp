#include "results/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/read_file.hpp"
#include "base/readable.hpp"
#include "base/version.hpp"

namespace cotenant::results {
namespace {

constexpr std::string_view what_is_right = "give a folder written by `--out`, or its summary.json";

// Ours have a few dozen keys in an object; finding a key among thousands would take quadratic time.
constexpr int most_keys = 256;
// More than a result of the largest size holds; a file of nothing but short values would take gigabytes to
// build.
constexpr int most_values = 5'000'000;

// A first pass that refuses what would be slow or deep to build.
class ShapeCheck final : public nlohmann::json_sax<Json> {
 public:
  ShapeCheck(std::string_view text, const std::string& file) : text_(text), file_(&file) {}

  bool null() override { return count_value(); }
  bool boolean(bool) override { return count_value(); }
  bool number_integer(number_integer_t) override { return count_value(); }
  bool number_unsigned(number_unsigned_t) override { return count_value(); }
  bool number_float(number_float_t, const string_t&) override { return count_value(); }
  bool string(string_t&) override { return count_value(); }
  bool binary(binary_t&) override { return count_value(); }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override { return ++keys_.back() <= most_keys && name != "traceEvents"; }

  bool parse_error(std::size_t position, const std::string&, const Json::exception&) override {
    const std::string_view read = text_.substr(0, position);
    const Location where{.file = *file_, .line = 1 + static_cast<int>(std::ranges::count(read, '\n'))};
    if (position > text_.size()) throw InputError(where, "the file is cut short; write the result again");
    throw InputError(where, fmt::format("not valid JSON; {}", what_is_right));
  }

 private:
  bool count_value() { return ++values_ <= most_values; }
  bool open() {
    keys_.push_back(0);
    return count_value() && std::ssize(keys_) <= deepest_stored_document;
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  std::string_view text_;
  const std::string* file_;
  int values_ = 0;
  std::vector<int> keys_;  // Of each open object.
};

}  // namespace

Json new_document(std::string_view kind) {
  return {{"version", document_version},
          {"kind", kind},
          {"generator", "cotenant " + std::string(program_version())}};
}

std::string document_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_us(std::optional<Duration> duration) {
  return duration ? Json(to_microseconds(*duration)) : Json();
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json or_null(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

std::filesystem::path document_file(const std::filesystem::path& folder_or_file) {
  std::error_code missing;
  return std::filesystem::is_directory(folder_or_file, missing) ? folder_or_file / summary_file
                                                                : folder_or_file;
}

Json read_document(const std::filesystem::path& folder_or_file) {
  const std::string file = document_file(folder_or_file);
  return parse_document(read_up_to(file, largest_stored_document, what_is_right), file);
}

Json parse_document(std::string_view text, const std::string& file) {
  if (std::ssize(text) > largest_stored_document.count) {
    throw InputError({.file = file}, fmt::format("larger than the limit of {}; {}",
                                                 readable(largest_stored_document), what_is_right));
  }
  ShapeCheck shape(text, file);
  Json document = Json::sax_parse(text, &shape) ? Json::parse(text) : Json();
  if (!document.contains("version") || !document["version"].is_number() || !document["kind"].is_string()) {
    throw InputError({.file = file}, fmt::format("not a result of cotenant; {}", what_is_right));
  }
  if (document["version"] != document_version) {
    throw InputError({.file = file, .key = "version"},
                     fmt::format("is {}, but this program reads version {}; use a newer cotenant",
                                 document["version"].dump(), document_version));
  }
  return document;
}

}  // namespace cotenant::results

#include "importers/io/sqlite_file.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "importers/io/limits.hpp"

namespace cotenant::importers {
namespace {

// As `immutable`, a file is read without locks or side files, and so also in a read-only folder.
std::string uri_of(const std::string& path) {
  std::string uri = "file://";
  for (const char letter : std::filesystem::absolute(path).string()) {
    uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:02X}", int{letter})
                                                           : std::string(1, letter);
  }
  return uri + "?immutable=1";
}

}  // namespace

SqliteFile::SqliteFile(const InputFile& file) : file_(&file), database_(nullptr, sqlite3_close) {
  if (file.compressed() || !std::filesystem::is_regular_file(file.name())) {
    file.refuse(
        "is an SQLite database, which can only be read from a plain file; decompress or save it first");
  }
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(uri_of(file.name()).c_str(), &database,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) refuse();
  // SQLite's advice for files from elsewhere.
  sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_limit(database, SQLITE_LIMIT_LENGTH, static_cast<int>(import_limits::row.count));
}

void SqliteFile::refuse() const {
  file_->refuse(fmt::format("is a truncated or damaged SQLite database ({}); copy or export it again",
                            sqlite3_errstr(sqlite3_errcode(database_.get()))));
}

bool SqliteFile::has_table(std::string_view table) const {
  return Rows(*this, fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'", table))
      .next();
}

SqliteFile::Rows SqliteFile::rows_of(std::string_view table, const std::vector<const char*>& columns) const {
  if (!has_table(table)) return {*this, "SELECT 1 WHERE 0"};
  std::string selected;
  for (const char* column : columns) {
    const std::string lookup =
        fmt::format("SELECT 1 FROM pragma_table_info('{}') WHERE name = '{}'", table, column);
    selected += selected.empty() ? "" : ", ";
    selected += Rows(*this, lookup).next() ? fmt::format("\"{}\"", column) : "NULL";
  }
  return {*this, fmt::format("SELECT {} FROM {}", selected, table)};
}

SqliteFile::Rows::Rows(const SqliteFile& file, const std::string& query)
    : file_(&file), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(file.database_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    file.refuse();
  statement_.reset(statement);
}

bool SqliteFile::Rows::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) file_->refuse();
  return status == SQLITE_ROW;
}

bool SqliteFile::Rows::has(int column) const {
  return sqlite3_column_type(statement_.get(), column) != SQLITE_NULL;
}

std::int64_t SqliteFile::Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double SqliteFile::Rows::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view SqliteFile::Rows::text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_.get(), column);
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

}  // namespace cotenant::importers

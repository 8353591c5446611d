#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "importers/io/input_file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace cotenant::importers {

// Reads whole tables of an SQLite file that somebody else wrote.
class SqliteFile {
 public:
  class Rows {
   public:
    Rows(const SqliteFile& file, const std::string& query);

    bool next();
    [[nodiscard]] bool has(int column) const;
    // NULL gives 0, or no text.
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    [[nodiscard]] std::string_view text(int column) const;

   private:
    const SqliteFile* file_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  explicit SqliteFile(const InputFile& file);

  [[nodiscard]] bool has_table(std::string_view table) const;
  // Schemas change between versions: a missing column reads as NULL, and a missing table has no rows.
  [[nodiscard]] Rows rows_of(std::string_view table, const std::vector<const char*>& columns) const;

 private:
  [[noreturn]] void refuse() const;

  const InputFile* file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace cotenant::importers

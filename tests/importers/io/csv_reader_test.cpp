#include "importers/io/csv_reader.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch.hpp"

namespace cotenant::importers {
namespace {

std::vector<std::string> cells_in(const std::string& row) {
  const testing::Scratch scratch;
  InputFile file(scratch.write("table", "one,two\n" + row + "\n"));
  CsvReader table(file, [](CsvReader::Cells cells) { return cells.size() == 2; });
  EXPECT_TRUE(table.next_row()) << row;
  return {std::string(table.cell(0)), std::string(table.cell(1))};
}

TEST(CsvReader, ReadsQuotesAndBlanksAsPeopleWriteThem) {
  using ::testing::ElementsAre;
  EXPECT_THAT(cells_in(" a b\t, \" c,d \" "), ElementsAre("a b", " c,d "));
  EXPECT_THAT(cells_in(R"("a"",""b","")"), ElementsAre(R"(a","b)", ""));
  EXPECT_THAT(cells_in(R"(5" disk,"a "big" one")"), ElementsAre(R"(5" disk)", R"(a "big" one)"));
  EXPECT_THAT(cells_in("\"a\"\"\n\n# b\",c"), ElementsAre("a\"\n\n# b", "c"));
}

}  // namespace
}  // namespace cotenant::importers

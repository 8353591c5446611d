#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/printable.hpp"
#include "base/readable.hpp"
#include "tests/support/scratch.hpp"

namespace cotenant::testing {
namespace {

TEST(Readable, PicksTheFittingUnit) {
  EXPECT_EQ(readable(2090us), "2.09 ms");
  EXPECT_EQ(readable(152300ns), "152 µs");
  EXPECT_EQ(readable(0s), "0 s");
  EXPECT_EQ(readable(mebibyte * 9830), "9.6 GiB");
}

TEST(Printable, SpellsOutControlsAndStrayBytesOnce) {
  EXPECT_EQ(printable("µs 模型"), "µs 模型");
  const std::string shown = printable("\x1b[\n\u009b \x9b \xe2z \u2028");
  EXPECT_EQ(shown, R"(\x1b[\x0a\xc2\x9b \x9b \xe2z \xe2\x80\xa8)");
  EXPECT_EQ(printable(shown), shown);
}

TEST(Shortened, CutsBetweenCharacters) {
  EXPECT_EQ(shortened("模型", 6), "模型");
  EXPECT_EQ(shortened("模型", 5), "模...");
}

TEST(AtomicFile, KeepsTheOldFileUntilCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("result", "old");
  AtomicFile(path).write("abandoned");
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(contents_of(path), "new");
}

TEST(AtomicFile, WritesIntoAPipeAndLeavesItThere) {
  const Scratch scratch;
  const std::string path = scratch.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(path, "text");
  std::string received(4, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 4);
  close(reader);
  EXPECT_EQ(received, "text");
  EXPECT_TRUE(std::filesystem::is_fifo(path));
}

TEST(AtomicFile, RefusesAMissingFolder) {
  EXPECT_THROW(write_file(Scratch().path("no/such/file"), "text"), InputError);
}

}  // namespace
}  // namespace cotenant::testing

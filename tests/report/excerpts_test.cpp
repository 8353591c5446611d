#include "report/page/excerpts.hpp"

#include <gmock/gmock.h>

#include <array>
#include <boost/random/uniform_int_distribution.hpp>
#include <set>

#include "base/random.hpp"

namespace cotenant::testing {
namespace {

using TimedRow = std::array<std::int64_t, 4>;

TEST(Excerpts, AreBoundedAndLackNoRowWhereTheyClaimToBeWhole) {
  constexpr std::size_t most_rows = 200;
  for (int seed = 0; seed < 50; ++seed) {
    Random random = random_for(seed, "excerpts");
    const auto up_to = [&](int most) { return boost::random::uniform_int_distribution<>(0, most)(random); };
    // Short spans fit, and long ones do not.
    const bool fits = seed % 2 == 0;
    report::Spans wanted(3);
    report::Excerpts<TimedRow> excerpts(most_rows, [&] { return wanted; });
    std::vector<TimedRow> all;
    for (std::int64_t now = 5000; now < 50'000; now += 10) {
      excerpts.add(all.emplace_back(TimedRow{now - up_to(20), up_to(20), now, up_to(30)}));
      if (up_to(300) == 0) wanted[up_to(2)] = {now - (fits ? 300 : 4000), now + 50};
    }
    const std::vector<TimedRow>& rows = excerpts.finish();
    const std::set<TimedRow> kept(rows.begin(), rows.end());
    const report::Spans whole = excerpts.whole();
    EXPECT_LE(kept.size(), most_rows);
    for (const report::Span span : whole) {
      for (const TimedRow& row : all)
        ASSERT_TRUE(row[0] >= span.to || row[0] + row[1] <= span.from || kept.contains(row)) << seed;
    }
    for (const report::Span span : wanted) {
      const auto covers = [&](report::Span other) {
        return other.from <= (fits ? span.from : span.to - 100) && other.to >= span.to;
      };
      EXPECT_TRUE(span.to == 0 || std::ranges::any_of(whole, covers)) << seed;
    }
  }
}

}  // namespace
}  // namespace cotenant::testing

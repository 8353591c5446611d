#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "shm/segment.hpp"

// ThreadSanitizer follows only threads, so here they stand for the processes. It then reports any plain field
// that a memory order leaves unprotected.
namespace cotenant::shm {
namespace {

// Its words are equal unless it was torn.
using Numbered = std::array<std::uint64_t, 12>;

Numbered numbered(std::uint64_t number) {
  Numbered item{};
  item.fill(number);
  return item;
}

void await_value(const Signal& signal, std::uint32_t wanted) {
  for (std::uint32_t seen = 0; (seen = signal.value()) != wanted;) signal.await_change(seen, 1h);
}

TEST(Ring, CarriesEveryItemInOrder) {
  constexpr std::uint64_t count = 20'000;
  RingIndices indices;
  std::vector<Numbered> items(257);
  const std::jthread writer([&] {
    Ring<Numbered> ring(indices, items);
    for (std::uint64_t number = 0; number < count; ++number) {
      while (!ring.push(numbered(number))) std::this_thread::sleep_for(1us);
    }
  });
  Ring<Numbered> ring(indices, items);
  std::uint64_t next = 0;
  int wrong = 0;
  for (; next < count; std::this_thread::sleep_for(1us)) {
    EXPECT_TRUE(ring.drain([&](const Numbered& item) { wrong += item != numbered(next++); }));
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Ring, AKilledWriterLeavesOnlyWholeItems) {
  for (int round = 0; round < 20; ++round) {
    const SharedArray<RingIndices> indices(1);
    const SharedArray<Numbered> items(1 << 16);
    Ring<Numbered> ring(indices[0], items.items());
    const pid_t writer = fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      for (std::uint64_t number = 0; ring.push(numbered(number));) ++number;
      _exit(0);
    }
    while (indices[0].written == 0) std::this_thread::sleep_for(50us);
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);

    std::uint64_t next = 0;
    int wrong = 0;
    EXPECT_TRUE(ring.drain([&](const Numbered& item) { wrong += item != numbered(next++); }));
    EXPECT_EQ(wrong, 0);
  }
}

TEST(Barrier, ReleasesAllTogetherAndShowsEachSideWhatTheOtherWrote) {
  constexpr int workers = 4;
  const Segment segment(workers, std::vector(workers, 1));
  RunControl& control = segment.control();
  const HostTime zero = HostClock::now();
  int known_at_release = 0;

  std::vector<std::jthread> threads;
  threads.reserve(workers);
  for (WorkerIndex index = 0; index < workers; ++index) {
    threads.emplace_back([&, index] {
      segment.worker(index).gpu.ordinal = index;
      segment.worker(index).state = WorkerState::ready;
      while (control.phase() == Phase::starting) control.await_change(Phase::starting, 1h);
      EXPECT_EQ(known_at_release, workers);
      EXPECT_EQ(control.instant_of(zero), run_start);
    });
  }
  for (WorkerIndex index = 0; index < workers; ++index) {
    while (segment.worker(index).state != WorkerState::ready) std::this_thread::sleep_for(50us);
    known_at_release += segment.worker(index).gpu.ordinal == index;
  }
  EXPECT_FALSE(control.was_released());
  control.release(zero);
}

TEST(Mailbox, EachAnswerBelongsToItsQuestion) {
  constexpr std::uint32_t questions = 500;
  Mailbox mailbox;
  const std::jthread instance([&] {
    for (std::uint32_t question = 1; question <= questions; ++question) {
      await_value(mailbox.asked, question);
      mailbox.actions[0].until = mailbox.now + 1us;
      mailbox.answered.post(question);
    }
  });
  for (std::uint32_t question = 1; question <= questions; ++question) {
    mailbox.now = run_start + question * 1ms;
    mailbox.asked.post(question);
    await_value(mailbox.answered, question);
    EXPECT_EQ(mailbox.actions[0].until, mailbox.now + 1us);
  }
}

}  // namespace
}  // namespace cotenant::shm

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <thread>

#include "recorder/library/activity_kinds.hpp"
#include "recorder/library/buffer_pool.hpp"
#include "recorder/library/translator.hpp"

// The driver loads this library into a program when it starts CUDA. Whatever happens here, the program goes
// on.
namespace cotenant::recorder {
namespace {

constexpr int flush_period_ms = 100;
// A cotenant that does not answer for this long is given up, so that it cannot hold the program.
constexpr timeval socket_timeout{.tv_sec = 10};

std::uint64_t monotonic_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Tracer {
 public:
  explicit Tracer(int socket) : socket_(socket) {}

  void start();
  void finish();

 private:
  [[nodiscard]] Order next_order() const;
  // False if it cannot.
  bool start_cupti();
  void follow_orders();
  // False once there is nothing more to do.
  bool obey(Order order);
  void stand_by();
  void name_device(std::uint32_t device);
  void report_progress(std::uint32_t flush_flags);
  void take_back(std::uint8_t* buffer, std::size_t filled);
  void send(const Event& event, std::string_view text = {});
  void send_translated();

  int socket_;
  pid_t process_ = getpid();
  Cupti cupti_;
  std::atomic<Order> order_ = Order::watch_memory;
  std::set<std::uint32_t> named_devices_;

  std::recursive_mutex steering_;  // Around calls into CUPTI, which may call back.
  bool finished_ = false;

  BufferPool buffers_;

  std::mutex sending_;
  Translator translator_;
};

// Never destroyed: CUPTI may call back while the program exits.
Tracer* tracer = nullptr;

// The program's signals are not for this thread.
template <typename Work>
void start_thread(Work work) {
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(work).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Tracer::start() {
  const Order first = next_order();
  if (first == Order::finish) return send({.kind = Event::Kind::goodbye});
  if (first != Order::stand_by && !start_cupti()) return;
  send({.kind = Event::Kind::hello, .amount = wire_version}, cupti_.path);
  if (first == Order::stand_by) return start_thread([this] { stand_by(); });
  if (!obey(first)) return;
  std::atexit([] { tracer->finish(); });
  start_thread([this] { follow_orders(); });
}

Order Tracer::next_order() const {
  Order order = Order::finish;
  TEMP_FAILURE_RETRY(recv(socket_, &order, 1, 0));
  return order;
}

void Tracer::stand_by() {
  // This library is loaded in the middle of the driver's start.
  do {
    pollfd orders{.fd = socket_, .events = POLLIN};
    if (poll(&orders, 1, flush_period_ms) > 0) return send({.kind = Event::Kind::goodbye});
  } while (driver_is_starting());
  name_device(0);
  send({.kind = Event::Kind::goodbye});
}

bool Tracer::start_cupti() {
  try {
    cupti_ = load_cupti();
    cupti_.check(cupti_.register_clock(monotonic_now), "use the monotonic clock");
    // Or else CUPTI zeroes each buffer itself, in the middle of one of the program's calls.
    std::uint8_t zeroed = 1;
    std::size_t value_size = sizeof zeroed;
    cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &value_size, &zeroed);
    const auto lend = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
      *buffer = tracer->buffers_.lend(monotonic_now());
      *size = BufferPool::buffer_size;
      *most_records = 0;
    };
    const auto take = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t filled) {
      tracer->take_back(buffer, filled);
    };
    cupti_.check(cupti_.register_buffers(lend, take), "trace");
    cupti_.check(cupti_.enable(CUPTI_ACTIVITY_KIND_MEMORY2), "trace memory");
    cupti_.enable(CUPTI_ACTIVITY_KIND_STREAM);
  } catch (const std::exception& error) {
    send({.kind = Event::Kind::failure}, error.what());
    return false;
  }
  return true;
}

void Tracer::follow_orders() {
  for (;;) {
    pollfd orders{.fd = socket_, .events = POLLIN};
    if (poll(&orders, 1, flush_period_ms) > 0 && !obey(next_order())) return;
    const std::scoped_lock lock(steering_);
    if (finished_) return;
    report_progress(0);
  }
}

bool Tracer::obey(Order order) {
  const std::scoped_lock lock(steering_);
  if (finished_ || order == order_) return !finished_;
  try {
    if (order == Order::stand_by) {
      name_device(0);
    } else if (order != Order::finish) {
      order_ = order;
      start_tracing(cupti_, order);
      return true;
    }
  } catch (const std::exception& error) {
    send({.kind = Event::Kind::failure}, error.what());
  }
  stop_tracing(cupti_);
  cupti_.disable(CUPTI_ACTIVITY_KIND_MEMORY2);
  cupti_.disable(CUPTI_ACTIVITY_KIND_STREAM);
  finish();
  return false;
}

void Tracer::finish() {
  // A forked child inherits the exit handler, but not CUDA.
  if (getpid() != process_) return;
  const std::scoped_lock lock(steering_);
  if (std::exchange(finished_, true)) return;
  report_progress(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  send({.kind = Event::Kind::goodbye});
}

void Tracer::report_progress(std::uint32_t flush_flags) {
  const std::uint64_t flushed = monotonic_now();
  cupti_.flush(flush_flags);
  std::size_t dropped = 0;
  cupti_.dropped_records(nullptr, 0, &dropped);

  std::unique_lock sending(sending_);
  const std::set<std::uint32_t> devices = translator_.devices();
  sending.unlock();
  for (const std::uint32_t device : devices) name_device(device);
  // A kernel's record is begun at its launch, in a buffer that had been lent by then.
  send({.kind = Event::Kind::progress,
        .end = static_cast<std::int64_t>(buffers_.oldest_loan(flushed)),
        .amount = static_cast<std::int64_t>(dropped)});
}

void Tracer::name_device(std::uint32_t device) {
  if (!named_devices_.insert(device).second) return;
  const std::string name = device_name(static_cast<int>(device));
  const MpsUse mps = mps_use(static_cast<int>(device));
  const std::scoped_lock lock(sending_);
  translator_.add({.kind = Event::Kind::device,
                   .amount = static_cast<std::int64_t>(mps),
                   .name = translator_.intern(name),
                   .device = device});
}

void Tracer::take_back(std::uint8_t* buffer, std::size_t filled) {
  {
    const std::scoped_lock lock(sending_);
    for (CUpti_Activity* record = nullptr;
         filled > 0 && cupti_.next_record(buffer, filled, &record) == CUPTI_SUCCESS;) {
      translator_.add(cupti_, *record, order_);
    }
    send_translated();
  }
  buffers_.take_back(buffer);
}

void Tracer::send(const Event& event, std::string_view text) {
  const std::scoped_lock lock(sending_);
  translator_.add(event, text);
  send_translated();
}

void Tracer::send_translated() {
  const std::string bytes = translator_.take_bytes();
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent <= 0) {
      // This reads as the order to finish.
      shutdown(socket_, SHUT_RDWR);
      return;
    }
    rest.remove_prefix(sent);
  }
}

int connect_to_cotenant() {
  const char* path = std::getenv(socket_variable);
  if (path == nullptr) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string_view(path).copy(address.sun_path, sizeof address.sun_path - 1);
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO})
    setsockopt(line, SOL_SOCKET, direction, &socket_timeout, sizeof socket_timeout);
  if (connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return line;
  close(line);
  return -1;
}

}  // namespace
}  // namespace cotenant::recorder

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace cotenant::recorder;
  if (tracer != nullptr) return 1;
  // Nobody listens to a process that starts after the recording has ended.
  const int socket = connect_to_cotenant();
  if (socket < 0) return 1;
  tracer = new Tracer(socket);
  tracer->start();
  return 1;
}

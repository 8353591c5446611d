#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "recorder/library/translator.hpp"

// The driver loads this library into a program when it starts CUDA. Whatever happens here, the program goes
// on.
namespace cotenant::recorder {
namespace {

constexpr int flush_period_ms = 100;
constexpr std::size_t buffer_size = 1 << 20;
// Above the number of any function of the runtime or the driver.
constexpr CUpti_CallbackId function_limit = 2048;

std::uint64_t monotonic_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Tracer {
 public:
  explicit Tracer(int socket) : socket_(socket) {}

  void start();
  void finish();

 private:
  void follow_orders();
  // False once there is nothing more to do.
  bool obey();
  void trace(bool on);
  void report_progress(std::uint32_t flush_flags);
  std::uint8_t* lend_buffer();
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

  std::mutex lending_;  // The program's threads take this one, so nothing slow happens under it.
  std::vector<std::uint8_t*> spare_;
  std::map<std::uint8_t*, std::uint64_t> lent_since_;

  std::mutex sending_;
  Translator translator_;
};

// Never destroyed: CUPTI may call back while the program exits.
Tracer* tracer = nullptr;

void Tracer::start() {
  try {
    cupti_ = load_cupti();
    cupti_.check(cupti_.register_clock(monotonic_now), "use the monotonic clock");
    const auto lend = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
      *buffer = tracer->lend_buffer();
      *size = buffer_size;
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
    return;
  }
  send({.kind = Event::Kind::hello, .amount = wire_version}, cupti_.path);
  if (!obey()) return;
  std::atexit([] { tracer->finish(); });

  // The program's signals are not for this thread.
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([this] { follow_orders(); }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Tracer::follow_orders() {
  for (;;) {
    pollfd orders{.fd = socket_, .events = POLLIN};
    if (poll(&orders, 1, flush_period_ms) > 0 && !obey()) return;
    const std::scoped_lock lock(steering_);
    if (finished_) return;
    report_progress(0);
  }
}

bool Tracer::obey() {
  Order order = Order::finish;
  TEMP_FAILURE_RETRY(recv(socket_, &order, 1, 0));
  const std::scoped_lock lock(steering_);
  if (finished_ || order == order_) return !finished_;
  try {
    if (order != Order::finish) {
      order_ = order;
      trace(true);
      return true;
    }
  } catch (const std::exception& error) {
    send({.kind = Event::Kind::failure}, error.what());
  }
  trace(false);
  cupti_.disable(CUPTI_ACTIVITY_KIND_MEMORY2);
  cupti_.disable(CUPTI_ACTIVITY_KIND_STREAM);
  finish();
  return false;
}

void Tracer::trace(bool on) {
  const auto set = on ? cupti_.enable : cupti_.disable;
  // A framework makes several calls for each launch, and to trace them all would slow it much more.
  const auto set_calls = [&](CUpti_CallbackDomain domain, Cupti::EnableCall* set_one,
                             CUpti_ActivityKind all) {
    bool by_function = false;
    for (CUpti_CallbackId id = 1; set_one != nullptr && id < function_limit; ++id) {
      const char* name = nullptr;
      if (cupti_.function_name(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      if (is_traced(name, order_)) by_function |= set_one(id, on ? 1 : 0) == CUPTI_SUCCESS;
    }
    if (!by_function || !on) set(all);
  };
  set_calls(CUPTI_CB_DOMAIN_RUNTIME_API, cupti_.enable_runtime_call, CUPTI_ACTIVITY_KIND_RUNTIME);
  set_calls(CUPTI_CB_DOMAIN_DRIVER_API, cupti_.enable_driver_call, CUPTI_ACTIVITY_KIND_DRIVER);
  if (order_ == Order::trace_all) {
    for (const auto kind :
         {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT, CUPTI_ACTIVITY_KIND_OVERHEAD})
      set(kind);
  }
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET})
    set(kind);
  const CUptiResult result = set(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (on) cupti_.check(result, "trace kernels");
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
  std::uint64_t reached = monotonic_now();
  cupti_.flush(flush_flags);
  std::size_t dropped = 0;
  cupti_.dropped_records(nullptr, 0, &dropped);

  std::unique_lock sending(sending_);
  const std::set<std::uint32_t> devices = translator_.devices();
  sending.unlock();
  for (const std::uint32_t device : devices) {
    if (!named_devices_.insert(device).second) continue;
    const std::string name = device_name(static_cast<int>(device));
    const MpsUse mps = mps_use(static_cast<int>(device));
    const std::scoped_lock lock(sending_);
    translator_.add({.kind = Event::Kind::device,
                     .amount = static_cast<std::int64_t>(mps),
                     .name = translator_.intern(name),
                     .device = device});
  }
  {
    // A kernel's record is begun at its launch, in a buffer that had been lent by then.
    const std::scoped_lock lock(lending_);
    for (const auto& [buffer, since] : lent_since_) reached = std::min(reached, since);
  }
  send({.kind = Event::Kind::progress,
        .end = static_cast<std::int64_t>(reached),
        .amount = static_cast<std::int64_t>(dropped)});
}

std::uint8_t* Tracer::lend_buffer() {
  const std::scoped_lock lock(lending_);
  if (spare_.empty()) spare_.push_back(new std::uint8_t[buffer_size]);
  std::uint8_t* buffer = spare_.back();
  spare_.pop_back();
  lent_since_[buffer] = monotonic_now();
  return buffer;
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
  const std::scoped_lock lock(lending_);
  if (lent_since_.erase(buffer) > 0) spare_.push_back(buffer);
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
    if (sent <= 0) return;
    rest.remove_prefix(sent);
  }
}

int connect_to_cotenant() {
  const char* path = std::getenv(socket_variable);
  if (path == nullptr) return -1;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string_view(path).copy(address.sun_path, sizeof address.sun_path - 1);
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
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

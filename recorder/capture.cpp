#include "recorder/capture.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/un.h>

#include <filesystem>
#include <memory>

#include "base/log.hpp"

namespace cotenant::recorder {
namespace {

constexpr Duration last_flush_timeout = 5s;
constexpr std::size_t longest_text = 1 << 20;

std::string find_capture_library() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& place : {folder, folder.parent_path() / "lib/cotenant"}) {
    if (const auto library = place / "libcotenant_capture.so"; exists(library)) return library;
  }
  throw EnvironmentError(fmt::format(
      "libcotenant_capture.so, which traces other programs, is neither in {} nor in ../lib/cotenant. It is "
      "built where the CUDA Toolkit has CUPTI (cupti.h), and must be copied along with cotenant",
      folder.string()));
}

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

void send_order(const Descriptor& socket, Order order) {
  send(socket.number(), &order, 1, MSG_NOSIGNAL);
}

}  // namespace

// The path of a socket may have only 108 characters, so it is not in TMPDIR.
Capture::Capture(Order first, std::function<void()> on_joining)
    : library_(find_capture_library()),
      folder_("/tmp/cotenant-capture-XXXXXX"),
      listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      order_(first),
      on_joining_(std::move(on_joining)) {
  const bool has_folder = mkdtemp(folder_.data()) != nullptr;
  sockaddr_un address{.sun_family = AF_UNIX};
  (folder_ + "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
  if (has_folder &&
      bind(listener_.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener_.number(), SOMAXCONN) == 0) {
    return;
  }
  const std::string cause = std::strerror(errno);
  if (has_folder) stop_listening();
  throw EnvironmentError(fmt::format("tracing a program needs a socket in /tmp: {}", cause));
}

Capture::~Capture() {
  stop_listening();
}

void Capture::hand_to_program() const {
  setenv("CUDA_INJECTION64_PATH", library_.c_str(), 1);
  setenv(socket_variable, (folder_ + "/socket").c_str(), 1);
}

void Capture::stop_listening() const {
  unlink((folder_ + "/socket").c_str());
  rmdir(folder_.c_str());
}

void Capture::order(Order order) {
  if (order == order_) return;
  order_ = order;
  for (const Source& source : sources_) send_order(source.socket, order);
}

std::vector<Event> Capture::receive(Duration patience) {
  std::vector<pollfd> watched{{.fd = listener_.number(), .events = POLLIN}};
  for (const Source& source : sources_) watched.push_back({.fd = source.socket.number(), .events = POLLIN});
  poll(watched.data(), watched.size(), static_cast<int>(patience / 1ms));
  admit();
  std::vector<Event> events;
  sources_.remove_if([&](Source& source) { return !read(source, events); });
  return events;
}

std::vector<Event> Capture::finish() {
  stop_listening();
  admit();
  order(Order::finish);
  std::vector<Event> events;
  for (const auto limit = Clock::now() + last_flush_timeout; !sources_.empty() && Clock::now() < limit;) {
    const std::vector<Event> more = receive(10ms);
    events.insert(events.end(), more.begin(), more.end());
  }
  for (const Source& source : sources_) {
    log::warning(fmt::format("process {} did not hand over its last kernels", source.process));
    shutdown(source.socket.number(), SHUT_RDWR);
  }
  sources_.clear();
  return events;
}

Clock::time_point Capture::reached() const {
  Clock::time_point reached = Clock::now();
  for (const Source& source : sources_) reached = std::min(reached, source.reached);
  return reached;
}

void Capture::admit() {
  for (int number = 0; (number = accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    ucred peer{};
    socklen_t size = sizeof peer;
    getsockopt(number, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    if (on_joining_) on_joining_();
    sources_.push_back({.socket = Descriptor(number), .process = peer.pid});
    send_order(sources_.back().socket, order_);
    ++processes_seen_;
  }
}

bool Capture::read(Source& source, std::vector<Event>& events) {
  static thread_local std::vector<char> chunk(1 << 20);
  const ssize_t size = recv(source.socket.number(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (size <= 0) return size < 0 && (errno == EAGAIN || errno == EINTR);
  source.unread.append(chunk.data(), size);

  std::string_view rest = source.unread;
  for (Event event; rest.size() >= sizeof event;) {
    std::memcpy(&event, rest.data(), sizeof event);
    if (event.text_size > longest_text || event.kind > Event::Kind::stall ||
        event.name >= source.names.size()) {
      failure_ = fmt::format("process {} sent what {} never sends", source.process, library_);
      return false;
    }
    if (rest.size() < sizeof event + event.text_size) break;
    if (!take(source, event, std::string(rest.substr(sizeof event, event.text_size)), events)) return false;
    rest.remove_prefix(sizeof event + event.text_size);
  }
  source.unread.erase(0, source.unread.size() - rest.size());
  return true;
}

bool Capture::take(Source& source, Event event, const std::string& text, std::vector<Event>& events) {
  switch (event.kind) {
    case Event::Kind::hello:
      log::debug(fmt::format("process {} has started CUDA, and is {}", source.process,
                             text.empty() ? "not traced" : "traced with " + text));
      if (event.amount != wire_version) failure_ = library_ + " belongs to another version of cotenant";
      return event.amount == wire_version;
    case Event::Kind::failure:
      failure_ = text;
      return false;
    case Event::Kind::goodbye:
      return false;
    case Event::Kind::name:
      source.names.push_back(names_.intern(demangled(text)));
      return true;
    case Event::Kind::progress:
      source.reached = time_of(event.end);
      lost_records_ += event.amount;
      return true;
    default:
      event.name = static_cast<std::uint32_t>(source.names[event.name]);
      event.process = source.process;
      events.push_back(event);
      return true;
  }
}

}  // namespace cotenant::recorder

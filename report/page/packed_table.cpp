#include "report/page/packed_table.hpp"

#include <zlib.h>

#include <boost/beast/core/detail/base64.hpp>
#include <new>

namespace cotenant::report {

void append_varint(std::string& bytes, std::int64_t number) {
  auto rest = (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
  for (; rest >= 0x80; rest >>= 7) bytes.push_back(static_cast<char>(rest | 0x80));
  bytes.push_back(static_cast<char>(rest));
}

std::string deflated_base64(const std::string& bytes) {
  namespace base64 = boost::beast::detail::base64;
  uLongf size = compressBound(bytes.size());
  std::string deflated(size, '\0');
  // With a buffer of compressBound(), only memory can run out.
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string text(base64::encoded_size(size), '\0');
  base64::encode(text.data(), deflated.data(), size);
  return text;
}

}  // namespace cotenant::report

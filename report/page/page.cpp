#include "report/page/page.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "base/atomic_file.hpp"
#include "base/embedded_file.hpp"

namespace cotenant {
std::span<const EmbeddedFile> page_files();
}

namespace cotenant::report {
namespace {

constexpr std::string_view data_place = "<!-- data -->";

std::string compact_text(const Json& document) {
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Only a `<` can end a script element or change how it is read, and JSON has that only inside strings.
void write_data(AtomicFile& page, std::string_view id, const Json& document) {
  page.write(fmt::format(R"(<script type="application/json" id="{}">)", id));
  const std::string text = compact_text(document);
  std::string_view rest = text;
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    page.write(rest.substr(0, at));
    page.write("\\u003c");
    rest.remove_prefix(at + 1);
  }
  page.write(rest);
  page.write("</script>\n");
}

}  // namespace

void write_page(const std::filesystem::path& file, const Json& document, const Json* timeline) {
  const std::string_view frame = page_files().front().content;
  const std::size_t place = frame.rfind(data_place);
  AtomicFile page(file);
  page.write(frame.substr(0, place));
  write_data(page, "document-data", document);
  if (timeline != nullptr) write_data(page, "timeline-data", *timeline);
  page.write(frame.substr(place + data_place.size()));
  page.commit();
}

std::uint64_t checksum_of(const Json& document) {
  const std::string text = compact_text(document);
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

}  // namespace cotenant::report

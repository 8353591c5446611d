#include "importers/io/foreign_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <span>

#include "base/quoting.hpp"

namespace cotenant::importers {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view use_nsys =
    "Trace the service with nsys profile --trace=cuda,nvtx, and export that with nsys export --type sqlite";
constexpr std::string_view export_again =
    "Export the same report with nsys export --type sqlite, or with nsys stats --report cuda_gpu_trace "
    "--format csv";
constexpr std::string_view use_nvidia =
    "cotenant models NVIDIA GPUs: trace the service on one, with PyTorch's profiler or Nsight Systems";
constexpr std::string_view use_chrome_trace =
    "Give the file that torch.profiler writes with export_chrome_trace()";
constexpr std::string_view use_json_twin =
    "Give the .trace.json.gz that jax.profiler.trace() writes in the same folder, or trace the service with "
    "Nsight Systems";

struct ForeignProfile {
  std::string_view start;
  std::array<std::string_view, 2> marks;  // Both stand in the file's head.
  std::string_view kind;
  std::string_view advice;
};

constexpr auto foreign_profiles = std::to_array<ForeignProfile>({
    {"NVR\0"sv, {}, "an Nsight Compute report, which times each kernel in isolation", use_nsys},
    {"",
     {R"("Process ID","Process Name")", R"("Kernel Name")"},
     "an Nsight Compute table, which times each kernel in isolation",
     use_nsys},
    {"==PROF==", {}, "the output of Nsight Compute, which times each kernel in isolation", use_nsys},
    {sqlite_magic, {"StringTable", "CUPTI_ACTIVITY_KIND"}, "an nvprof database", use_nsys},
    {"", {R"("Duration","Grid X")"}, "an nvprof table", use_nsys},
    {"==", {"== NVPROF"}, "the output of nvprof", use_nsys},
    {"",
     {"Time (%)", "Total Time ("},
     "an Nsight Systems summary, which has totals but no timeline",
     export_again},
    {"Start (",
     {"CorrID", "T-Pri"},
     "Nsight Systems' list of CUDA calls, without their kernels",
     export_again},
    {"API Start (", {"Kernel Dur ("}, "Nsight Systems' cuda_kern_exec_trace report", export_again},
    {"\x89HDF",
     {},
     "an HDF5 file",
     "If Nsight Systems wrote it, export the report with --type sqlite; convert a request log to CSV"},
    {sqlite_magic, {"rocpd_"}, "a database of AMD's rocprof", use_nvidia},
    {"{", {R"("rocprofiler-sdk-tool")"}, "a profile by AMD's rocprof", use_nvidia},
    {"{", {R"("BeginNs")", R"("EndNs")"}, "a profile by AMD's rocprof", use_nvidia},
    {"", {"Agent_Id", "Kernel_Name"}, "a table by AMD's rocprof", use_nvidia},
    {"", {"KernelName", "gpu-id"}, "a table by AMD's rocprof", use_nvidia},
    {"[", {R"("startEnqMs")"}, "trtexec's list of timings, which shows no kernels", use_nsys},
    {"[",
     {R"("averageMs")", R"("percentage")"},
     "trtexec's profile of layers, which shows no kernels",
     use_nsys},
    {"{",
     {R"("schema")", "|execution_"},
     "a PyTorch execution trace, which has operators but no times",
     use_chrome_trace},
    {"[",
     {R"("pid": "CPU functions")"},
     "a trace by PyTorch's legacy autograd profiler, which shows no kernels",
     use_chrome_trace},
    {"", {"Self CPU %", "# of Calls"}, "the summary table of PyTorch's profiler", use_chrome_trace},
    {"\x80", {"segments", "device_traces"}, "a PyTorch memory snapshot", use_chrome_trace},
    {"\x80", {"segments", "total_size"}, "a PyTorch memory snapshot", use_chrome_trace},
});

void refuse_nsys_report(const InputFile& file) {
  std::filesystem::path path = file.name();
  if (path.extension() == ".qdstrm") {
    file.refuse(
        "is an Nsight Systems recording that was never made into a report. Convert it with QdstrmImporter, "
        "which comes with Nsight Systems, and export the report with: nsys export --type sqlite");
  }
  const bool by_name = path.extension() == ".nsys-rep" || path.extension() == ".qdrep";
  if (!by_name && !file.head().starts_with("NVIDIA Tegra Profiler Report")) return;
  if (file.name().starts_with('-')) path = "." / path;
  const std::string report = shell_quoted(path.string());
  file.refuse(
      fmt::format("is a raw Nsight Systems report, which only nsys can read. Export it with: nsys export "
                  "--type sqlite --output {} {}",
                  shell_quoted(path.replace_extension(".sqlite").string()), report));
}

// Protocol buffers have no signature. Both kinds are a list of messages in field 1, whose tag is a newline.
void refuse_protobuf(const InputFile& file) {
  const std::string_view head = file.head();
  const auto is_control = [](unsigned char letter) { return letter < '\t' || letter == 0x12; };
  if (!head.starts_with('\n') || std::ranges::none_of(head.substr(0, 64), is_control)) return;
  const std::string_view first_plane = head.substr(0, 64);
  if (boost::contains(first_plane, "/host:") || boost::contains(first_plane, "/device:") ||
      file.name().ends_with(".xplane.pb")) {
    file.refuse(fmt::format("is an XPlane file of JAX's or TensorFlow's profiler. {}", use_json_twin));
  }
  file.refuse(fmt::format("is a protocol buffer, such as Perfetto's binary trace. {}", traces_read));
}

struct Foreign {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::array foreign_formats{
    Foreign{"PK\x03\x04", "is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
    Foreign{"\xD0\xCF\x11\xE0", "is an Excel workbook; save the sheet as CSV"},
    Foreign{"PAR1", "is a Parquet file; convert it to CSV or JSON Lines"},
    Foreign{"\x28\xB5\x2F\xFD", "is compressed with zstd; decompress it, or use gzip"},
    Foreign{"\xFD\x37zXZ", "is compressed with xz; decompress it, or use gzip"},
    Foreign{"BZh9", "is compressed with bzip2; decompress it, or use gzip"},
    Foreign{"\x1F\x8B", "is compressed twice; gunzip it once"},
    Foreign{"```", "has Markdown's ``` around it; remove the first and the last line"},
    Foreign{"version https://git-lfs",
            "is a Git LFS pointer, not the file itself; fetch it with git lfs pull"},
};

struct OtherFile {
  std::array<std::string_view, 2> marks;  // Both stand in its head.
  std::string_view advice;
};

constexpr std::array other_texts{
    OtherFile{{"Request Count", "Median Response Time"},
              "is Locust's summary, which has no times; give the file ending in _stats_history.csv"},
    OtherFile{{"# TYPE ", "# HELP "},
              "is one scrape of Prometheus metrics, which has no history; give the answer to a range query"},
    OtherFile{{"http_req_duration..", "http_reqs.."},
              "is k6's summary, which has no times; run k6 with --out csv=FILE or --out json=FILE"},
    OtherFile{{"<testResults", ""}, "is JMeter's XML; have JMeter save its results as CSV"},
    OtherFile{{"<html", ""}, "is a web page, not the file that it shows; download the raw file"},
    OtherFile{{"#Fields:", ""}, "is a W3C extended log; convert it to CSV with a `timestamp` column"},
    OtherFile{{" app/", "arn:aws:elasticloadbalancing"},
              "is the log of an AWS load balancer; convert it to CSV with a `timestamp` column"},
    OtherFile{{" stdout F ", ""},
              "is a container runtime's log; give the lines themselves, as `kubectl logs` prints them"},
    OtherFile{{"] ", ", client: "}, "is nginx's error log; give its access log"},
    OtherFile{{"][info][", "source/"},
              "is Envoy's own log, with no request in its first lines; give its access log"},
    OtherFile{{"INFO:  ", " HTTP/1."},
              "is Uvicorn's log, whose requests have no times; give the log of the proxy in front of it, or "
              "a request rate from Prometheus"},
};

constexpr std::array other_documents{
    OtherFile{{R"("root_group")", ""},
              "is k6's summary, which has no times; run k6 with --out csv=FILE or --out json=FILE"},
    OtherFile{{R"("panels")", R"("gridPos")"},
              "is a Grafana dashboard, which holds no data; in the panel choose Inspect, Data, Download CSV"},
    OtherFile{{R"("creator")", R"("startedDateTime")"},
              "is a browser's HAR file; convert its entries to CSV with a `timestamp` column"},
    OtherFile{{R"("errorType")", R"("status":"error")"},
              "is an error message of Prometheus; mend the query and save its answer"},
};

void refuse_any_of(std::span<const OtherFile> kinds, const InputFile& file) {
  const auto is_in_head = [&](std::string_view mark) { return boost::contains(file.head(), mark); };
  for (const OtherFile& kind : kinds) {
    if (std::ranges::all_of(kind.marks, is_in_head)) file.refuse(std::string(kind.advice));
  }
}

}  // namespace

void refuse_foreign_file(const InputFile& file) {
  const std::string_view head = file.head();
  // An export is known by its content, whatever it was called.
  if (!head.starts_with(sqlite_magic)) refuse_nsys_report(file);
  refuse_protobuf(file);
  // Further down in a text, a mark may be anybody's words.
  const std::string_view searched = head.starts_with(sqlite_magic) ? head : head.substr(0, 2048);
  const auto is_marked = [&](std::string_view mark) { return searched.find(mark) != std::string_view::npos; };
  for (const ForeignProfile& profile : foreign_profiles) {
    if (head.starts_with(profile.start) && std::ranges::all_of(profile.marks, is_marked)) {
      file.refuse(fmt::format("is {}. {}", profile.kind, profile.advice));
    }
  }
  for (const Foreign& foreign : foreign_formats) {
    if (head.starts_with(foreign.signature)) file.refuse(std::string(foreign.advice));
  }
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
    file.refuse("is UTF-16 text; save it as UTF-8");
}

void refuse_other_text(const InputFile& file) {
  refuse_any_of(other_texts, file);
}

void refuse_text_above_json(const InputFile& file) {
  const std::string_view head = file.head();
  const std::size_t start = std::min(head.find("\n{"), head.find("\n[{"));
  if (start == std::string_view::npos) return;
  file.refuse(fmt::format("has other text above the JSON that starts on line {}; remove it",
                          std::ranges::count(head.substr(0, start), '\n') + 2),
              1);
}

void refuse_other_json(const InputFile& file) {
  refuse_any_of(other_documents, file);
}

}  // namespace cotenant::importers

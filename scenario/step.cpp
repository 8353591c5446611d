#include "scenario/step.hpp"

namespace cotenant {

void append_kernel(StepList& request, StreamIndex stream, Kernel kernel) {
  auto* last = request.empty() ? nullptr : std::get_if<Launches>(&request.back());
  if (last == nullptr || last->stream != stream) {
    last = &std::get<Launches>(request.emplace_back(Launches{.stream = stream}));
  }
  last->kernels.push_back(std::move(kernel));
}

}  // namespace cotenant

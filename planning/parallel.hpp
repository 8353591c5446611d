#pragma once

#include <cstddef>
#include <functional>

namespace cotenant::planning {

int available_cores();

// Calls `work` with each index below `count`. Of several failures, that of the lowest index is thrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace cotenant::planning

#pragma once

// The run's clock goes on while the job is suspended, as by Ctrl-Z, so its latencies would include that time.
namespace cotenant {

void watch_for_suspension();
// Since the last watch_for_suspension().
bool was_suspended();

}  // namespace cotenant

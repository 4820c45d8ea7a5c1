// The CPUs that a thread's helpers may run on.
#pragma once

#include <sched.h>

namespace tilefft {

/// This thread's own. But OpenMP binds a program's first thread to the first of its places, to
/// leave the rest for that thread's helpers: so a thread that is bound just there gets them all.
/// Empty if the system does not say.
cpu_set_t usable_cpus();

}  // namespace tilefft

// The kernels' source, which the build embeds so that users need no toolkit.
#pragma once

#include <span>

namespace tilefft::cuda_backend {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

std::span<const EmbeddedHeader> embedded_headers();

/// Changes whenever one of them does.
const char* embedded_headers_hash();

}  // namespace tilefft::cuda_backend

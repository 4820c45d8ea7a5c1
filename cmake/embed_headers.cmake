# Writes OUTPUT, a C++ file that holds the text of HEADERS. Each is named as it is included: by
# its path below include/ or src/ of ROOT.
set(entries "")
foreach(header IN LISTS HEADERS)
  file(READ "${ROOT}/${header}" text)
  string(REGEX REPLACE "^(include|src)/" "" name "${header}")
  string(APPEND entries "    {\"${name}\", R\"tilefft(${text})tilefft\"},\n")
endforeach()
string(SHA256 hash "${entries}")
file(WRITE "${OUTPUT}" "#include \"gpu/cuda/embedded_headers.hpp\"

namespace tilefft::cuda_backend {

static constexpr EmbeddedHeader headers[] = {
${entries}};

std::span<const EmbeddedHeader> embedded_headers() { return headers; }
const char* embedded_headers_hash() { return \"${hash}\"; }

}  // namespace tilefft::cuda_backend
")

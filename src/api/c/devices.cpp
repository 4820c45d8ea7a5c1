// The C API's memory, streams and kernel cache.
#include "api/c/convert.hpp"

namespace c_api = tilefft::c_api;

struct tilefft_memory {
  tilefft::Memory memory;
};

const char* tilefft_version() { return TILEFFT_VERSION; }

tilefft_status tilefft_clear_plan_cache() { return c_api::guarded(tilefft::clear_plan_cache); }

tilefft_status tilefft_gpu_count(int32_t* count) {
  return c_api::guarded([&] { *c_api::non_null(count, "count") = tilefft::gpu_count(); });
}

tilefft_status tilefft_synchronize(int32_t device, void* stream) {
  return c_api::guarded(
      [&] { tilefft::synchronize(c_api::to_device(device, "device"), c_api::to_stream(stream)); });
}

tilefft_status tilefft_precompile(const tilefft_view* input, const tilefft_view* output,
                                  const tilefft_options* options, int32_t architecture) {
  return c_api::guarded([&] {
    tilefft::precompile(c_api::to_view(input, "input"), c_api::to_view(output, "output"),
                        c_api::to_options(options), architecture);
  });
}

tilefft_status tilefft_memory_create(size_t bytes, int32_t device, tilefft_memory** memory) {
  return c_api::create(memory, "memory",
                       [&] { return tilefft::Memory(bytes, c_api::to_device(device, "device")); });
}

void* tilefft_memory_data(const tilefft_memory* memory) {
  return memory != nullptr ? memory->memory.data() : nullptr;
}

tilefft_status tilefft_memory_copy_from_host(tilefft_memory* memory, const void* source) {
  return c_api::guarded([&] {
    c_api::non_null(memory, "memory")->memory.copy_from_host(c_api::non_null(source, "source"));
  });
}

tilefft_status tilefft_memory_copy_to_host(const tilefft_memory* memory, void* destination) {
  return c_api::guarded([&] {
    c_api::non_null(memory, "memory")
        ->memory.copy_to_host(c_api::non_null(destination, "destination"));
  });
}

void tilefft_memory_destroy(tilefft_memory* memory) { delete memory; }

// Binds the functions of a library that is loaded at run time.
#pragma once

#include <dlfcn.h>

#include <string>

#include "tilefft/error.hpp"

// Two steps, so that a name is quoted after cuda.h has turned it into its versioned form.
#define TILEFFT_QUOTE(name) #name
#define TILEFFT_DECLARE_SYMBOL(name) decltype(&::name) name = nullptr;  // NOLINT
#define TILEFFT_BIND_SYMBOL(name) bind_symbol(library, TILEFFT_QUOTE(name), functions.name);

namespace tilefft::cuda_backend {

template <class Function>
void bind_symbol(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) {
    throw DeviceError(std::string("the installed CUDA lacks ") + name +
                      ". Update the driver or the toolkit to CUDA 12.4 or later.");
  }
}

}  // namespace tilefft::cuda_backend

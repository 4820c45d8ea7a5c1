// The part of XLA's foreign function interface that a handler needs. It is declared here so that
// the module builds without JAX. A test compares it with the installed JAX's own header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilefft::xla {

/// These structures are the same from version 0.1 up to this one.
inline constexpr int newest_minor_version = 4;

inline constexpr int metadata_extension = 1;
inline constexpr int internal_error = 13;
inline constexpr std::uint32_t fit_for_command_buffers = 1;

/// What most structures start with.
struct Head {
  std::size_t size;
  const void* extension;
};

struct Version {
  Head head;
  int major;
  int minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct Extension {
  std::size_t size;
  int type;
  const Extension* next;
  /// If it is of that type.
  Metadata* metadata;
};

struct NewError {
  Head head;
  const char* message;
  int code;
};

/// Asks the context of a call for an `answer`.
template <class Answer>
struct Question {
  Head head;
  void* context;
  Answer answer;
};

/// Each function returns an error, or null.
struct Api {
  Head head;
  Version version;
  const void* internal;
  void* (*make_error)(NewError*);
  const void* unused[3];
  void* (*get_stream)(Question<void*>*);
  const void* also_unused[12];
  void* (*get_device)(Question<std::int32_t>*);
};

struct Buffer {
  Head head;
  int dtype;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Head head;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  std::size_t length;
};

/// All of ours are strings.
struct Attributes {
  Head head;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const Text* const* items;
};

struct CallFrame {
  std::size_t size;
  const Extension* extension;
  const Api* api;
  void* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

}  // namespace tilefft::xla

#include "cli/npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/output_file.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 65535;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Header {
  std::string descr;
  bool fortran_order = false;
  Dims shape;
};

std::string_view skip_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\n"), text.size()));
}

/// What follows `'key':` in the header's Python dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) {
    throw Error(fmt::format("its header has no '{}'. Save it again with numpy.save.", key));
  }
  return skip_spaces(dictionary.substr(colon + 1));
}

Dims parse_shape(std::string_view text) {
  const auto damaged = [] { return Error("its shape is damaged. Save it again with numpy.save."); };
  if (!text.starts_with('(')) throw damaged();
  Dims shape;
  for (text = skip_spaces(text.substr(1)); !text.starts_with(')'); text = skip_spaces(text)) {
    std::int64_t length = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), length);
    if (error != std::errc{} || length < 0) throw damaged();
    shape.push_back(length);
    text.remove_prefix(rest - text.data());
    if (text.starts_with('L')) text.remove_prefix(1);  // Python 2's long
    if (text.starts_with(',')) text.remove_prefix(1);
  }
  return shape;
}

std::string read_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(count))) {
    throw Error("it is truncated inside its header. Save or copy it again.");
  }
  return bytes;
}

Header read_header(std::istream& file) {
  std::string start(magic.size(), '\0');
  file.read(start.data(), magic.size());
  start.resize(file.gcount());
  if (start.starts_with("PK")) {
    throw Error("it is a .npz archive. Unzip it and give one of the .npy files inside.");
  }
  if (start.empty() || !magic.starts_with(start)) {
    throw Error(fmt::format("it is {} a .npy file. Save the array with numpy.save.",
                            start.empty() ? "empty, not" : "not"));
  }
  const int version = static_cast<unsigned char>(read_bytes(file, 2)[0]);
  if (version < 1 || version > 3) {
    throw Error(fmt::format("it is .npy version {}. Save it as version 1, 2 or 3.", version));
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : read_bytes(file, version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
  }
  if (length > longest_header) {
    throw Error(fmt::format("its header claims {} bytes. Save it again with numpy.save.", length));
  }

  std::string dictionary = read_bytes(file, length);
  std::replace(dictionary.begin(), dictionary.end(), '"', '\'');
  const std::string_view descr = value_of(dictionary, "descr");
  if (!descr.starts_with('\'')) {
    throw Error("it holds a structured array. Save the one field that you want transformed.");
  }
  return {std::string(descr.substr(1, descr.find('\'', 1) - 1)),
          value_of(dictionary, "fortran_order").starts_with("True"),
          parse_shape(value_of(dictionary, "shape"))};
}

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return static_cast<double>(value);
}

double decode_half(const char* bytes) {
  const auto bits = static_cast<int>(decode<std::uint16_t>(bytes));
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double value = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) value = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 != 0 ? -value : value;
}

struct StoredType {
  std::string_view code;
  /// Of one real number.
  std::size_t bytes;
  DType becomes;
  double (*decode)(const char*);
};

const StoredType& stored_type(std::string_view descr) {
  static constexpr StoredType types[] = {
      {"b1", 1, DType::float64, decode<std::uint8_t>},
      {"i1", 1, DType::float64, decode<std::int8_t>},
      {"i2", 2, DType::float64, decode<std::int16_t>},
      {"i4", 4, DType::float64, decode<std::int32_t>},
      {"i8", 8, DType::float64, decode<std::int64_t>},
      {"u1", 1, DType::float64, decode<std::uint8_t>},
      {"u2", 2, DType::float64, decode<std::uint16_t>},
      {"u4", 4, DType::float64, decode<std::uint32_t>},
      {"u8", 8, DType::float64, decode<std::uint64_t>},
      {"f2", 2, DType::float32, decode_half},
      {"f4", 4, DType::float32, decode<float>},
      {"f8", 8, DType::float64, decode<double>},
      {"c8", 4, DType::complex64, decode<float>},
      {"c16", 8, DType::complex128, decode<double>},
  };
  const std::string_view code =
      descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  for (const StoredType& type : types) {
    if (type.code == code) return type;
  }
  throw Error(fmt::format(
      "its type {:?} is not a boolean, an integer, or a real or complex number of at most double "
      "precision. Convert it with astype.",
      descr));
}

std::size_t packed_bytes(const Dims& shape, std::size_t element_bytes) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::size_t bytes = element_bytes;
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(bytes, length, &bytes)) {
      throw Error(fmt::format("the size of shape ({}) overflows. Check the lengths.",
                              fmt::join(shape, ", ")));
    }
  }
  return bytes;
}

Error truncated(std::size_t present, std::size_t needed) {
  return Error{
      fmt::format("it is truncated: its header promises {} bytes of data, and {} follow. Save or "
                  "copy it again.",
                  needed, present)};
}

/// Reads `count` stored reals into every `step`th element of `values`.
template <class Real>
void read_values(std::istream& file, const StoredType& type, bool swapped, std::size_t count,
                 Real* values, std::size_t step) {
  constexpr std::size_t piece = 1 << 16;
  std::vector<char> bytes(piece * type.bytes);
  for (std::size_t first = 0; first < count; first += piece) {
    const std::size_t here = std::min(piece, count - first);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(here * type.bytes))) {
      throw truncated(first * type.bytes + file.gcount(), count * type.bytes);
    }
    for (std::size_t i = 0; i < here; ++i) {
      char* stored = &bytes[i * type.bytes];
      if (swapped) std::reverse(stored, stored + type.bytes);
      std::fill_n(values + (first + i) * step, step, Real{0});
      values[(first + i) * step] = static_cast<Real>(type.decode(stored));
    }
  }
}

Array read_array(const fs::path& path, bool as_complex) {
  if (fs::is_directory(path)) throw Error("it is a folder. Give a .npy file.");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot open it: {}. Check the path.", std::strerror(errno)));
  Header header = read_header(file);
  const StoredType& type = stored_type(header.descr);
  const std::size_t bytes =
      packed_bytes(header.shape, type.bytes * (is_complex(type.becomes) ? 2 : 1));
  if (fs::is_regular_file(path)) {
    const std::size_t present = fs::file_size(path) - file.tellg();
    if (present < bytes) throw truncated(present, bytes);
  }

  const std::size_t step = as_complex && !is_complex(type.becomes) ? 2 : 1;
  if (header.fortran_order) std::reverse(header.shape.begin(), header.shape.end());
  Array array =
      make_array(as_complex ? with_precision_of(type.becomes, true) : type.becomes, header.shape);
  if (header.fortran_order) {
    std::reverse(array.view.shape.begin(), array.view.shape.end());
    std::reverse(array.view.strides.begin(), array.view.strides.end());
  }

  const bool swapped = header.descr.starts_with(native_order == '<' ? '>' : '<');
  const std::size_t count = bytes / type.bytes;
  if (with_precision_of(type.becomes, false) == DType::float64) {
    read_values(file, type, swapped, count, static_cast<double*>(array.view.data), step);
  } else {
    read_values(file, type, swapped, count, static_cast<float*>(array.view.data), step);
  }
  return array;
}

}  // namespace

DType with_precision_of(DType type, bool complex) {
  const bool is_double = type == DType::float64 || type == DType::complex128;
  if (complex) return is_double ? DType::complex128 : DType::complex64;
  return is_double ? DType::float64 : DType::float32;
}

Array make_array(DType type, const Dims& shape, Device device) {
  Memory memory(packed_bytes(shape, size_of(type)), device);
  const View view(memory.data(), type, shape, {}, device);
  return {std::move(memory), view};
}

Array read_npy(const fs::path& path, bool as_complex) {
  try {
    return read_array(path, as_complex);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

void write_npy(const fs::path& path, const Array& array) {
  const View& view = array.view;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", native_order,
                  is_complex(view.dtype) ? 'c' : 'f', size_of(view.dtype),
                  fmt::join(view.shape, ", "), view.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes, after the magic, the version and the length.
  dictionary.append(63 - (magic.size() + 4 + dictionary.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  write_file(path, {magic, version_and_length, dictionary,
                    std::string_view(static_cast<const char*>(view.data), array.memory.bytes())});
}

}  // namespace tilefft::cli

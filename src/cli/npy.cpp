#include "cli/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/output_file.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_header = 65535;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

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

std::string read_bytes(InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes.data(), count) < count) {
    throw Error("it is truncated inside its header. Save or copy it again.");
  }
  return bytes;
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

/// Reads the stored parts into every `step`th element of `values`.
template <class Real>
void read_values(InputFile& file, const NpyHeader& header, Real* values, std::size_t step) {
  const std::size_t part_bytes = header.type.part_bytes;
  std::vector<double> parts(1 << 16);
  std::vector<char> bytes(parts.size() * part_bytes);
  for (std::size_t done = 0; done < header.data_bytes; done += bytes.size()) {
    const std::size_t wanted = std::min(bytes.size(), header.data_bytes - done);
    const std::size_t got = file.read(bytes.data(), wanted);
    if (got < wanted) throw truncated(done + got, header.data_bytes);
    header.type.decode(bytes.data(), got / part_bytes, parts.data());
    for (std::size_t i = 0; i < got / part_bytes; ++i, values += step) {
      std::fill_n(values, step, Real{0});
      *values = static_cast<Real>(parts[i]);
    }
  }
}

Array read_array(const fs::path& path, bool as_complex) {
  InputFile file(path);
  NpyHeader header = read_npy_header(file);
  if (const auto size = file.size()) {
    const std::size_t present = *size - file.position();
    if (present < header.data_bytes) throw truncated(present, header.data_bytes);
  }

  const DType type = header.type.working_type();
  const std::size_t step = as_complex && !is_complex(type) ? 2 : 1;
  if (header.fortran_order) std::reverse(header.shape.begin(), header.shape.end());
  Array array = make_array(as_complex ? with_precision_of(type, true) : type, header.shape);
  if (header.fortran_order) {
    std::reverse(array.view.shape.begin(), array.view.shape.end());
    std::reverse(array.view.strides.begin(), array.view.strides.end());
  }

  if (with_precision_of(type, false) == DType::float64) {
    read_values(file, header, static_cast<double*>(array.view.data), step);
  } else {
    read_values(file, header, static_cast<float*>(array.view.data), step);
  }
  return array;
}

}  // namespace

DType with_precision_of(DType type, bool complex) {
  const bool is_double = type == DType::float64 || type == DType::complex128;
  if (complex) return is_double ? DType::complex128 : DType::complex64;
  return is_double ? DType::float64 : DType::float32;
}

Array make_array(DType type, const Dims& shape) {
  Memory memory(packed_bytes(shape, size_of(type)), cpu());
  const View view(memory.data(), type, shape);
  return {std::move(memory), view};
}

NpyHeader read_npy_header(InputFile& file) {
  std::string start(npy_magic.size(), '\0');
  start.resize(file.read(start.data(), start.size()));
  if (start.starts_with("PK")) {
    throw Error("it is a .npz archive. Unzip it and give one of the .npy files inside.");
  }
  if (start.empty() || !npy_magic.starts_with(start)) {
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
  const std::string_view code = descr.substr(1, descr.find('\'', 1) - 1);
  const std::optional<SampleType> type = sample_type(code);
  if (!type) {
    throw Error(fmt::format(
        "its type {:?} is not a boolean, an integer, or a real or complex number of at most double "
        "precision. Convert it with astype.",
        code));
  }
  const Dims shape = parse_shape(value_of(dictionary, "shape"));
  return {*type, value_of(dictionary, "fortran_order").starts_with("True"), shape,
          packed_bytes(shape, type->bytes())};
}

Array read_npy(const fs::path& path, bool as_complex) {
  return naming_errors(path, [&] { return read_array(path, as_complex); });
}

std::string npy_preamble(const View& view) {
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", native_order,
                  is_complex(view.dtype) ? 'c' : 'f', size_of(view.dtype),
                  fmt::join(view.shape, ", "), view.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes, after the magic, the version and the length.
  dictionary.append(63 - (npy_magic.size() + 4 + dictionary.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  return std::string(npy_magic) + version_and_length + dictionary;
}

void write_npy(const fs::path& path, const Array& array) {
  write_file(path, {npy_preamble(array.view),
                    {static_cast<const char*>(array.view.data), array.memory.bytes()}});
}

}  // namespace tilefft::cli

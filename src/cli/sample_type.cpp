#include "cli/sample_type.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "cli/words.hpp"

namespace tilefft::cli {
namespace {

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double value =
        std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
    if (exponent == 31) value = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15 != 0 ? -value : value;
  }
};

template <class T, std::endian Order>
void decode(const char* bytes, std::size_t count, double* values) {
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, sizeof(T)> stored;
    std::memcpy(stored.data(), bytes + i * sizeof(T), sizeof(T));
    if constexpr (Order != std::endian::native) std::reverse(stored.begin(), stored.end());
    values[i] = static_cast<double>(std::bit_cast<T>(stored));
  }
}

struct Part {
  std::string_view name;
  char kind;
  std::size_t bytes;
  decltype(SampleType::decode) little;
  decltype(SampleType::decode) big;
};

template <class T>
constexpr Part part(std::string_view name) {
  return {name, name[0], sizeof(T), decode<T, std::endian::little>, decode<T, std::endian::big>};
}

constexpr Part all_parts[] = {
    part<std::int8_t>("int8"),     part<std::int16_t>("int16"),   part<std::int32_t>("int32"),
    part<std::int64_t>("int64"),   part<std::uint8_t>("uint8"),   part<std::uint16_t>("uint16"),
    part<std::uint32_t>("uint32"), part<std::uint64_t>("uint64"), part<std::uint8_t>("bool"),
    part<Half>("float16"),         part<float>("float32"),        part<double>("float64"),
};

/// 1 if `name` spells the part, 2 if it spells a complex pair of them, and otherwise 0. NumPy's
/// short codes count bytes and the others count bits, so a bare "u8" is NumPy's.
std::size_t parts_in(std::string_view name, const Part& part) {
  const std::size_t bits = 8 * part.bytes;
  if (name == part.name || name == fmt::format("{}{}", part.kind, part.bytes)) return 1;
  if (part.kind == 'f' && bits >= 32 &&
      is_one_of(name, {fmt::format("complex{}", 2 * bits), fmt::format("c{}", 2 * part.bytes)})) {
    return 2;
  }
  for (const char kind : {part.kind, part.kind == 'i' ? 's' : part.kind}) {
    const std::string code = fmt::format("{}{}", kind, bits);
    const bool is_numpy_code = is_one_of(code, {"i8", "u8", "f16"});
    if (name == 'r' + code || (name == code && !is_numpy_code)) return 1;
    if (name == 'c' + code || name == fmt::format("{}c{}", kind, bits)) return 2;
  }
  return 0;
}

}  // namespace

DType SampleType::working_type() const {
  const bool single = part_name == "float16" || part_name == "float32";
  if (parts == 2) return single ? DType::complex64 : DType::complex128;
  return single ? DType::float32 : DType::float64;
}

std::optional<SampleType> sample_type(std::string_view spelling) {
  const bool big = spelling.starts_with('>') || spelling.ends_with("be");
  spelling.remove_prefix(std::min(spelling.find_first_not_of("<>|="), spelling.size()));
  if (spelling.ends_with("le") || spelling.ends_with("be")) spelling.remove_suffix(2);
  if (spelling.ends_with('_')) spelling.remove_suffix(1);
  for (const Part& part : all_parts) {
    if (const std::size_t parts = parts_in(spelling, part)) {
      return SampleType{part.name, parts, part.bytes, big ? part.big : part.little};
    }
  }
  return std::nullopt;
}

}  // namespace tilefft::cli

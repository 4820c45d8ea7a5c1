// SigMF: a JSON file that says how to read the raw samples beside it.
#include <nlohmann/json.hpp>

#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {
namespace {

using nlohmann::json;

constexpr std::size_t most_bytes = 16 << 20;
constexpr int most_items = 100000;

json parse(InputFile& file) {
  const std::string_view text = file.head(most_bytes);
  const auto too_large = [] {
    return Error(fmt::format("its metadata is past {} MiB or {} items. Give the data with --dtype.",
                             most_bytes >> 20, most_items));
  };
  if (text.size() == most_bytes) throw too_large();
  // Annotations may be most of the file, and none is needed.
  bool in_annotations = false;
  int items = 0;
  const auto keep = [&](int depth, json::parse_event_t event, const json& value) {
    if (depth == 1 && event == json::parse_event_t::key) in_annotations = value == "annotations";
    const bool kept = depth == 0 || !in_annotations;
    if (depth > most_items || (kept && ++items > most_items)) throw too_large();
    return kept;
  };
  try {
    return json::parse(text, keep, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("its metadata is not valid JSON: {}. Correct it there.",
                            shortened(printable(cause.substr(cause.find(']') + 2, 400)), 200)));
  }
}

/// Null if there is none.
const json& member(const json& object, const char* key) {
  static const json absent;
  return object.contains(key) ? object[key] : absent;
}

Error wrong(const char* key, const json& value, std::string_view expected) {
  const std::string shown = value.is_string()       ? in_quotes(value.get<std::string>())
                            : value.is_null()       ? "missing"
                            : value.is_structured() ? std::string("an ") + value.type_name()
                                                    : value.dump();
  return Error{fmt::format("{} in its metadata is {}. Give {}.", key, shown, expected)};
}

std::optional<double> number(const json& object, const char* key, double least, double most,
                             bool whole = false) {
  const json& value = member(object, key);
  if (value.is_null()) return std::nullopt;
  const double found = value.is_number() ? value.get<double>() : NAN;
  if (found >= least && found <= most && (!whole || found == std::floor(found))) return found;
  throw wrong(key, value,
              fmt::format("a {}number from {:g} to {:g}, without quotes", whole ? "whole " : "",
                          least, most));
}

std::int64_t byte_count(const json& object, const char* key) {
  return static_cast<std::int64_t>(number(object, key, 0, 1e15, true).value_or(0));
}

SampleType datatype(const json& global) {
  const json& value = member(global, "core:datatype");
  const std::string name = value.is_string() ? lower_case(trimmed(value.get<std::string>())) : "";
  const auto type = sample_type(name);
  if (type && (name[0] == 'r' || name[0] == 'c')) return *type;
  throw wrong("core:datatype", value, "a SigMF type such as cf32_le, ci16_le or cu8 in \"global\"");
}

std::filesystem::path data_path(const json& global, const std::filesystem::path& metadata_path) {
  const json& value = member(global, "core:dataset");
  if (value.is_null()) return sibling(metadata_path, ".sigmf-data");
  if (!value.is_string() || value.get<std::string>().find('/') != std::string::npos) {
    throw wrong("core:dataset", value, "the name of a file in the same folder");
  }
  return std::filesystem::absolute(metadata_path).parent_path() / value.get<std::string>();
}

}  // namespace

std::unique_ptr<Source> open_sigmf(InputFile& metadata,
                                   const std::filesystem::path& metadata_path) {
  if (metadata_path == "-") {
    throw Error("it is SigMF metadata, and holds no samples. Give the recording by its name.");
  }
  const json root = parse(metadata);
  const json& global = member(root, "global");
  const SampleType type = datatype(global);
  const double channels = number(global, "core:num_channels", 1, most_channels, true).value_or(1);

  const json& captures = member(root, "captures");
  if (!captures.is_null() && !captures.is_array()) throw wrong("captures", captures, "an array");
  std::int64_t header_bytes = 0;
  std::optional<double> centre;
  bool retuned = false;
  for (const json& capture : captures) {
    const auto frequency = number(capture, "core:frequency", -1e15, 1e15);
    retuned |= centre && frequency && frequency != centre;
    if (!centre) centre = frequency;
    const std::int64_t bytes = byte_count(capture, "core:header_bytes");
    if (&capture == &captures.front()) {
      header_bytes = bytes;
    } else if (bytes > 0) {
      throw Error("it has core:header_bytes between its captures. Save the samples without them.");
    }
  }

  const std::filesystem::path path = data_path(global, metadata_path);
  auto source = open_raw(naming_errors(path, [&] { return std::make_unique<InputFile>(path); }),
                         type, static_cast<std::int64_t>(channels), header_bytes,
                         byte_count(global, "core:trailing_bytes"));
  source->description = metadata_path;
  Signal& signal = source->signal;
  signal.format = "SigMF, " + type.name();
  signal.rate = number(global, "core:sample_rate", 1e-15, 1e15);
  if (retuned) {
    signal.warnings.emplace_back(
        "its captures have different centre frequencies, and all are averaged together.");
  } else {
    signal.centre = centre;
  }
  return source;
}

}  // namespace tilefft::cli

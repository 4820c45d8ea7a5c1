// Chooses a reader by the file's first bytes. Only SigMF's data, which is raw, is known by its
// name.
#include "cli/spectrum/read/source.hpp"

#include "cli/npy.hpp"

namespace tilefft::cli {
namespace {

namespace fs = std::filesystem;

enum class Format { audio, npy, raw, sigmf, text };

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// The file to open first: a SigMF recording may be named by its data, or without an extension.
fs::path described_by(const fs::path& path, const ReadOptions& options) {
  if (options.dtype || path == "-") return path;
  const std::string extension = lower_case(path.extension().string());
  if (is_present(path) && extension != ".sigmf-data") return path;
  const bool has_extension = is_one_of(extension, {".sigmf-data", ".sigmf", "."});
  fs::path metadata = sibling(has_extension ? path : fs::path(path) += ".sigmf", ".sigmf-meta");
  if (is_present(metadata)) return metadata;
  if (!is_present(path)) return path;
  throw Error(fmt::format("its metadata, {}, is missing. Put it there, or give --dtype and --rate.",
                          display_name(metadata)));
}

void refuse_archives(std::string_view head) {
  if (head.starts_with("PK\3\4")) {
    throw Error("it is a zip archive, such as .npz or .xlsx. Unzip it, or save the sheet as CSV.");
  }
  if (head.starts_with("\x1f\x8b\x08")) {
    throw Error("it is compressed. Unpack it, or run: zcat FILE | tilefft spectrum -");
  }
  if (head.size() > 257 && head.substr(257).starts_with("ustar")) {
    throw Error(
        "it is a tar archive, such as .sigmf. Unpack it with tar -xf, and give a file inside.");
  }
}

Format recognise(InputFile& file, const ReadOptions& options) {
  const std::string_view head = file.head(1 << 16);
  if (head.empty()) throw Error("it is empty. Give a file that holds samples.");
  if (options.dtype && options.skip_bytes) return Format::raw;
  if (head.starts_with(npy_magic)) return Format::npy;
  if (is_one_of(head.substr(0, 4), {"RIFF", "RIFX", "RF64", "fLaC", "OggS"})) return Format::audio;
  if (head.find("\"core:") != head.npos && head.find('{') < 64) return Format::sigmf;
  if (options.dtype) return Format::raw;
  refuse_archives(head);
  if (!looks_like_text(head)) return Format::audio;
  return head.starts_with('{') ? Format::sigmf : Format::text;
}

/// A flag that would have no effect means that the file is not what its user takes it for.
void refuse_other_flags(Format format, const ReadOptions& options) {
  static constexpr const char* names[] = {"audio", ".npy", "raw samples", "SigMF", "text"};
  const auto only = [&](Format wanted, const char* flag, bool given) {
    if (!given || format == wanted) return;
    throw Error(fmt::format("it is read as {}, but {} is for {}. Drop {}{}.",
                            names[static_cast<int>(format)], flag, names[static_cast<int>(wanted)],
                            flag,
                            wanted == Format::raw && !options.dtype ? ", or give --dtype" : ""));
  };
  only(Format::raw, "--dtype", options.dtype.has_value());
  only(Format::raw, "--channels", options.channels.has_value());
  only(Format::raw, "--skip-bytes", options.skip_bytes.has_value());
  only(Format::npy, "--axis", options.axis.has_value());
  only(Format::text, "--columns", !options.columns.empty());
  only(Format::text, "--time", options.time.has_value());
  only(Format::text, "--separator", options.separator.has_value());
  only(Format::text, "--decimal", options.decimal.has_value());
  only(Format::text, "--skip-lines", options.skip_lines.has_value());
}

SampleType raw_type(const std::string& dtype) {
  const std::string spelling = lower_case(dtype);
  if (spelling == "i8" || spelling == "u8") {
    throw Error(
        fmt::format("--dtype {0} is 8 bytes to NumPy and 8 bits to others. Give {1}int64 or "
                    "{1}int8.",
                    spelling, spelling == "u8" ? "u" : ""));
  }
  if (const auto type = sample_type(spelling)) return *type;
  throw Error(
      fmt::format("--dtype {} is unknown. Give a NumPy type (int16, float32, complex64, >i4) "
                  "or a SigMF one (cu8, ci16_le, cf32_le).",
                  in_quotes(dtype)));
}

}  // namespace

void Signal::set_channels(std::int64_t count) {
  if (count < 1 || count > most_channels) {
    throw Error(fmt::format("it has {} channels. Give 1 to {}.", count, most_channels));
  }
  channels.clear();
  for (int channel = 1; channel <= count; ++channel) {
    channels.push_back(fmt::format("channel {}", channel));
  }
}

void Source::warn_of_truncation(std::int64_t promised, std::int64_t present) {
  signal.warnings.push_back(
      fmt::format("it is truncated: its header promises {}, and the {} present are used.",
                  counted(promised, "sample"), present));
}

fs::path sibling(fs::path path, std::string_view extension) {
  if (is_present(path.replace_extension(extension))) return path;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    const fs::path& other = entry.path();
    if (other.stem() == path.stem() && lower_case(other.extension().string()) == extension) {
      return path.replace_extension(other.extension());
    }
  }
  return path;
}

std::unique_ptr<Source> open_source(const fs::path& path, const ReadOptions& options) {
  const auto type = options.dtype ? raw_type(*options.dtype) : SampleType{};
  const fs::path first = described_by(path, options);
  auto file = std::make_unique<InputFile>(first);
  const bool is_metadata = lower_case(first.extension().string()) == ".sigmf-meta";
  const Format format = is_metadata ? Format::sigmf : recognise(*file, options);
  refuse_other_flags(format, options);
  if (format == Format::audio) return open_audio(std::move(file));
  if (format == Format::npy) return open_npy(std::move(file), options.axis);
  if (format == Format::sigmf) return open_sigmf(*file, first);
  if (format == Format::text) return open_text(std::move(file), options);
  return open_raw(std::move(file), type, options.channels.value_or(1),
                  options.skip_bytes.value_or(0));
}

}  // namespace tilefft::cli

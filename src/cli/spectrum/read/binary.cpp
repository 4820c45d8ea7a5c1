// Samples stored as plain numbers: raw files, SigMF's data and .npy.
#include <cmath>

#include "cli/npy.hpp"
#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {
namespace {

/// NumPy reads one array and stops, although several may have been saved to one file.
void refuse_more_than_the_array(InputFile& file, std::size_t sample_bytes) {
  const std::int64_t end = file.position();
  if (std::string more(sample_bytes, '\0'); file.read(more.data(), more.size()) < more.size())
    return;
  refuse(
      "it goes on past its array, which ends at byte {}. It holds several arrays, or its shape is "
      "out of date. Save it again as one array.",
      end);
}

class Interleaved : public Source {
 public:
  Interleaved(const SampleType& type, std::int64_t channels, std::optional<std::int64_t> promised,
              bool is_array)
      : type_(type),
        frame_bytes_(channels * type.bytes()),
        promised_(promised),
        is_array_(is_array) {}

  std::int64_t read(double* values, std::int64_t frames) override {
    if (promised_) frames = std::min(frames, *promised_ - done_);
    bytes_.resize(frames * frame_bytes_);
    const std::size_t got = file->read(bytes_.data(), bytes_.size());
    const std::int64_t whole = got / frame_bytes_;
    type_.decode(bytes_.data(), whole * frame_bytes_ / type_.part_bytes, values);
    done_ += whole;
    if (whole < frames && promised_) {
      warn_of_truncation(*promised_, done_);
    } else if (got % frame_bytes_ != 0) {
      signal.warnings.push_back(fmt::format(
          "it ends with {} of a {}-byte sample. It is truncated, or its type or number of channels "
          "is another.",
          counted(got % frame_bytes_, "byte"), frame_bytes_));
    }
    return whole;
  }

  void finish() override {
    if (is_array_ && done_ == promised_) refuse_more_than_the_array(*file, type_.bytes());
  }

 private:
  SampleType type_;
  std::size_t frame_bytes_;
  std::optional<std::int64_t> promised_;
  bool is_array_;
  std::int64_t done_ = 0;
  std::vector<char> bytes_;
};

/// Each channel whole, one after another, so a piece is gathered from as many places.
class ChannelAfterChannel : public Source {
 public:
  ChannelAfterChannel(const SampleType& type, std::int64_t channels, std::int64_t length,
                      std::int64_t start)
      : type_(type), channels_(channels), length_(length), start_(start) {}

  std::int64_t read(double* values, std::int64_t frames) override {
    const std::int64_t wanted = std::min(frames, length_ - done_);
    frames = wanted;
    bytes_.resize(frames * type_.bytes());
    parts_.resize(frames * type_.parts);
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      file->seek(start_ + (channel * length_ + done_) * type_.bytes());
      frames = file->read(bytes_.data(), frames * type_.bytes()) / type_.bytes();
      type_.decode(bytes_.data(), frames * type_.parts, parts_.data());
      for (std::int64_t frame = 0; frame < frames; ++frame) {
        std::copy_n(&parts_[frame * type_.parts], type_.parts,
                    values + (frame * channels_ + channel) * type_.parts);
      }
    }
    done_ += frames;
    if (frames < wanted) warn_of_truncation(length_, done_);
    return frames;
  }

  void finish() override {
    if (done_ == length_) refuse_more_than_the_array(*file, type_.bytes());
  }

 private:
  SampleType type_;
  std::int64_t channels_;
  std::int64_t length_;
  std::int64_t start_;
  std::int64_t done_ = 0;
  std::vector<char> bytes_;
  std::vector<double> parts_;
};

/// The most of a pipe that is held in order to go back and forth in it.
constexpr std::int64_t most_held_bytes = 32 << 20;

std::unique_ptr<Source> described(std::unique_ptr<Source> source, std::unique_ptr<InputFile> file,
                                  std::string_view container, const SampleType& type,
                                  std::int64_t channels) {
  source->file = std::move(file);
  source->signal.format = fmt::format("{}, {}", container, type.name());
  source->signal.complex = type.parts == 2;
  if (type.part_name.starts_with("uint")) {
    source->signal.middle = (std::ldexp(1.0, 8 * static_cast<int>(type.part_bytes)) - 1) / 2;
  }
  source->signal.set_channels(channels);
  return source;
}

}  // namespace

std::unique_ptr<Source> open_raw(std::unique_ptr<InputFile> file, const SampleType& type,
                                 std::int64_t channels, std::int64_t leading_bytes,
                                 std::int64_t trailing_bytes) {
  if (file->size()) file->seek(leading_bytes);
  for (std::vector<char> passed(1 << 16); file->position() < leading_bytes;) {
    const std::int64_t count = std::min(std::ssize(passed), leading_bytes - file->position());
    if (file->read(passed.data(), count) == 0) break;
  }
  std::optional<std::int64_t> frames;
  if (trailing_bytes > 0) {
    const std::int64_t bytes = file->size().value_or(0) - leading_bytes - trailing_bytes;
    frames = std::max<std::int64_t>(bytes, 0) / (channels * type.bytes());
  }
  return described(std::make_unique<Interleaved>(type, channels, frames, /*is_array=*/false),
                   std::move(file), "raw", type, channels);
}

std::unique_ptr<Source> open_npy(std::unique_ptr<InputFile> file, std::optional<int> axis) {
  const NpyHeader header = read_npy_header(*file);
  const Dims& shape = header.shape;
  const int rank = shape.size();
  if (rank < 1 || rank > 2) {
    throw Error(fmt::format("it has {} axes. Save it with one, or as (samples, channels).", rank));
  }
  if (header.data_bytes == 0) throw Error("its array is empty. Give a file that holds samples.");
  if (header.data_bytes >> 62 != 0) throw Error("its shape is damaged. Save it again.");
  if (axis && (*axis < -rank || *axis >= rank)) {
    throw Error(fmt::format("--axis {} is not one of its axes. Give 0 to {}.", *axis, rank - 1));
  }
  const int time = (axis.value_or(shape.back() > shape[0] ? 1 : 0) + rank) % rank;
  const std::int64_t channels = rank == 2 ? shape[1 - time] : 1;

  std::unique_ptr<Source> source;
  if (channels == 1 || (time == 0) != header.fortran_order) {
    source = std::make_unique<Interleaved>(header.type, channels, shape[time], /*is_array=*/true);
  } else {
    if (!file->size()) file->head(most_held_bytes);
    if (!file->size()) {
      throw Error(fmt::format(
          "its channels lie one after another, and a pipe of those must be under {} MiB. Give it "
          "as a file, or save it as (samples, channels) in C order.",
          most_held_bytes >> 20));
    }
    source =
        std::make_unique<ChannelAfterChannel>(header.type, channels, shape[time], file->position());
  }
  if (!axis && channels > 1 && channels == shape[time]) {
    source->signal.warnings.emplace_back(
        "it is square, and time is taken to be axis 0. For the other, give --axis 1.");
  }
  return described(std::move(source), std::move(file), ".npy", header.type, channels);
}

}  // namespace tilefft::cli

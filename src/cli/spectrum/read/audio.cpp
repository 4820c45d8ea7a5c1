// Whatever libsndfile reads, scaled to ±1. It reads through InputFile, whose head lets it go back
// over a pipe's header. Where it stops before the file does, the rest is read or accounted for.
#include <sndfile.h>

#include <bit>
#include <exception>

#include "cli/spectrum/read/audio_bytes.hpp"
#include "cli/spectrum/read/source.hpp"

namespace tilefft::cli {
namespace {

constexpr std::size_t header_room = 4 << 20;

std::string format_name(int format) {
  SF_FORMAT_INFO info{format, "unknown", nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &info, sizeof info);
  const std::string_view name = info.name;
  return std::string(name.substr(0, name.find(" (")));
}

/// Of one sample, or 0 if they are compressed in blocks.
int bytes_per_sample(int format) {
  switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
      return 1;
    case SF_FORMAT_PCM_16:
      return 2;
    case SF_FORMAT_PCM_24:
      return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
      return 4;
    case SF_FORMAT_DOUBLE:
      return 8;
    default:
      return 0;
  }
}

class Audio : public Source {
 public:
  explicit Audio(std::unique_ptr<InputFile> input) : bytes_(*input) {
    file = std::move(input);
    file->head(header_room);
    open({size, seek, read_bytes, nullptr, tell});
    container_ = info_.format & SF_FORMAT_TYPEMASK;
    signal.format = fmt::format("{}, {}", format_name(container_),
                                lower_case(format_name(info_.format & SF_FORMAT_SUBMASK)));
    signal.set_channels(info_.channels);
    signal.rate = info_.samplerate;
    if (info_.frames < most_believed_frames) {
      promised_ = info_.frames;
    } else if (file->size() && container_ == SF_FORMAT_OGG) {
      cause_ = "Its last page is incomplete.";
    }
    if (is_plain()) doubt_a_placeholder();
  }

  std::int64_t read(double* values, std::int64_t frames) override {
    std::int64_t got = decode(values, frames);
    if (got == frames) return got;
    if (!is_past_header_ && is_plain() && bytes_.samples_follow(std::max(frame_bytes() - 1, 1))) {
      open_the_rest();
      got += decode(values + got * info_.channels, frames - got);
    }
    if (got < frames) explain_the_end();
    return got;
  }

 private:
  /// More than this is what libsndfile makes of a length that it does not know.
  static constexpr std::int64_t most_believed_frames = std::int64_t{1} << 44;
  static constexpr std::int64_t unknown_size = std::int64_t{1} << 60;

  static Audio& self(void* audio) { return *static_cast<Audio*>(audio); }
  static sf_count_t size(void* audio) { return self(audio).file->size().value_or(unknown_size); }
  static sf_count_t tell(void* audio) { return self(audio).file->position(); }
  static sf_count_t seek(sf_count_t offset, int whence, void* audio) {
    const sf_count_t from =
        whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? tell(audio) : size(audio));
    InputFile& file = *self(audio).file;
    file.seek(static_cast<std::uint64_t>(offset) + from);
    return file.reaches(file.position()) ? tell(audio) : -1;
  }
  static sf_count_t read_bytes(void* bytes, sf_count_t count, void* audio) {
    try {
      return self(audio).bytes_.read(static_cast<char*>(bytes), count);
    } catch (...) {  // It must not pass through C.
      self(audio).failure_ = std::current_exception();
      return 0;
    }
  }

  void open(SF_VIRTUAL_IO access) {
    sound_.reset(sf_open_virtual(&access, SFM_READ, &info_, this));
    if (failure_) std::rethrow_exception(failure_);
    if (sound_) return;
    if (sf_error(nullptr) == SF_ERR_UNRECOGNISED_FORMAT) {
      throw Error(
          "it is not audio, .npy, text or SigMF. If it holds raw samples, give their type, "
          "such as --dtype int16 or --dtype cu8.");
    }
    throw Error(fmt::format("libsndfile cannot read it: {} {}", sf_strerror(nullptr),
                            file->size() ? "Copy it again, or convert it to 32-bit WAV."
                                         : "Give it as a file, or pipe it as WAV."));
  }

  std::int64_t decode(double* values, std::int64_t frames) {
    // libsndfile would decode past the promised end and drop the result, which hides that there was
    // more. An MP3's last two frames may be all padding, and are to be passed.
    const int padding = container_ == SF_FORMAT_MPEG ? 2 * 1152 : 0;
    if (promised_ && !is_past_header_) frames = std::min(frames, *promised_ - done_ + padding);
    const std::int64_t got = sf_readf_double(sound_.get(), values, frames);
    if (failure_) std::rethrow_exception(failure_);
    if (sf_error(sound_.get()) != 0 && cause_.empty()) cause_ = sf_strerror(sound_.get());
    done_ += got;
    return got;
  }

  int frame_bytes() const { return bytes_per_sample(info_.format) * info_.channels; }

  /// Whether the samples lie one after another, so that they can be read without the header.
  bool is_plain() const {
    constexpr int containers[] = {SF_FORMAT_WAV,  SF_FORMAT_WAVEX, SF_FORMAT_RF64, SF_FORMAT_W64,
                                  SF_FORMAT_AIFF, SF_FORMAT_AU,    SF_FORMAT_CAF};
    return frame_bytes() > 0 && std::ranges::count(containers, container_) > 0;
  }

  /// A program that writes to a pipe cannot go back to give the length, so it leaves 0 or a size
  /// just under 2 or 4 GiB. RF64 has its length elsewhere.
  void doubt_a_placeholder() {
    const bool is_aiff = container_ == SF_FORMAT_AIFF;
    SF_CHUNK_INFO chunk{"data", 4, 0, nullptr};
    if (is_aiff) chunk = {"SSND", 4, 0, nullptr};
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound_.get(), &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != 0 || container_ == SF_FORMAT_RF64) return;
    const std::int64_t bytes = chunk.datalen;
    is_open_ended_ = (bytes >= (is_aiff ? 0x7f000000 : 0x7fff0000) && bytes <= 0x80000000) ||
                     bytes >= 0xffff0000;
    if (is_open_ended_ || bytes == 0) promised_ = 0;
  }

  void open_the_rest() {
    const bool is_swapped = sf_command(sound_.get(), SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) != 0;
    const bool is_big = is_swapped == (std::endian::native == std::endian::little);
    info_.format = SF_FORMAT_RAW | (info_.format & SF_FORMAT_SUBMASK) |
                   (is_big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
    is_past_header_ = true;
    // Raw samples are read straight through, with no seeking.
    open({[](void*) -> sf_count_t { return unknown_size; },
          [](sf_count_t, int, void*) -> sf_count_t { return 0; }, read_bytes, nullptr,
          [](void*) -> sf_count_t { return 0; }});
  }

  /// libsndfile shortens a file's length to what is there, and says so only in its log.
  bool was_shortened() {
    std::string log(1 << 14, '\0');
    sf_command(sound_.get(), SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
    for (const char* line :
         {"\ndata : ", "\n SSND : ", "\n  Data Size   : ", "\n  Riff size : ", "\nriff : "}) {
      const std::size_t at = log.find(line);
      long long said = 0;
      long long found = 0;
      if (at != log.npos &&
          std::sscanf(&log[log.find(':', at)], ": %lld (should be %lld)", &said, &found) == 2 &&
          found < said) {
        return true;
      }
    }
    return container_ == SF_FORMAT_OGG && lower_case(log).find("an end-of-stream") != log.npos;
  }

  void explain_the_end() {
    // The last bytes of a compressed stream may be its own padding, or part of a tag.
    const bool goes_on = !is_plain() && !is_past_header_ && bytes_.samples_follow(128);
    const std::int64_t unread = bytes_.skip_the_rest();
    const std::string samples = counted(done_, "sample");
    if (const auto start = bytes_.second_stream()) {
      refuse(
          "it is a chain of streams, with the second at byte {}, and libsndfile reads only one. "
          "Split it there, or convert it to one WAV.",
          *start);
    } else if (!cause_.empty()) {
      signal.warn("it is truncated or damaged, and {} could be read. {}", samples, cause_);
    } else if (goes_on) {
      const std::string stop = fmt::format("libsndfile stops after {}, with {} unread", samples,
                                           counted(unread, "byte"));
      // The length of an MP3 with no Xing header is an estimate, which may be a little short.
      if (unread > file->position() / 100) {
        refuse(
            "{}. Its header has a wrong length, or it is a chain of streams. Decode it to WAV with "
            "another program.",
            stop);
      }
      signal.warn("{}.", stop);
    } else if (done_ < promised_) {
      warn_of_truncation(*promised_, done_);
    } else if (!is_open_ended_ && was_shortened()) {
      signal.warn("it is truncated, and the {} present are used.", samples);
    } else if (is_past_header_ && !is_open_ended_ && done_ > promised_) {
      signal.warn("its header promises only {}, and all the {} present are used.",
                  counted(promised_.value_or(0), "sample"), done_);
    }
  }

  AudioBytes bytes_;
  SF_INFO info_{};
  int container_ = 0;
  std::optional<std::int64_t> promised_;
  std::int64_t done_ = 0;
  bool is_open_ended_ = false;
  bool is_past_header_ = false;
  std::string cause_;
  std::exception_ptr failure_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_{nullptr, sf_close};
};

}  // namespace

std::unique_ptr<Source> open_audio(std::unique_ptr<InputFile> file) {
  return std::make_unique<Audio>(std::move(file));
}

}  // namespace tilefft::cli

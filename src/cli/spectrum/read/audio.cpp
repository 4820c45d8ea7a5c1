// Whatever libsndfile reads, scaled to ±1. It reads through InputFile, whose head lets it go back
// over a pipe's header.
#include <sndfile.h>

#include <exception>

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

class Audio : public Source {
 public:
  explicit Audio(std::unique_ptr<InputFile> input) {
    file = std::move(input);
    file->head(header_room);
    open();
    signal.format = fmt::format("{}, {}", format_name(info_.format & SF_FORMAT_TYPEMASK),
                                lower_case(format_name(info_.format & SF_FORMAT_SUBMASK)));
    signal.set_channels(info_.channels);
    signal.rate = info_.samplerate;
    if (is_open_ended()) {
      const bool big = (info_.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
      info_.format = SF_FORMAT_RAW | (info_.format & SF_FORMAT_SUBMASK) |
                     (big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
      origin_ = file->position();
      open();
    } else if (info_.frames < most_believed_frames) {
      promised_ = info_.frames;
    } else if (file->size() && (info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG) {
      cause_ = "Its last page is incomplete.";
    }
  }

  std::int64_t read(double* values, std::int64_t frames) override {
    const std::int64_t got = sf_readf_double(sound_.get(), values, frames);
    if (failure_) std::rethrow_exception(failure_);
    done_ += got;
    if (sf_error(sound_.get()) != 0 && cause_.empty()) cause_ = sf_strerror(sound_.get());
    if (got < frames) explain_the_end();
    return got;
  }

 private:
  /// More than this is what libsndfile makes of a length that it does not know.
  static constexpr std::int64_t most_believed_frames = std::int64_t{1} << 44;
  static constexpr std::int64_t unknown_size = std::int64_t{1} << 60;

  static Audio& self(void* audio) { return *static_cast<Audio*>(audio); }
  static sf_count_t size(void* audio) {
    return self(audio).file->size().value_or(unknown_size) - self(audio).origin_;
  }
  static sf_count_t tell(void* audio) { return self(audio).file->position() - self(audio).origin_; }
  static sf_count_t seek(sf_count_t offset, int whence, void* audio) {
    const sf_count_t from =
        whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? tell(audio) : size(audio));
    InputFile& file = *self(audio).file;
    file.seek(static_cast<std::uint64_t>(offset) + from + self(audio).origin_);
    return file.reaches(file.position()) ? tell(audio) : -1;
  }
  static sf_count_t read_bytes(void* bytes, sf_count_t count, void* audio) {
    try {
      return self(audio).file->read(static_cast<char*>(bytes), count);
    } catch (...) {  // It must not pass through C.
      self(audio).failure_ = std::current_exception();
      return 0;
    }
  }

  void open() {
    SF_VIRTUAL_IO access{size, seek, read_bytes, nullptr, tell};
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

  /// A WAV header cannot say more than 4 GiB, and a program that writes to a pipe cannot go back to
  /// correct it, so it leaves 0 or a size just under 2 or 4 GiB. The samples then run to the end.
  bool is_open_ended() {
    const int container = info_.format & SF_FORMAT_TYPEMASK;
    const int encoding = info_.format & SF_FORMAT_SUBMASK;
    if (container != SF_FORMAT_WAV && container != SF_FORMAT_WAVEX) return false;
    if (encoding > SF_FORMAT_ALAW) return false;  // Those are compressed in blocks.
    const std::int64_t bytes = promised_bytes();
    const std::string_view head = file->head(header_room);
    const std::string_view next = head.substr(std::min(file->position(), std::ssize(head)), 4);
    if (bytes == 0) return !is_one_of(next, {"LIST", "id3 ", "ID3 ", "JUNK"});
    return file->size() > 0xffffffffLL || (bytes >= 0x7fff0000 && bytes <= 0x80000000) ||
           bytes >= 0xffff0000;
  }

  /// The size of the samples in a WAV header, or -1.
  std::int64_t promised_bytes() {
    SF_CHUNK_INFO chunk{"data", 4, 0, nullptr};
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound_.get(), &chunk);
    return found && sf_get_chunk_size(found, &chunk) == 0 ? std::int64_t{chunk.datalen} : -1;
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
    return false;
  }

  void explain_the_end() {
    if (!cause_.empty()) {
      signal.warnings.push_back(fmt::format("it is truncated or damaged, and {} could be read. {}",
                                            counted(done_, "sample"), cause_));
    } else if (done_ < promised_) {
      warn_of_truncation(promised_, done_);
    } else if (was_shortened()) {
      signal.warnings.push_back(fmt::format(
          "it is truncated: its header promises more than the {} present, which are used.",
          counted(done_, "sample")));
    } else if (std::vector<char> rest(header_room);
               file->read(rest.data(), rest.size()) == rest.size()) {
      signal.warnings.push_back(
          fmt::format("it goes on past the {} that its header promises, and the rest is not used.",
                      counted(done_, "sample")));
    }
  }

  SF_INFO info_{};
  std::int64_t origin_ = 0;
  std::int64_t promised_ = 0;
  std::int64_t done_ = 0;
  std::string cause_;
  std::exception_ptr failure_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_{nullptr, sf_close};
};

}  // namespace

std::unique_ptr<Source> open_audio(std::unique_ptr<InputFile> file) {
  return std::make_unique<Audio>(std::move(file));
}

}  // namespace tilefft::cli

#include "cli/spectrum/read/audio_bytes.hpp"

#include <utility>

namespace tilefft::cli {
namespace {

using namespace std::string_view_literals;

/// How far from the end a chunk may start, if no header says where the samples end.
constexpr std::size_t trailer_room = 1 << 20;
/// Fewer zeros than this fill a disk's block, and more are silence.
constexpr std::size_t block_bytes = 4096;
constexpr std::size_t id3v1_bytes = 128;

/// An Ogg stream's first page, FLAC's first block, and the first chunk of a WAV or an AIFF.
constexpr std::string_view signatures[] = {"OggS\0\2\0\0\0\0\0\0\0\0"sv,
                                           "fLaC\0\0\0\x22"sv,
                                           "fLaC\x80\0\0\x22"sv,
                                           "WAVEfmt ",
                                           "WAVEJUNK",
                                           "WAVEbext",
                                           "WAVEds64",
                                           "AIFFCOMM",
                                           "AIFCFVER"};

bool is_printable(char letter) { return letter >= ' ' && letter <= '~'; }

bool starts_with_chunk_name(std::string_view bytes) {
  return bytes.size() >= 8 && std::ranges::all_of(bytes.substr(0, 4), is_printable);
}

bool starts_with_known_chunk(std::string_view bytes) {
  return starts_with_chunk_name(bytes) &&
         is_one_of(lower_case(bytes.substr(0, 4)),
                   {"list", "id3 ", "junk", "pad ", "cue ", "smpl", "inst", "bext",
                    "ixml", "axml", "_pmx", "peak", "levl", "guan", "comm", "mark",
                    "name", "auth", "anno", "appl", "comt", "info", "free"});
}

bool is_tag(std::string_view bytes) {
  return (bytes.starts_with("TAG") && bytes.size() == id3v1_bytes) ||
         bytes.starts_with("APETAGEX") || bytes.starts_with("LYRICSBEGIN") ||
         bytes.starts_with("ID3\3\0"sv) || bytes.starts_with("ID3\4\0"sv);
}

bool is_padding(std::string_view bytes) {
  return bytes.size() < block_bytes && bytes.find_first_not_of('\0') == bytes.npos;
}

}  // namespace

AudioBytes::AudioBytes(InputFile& file)
    : file_(file), has_big_sizes_(is_one_of(file.head(4), {"RIFX", "FORM"})) {
  const std::string_view head = file.head(16);
  for (const std::string_view signature : signatures) {
    if (head.find(signature) == head.npos) continue;
    signature_ = signature;
    first_stream_ = head.find(signature);
  }
}

std::size_t AudioBytes::read(char* bytes, std::size_t count) {
  if (!ahead_) return read_and_watch(bytes, count);
  while (!has_ended_ && ahead_->size() - taken_ < count + trailer_room) read_ahead();
  const std::size_t got = ahead_->copy(bytes, count, taken_);
  taken_ += got;
  return got;
}

bool AudioBytes::samples_follow(std::size_t padding) {
  const std::int64_t start = file_.position();
  ahead_.emplace();
  read_ahead();
  const std::string_view rest = *ahead_;
  if (rest.size() <= padding || is_padding(rest)) return false;
  for (std::size_t at = 0; at <= padding; ++at) {
    const std::string_view bytes = rest.substr(at);
    const std::int64_t to_the_end =
        has_ended_ ? std::ssize(bytes) : file_.size().value_or(0) - start - at;
    if (starts_with_known_chunk(bytes) || are_chunks(bytes, to_the_end)) return false;
  }
  return true;
}

std::int64_t AudioBytes::skip_the_rest() {
  std::int64_t skipped = 0;
  std::string bytes(trailer_room, '\0');
  while (const std::size_t got = read(bytes.data(), bytes.size())) skipped += got;
  return skipped;
}

std::size_t AudioBytes::read_and_watch(char* bytes, std::size_t count) {
  const std::size_t got = file_.read(bytes, count);
  if (signature_.empty() || second_stream_) return got;
  seen_.append(bytes, got);
  const std::int64_t start = file_.position() - std::ssize(seen_);
  const std::size_t at =
      seen_.find(signature_, std::max<std::int64_t>(first_stream_ + 1 - start, 0));
  if (at != seen_.npos) second_stream_ = start + at - first_stream_;
  seen_.erase(0, seen_.size() - std::min(seen_.size(), signature_.size() - 1));
  return got;
}

void AudioBytes::read_ahead() {
  std::string& ahead = *ahead_;
  ahead.erase(0, std::exchange(taken_, 0));
  const std::size_t kept = ahead.size();
  ahead.resize(kept + 4 * trailer_room);
  ahead.resize(kept + read_and_watch(&ahead[kept], 4 * trailer_room));
  has_ended_ = ahead.size() < kept + 4 * trailer_room;
  if (!has_ended_) return;
  // Samples may spell any name by chance, so here a chunk must be known and also end with the file.
  for (std::size_t at = ahead.size() - std::min(ahead.size(), trailer_room); at < ahead.size();
       ++at) {
    const std::string_view bytes = std::string_view(ahead).substr(at);
    if (is_tag(bytes) || (starts_with_known_chunk(bytes) && are_chunks(bytes, std::ssize(bytes))))
      ahead.resize(at);
  }
}

/// Whether names and sizes lead from one chunk to the next, up to a tag or the end.
bool AudioBytes::are_chunks(std::string_view bytes, std::int64_t bytes_to_the_end) const {
  constexpr int most_chunks = 100;
  for (int chunk = 0; chunk < most_chunks && !is_tag(bytes); ++chunk) {
    if (!starts_with_chunk_name(bytes)) return is_padding(bytes);
    std::int64_t size = 0;
    for (int i = 0; i < 4; ++i)
      size = size << 8 | static_cast<unsigned char>(bytes[has_big_sizes_ ? 4 + i : 7 - i]);
    size += 8;
    if (size >= std::ssize(bytes)) return bytes_to_the_end == size || bytes_to_the_end == size + 1;
    size += size % 2 == 1 && bytes[size] == '\0';
    bytes.remove_prefix(size);
    bytes_to_the_end -= size;
  }
  return is_tag(bytes);
}

}  // namespace tilefft::cli

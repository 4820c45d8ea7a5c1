// Tells what libsndfile leaves unread of an audio file. It stops where the header says, or where
// the first stream ends, and what follows may be tags, another stream, or samples that a recorder
// never counted. A pipe cannot go back, so this watches the bytes as they pass.
#pragma once

#include "cli/input_file.hpp"

namespace tilefft::cli {

class AudioBytes {
 public:
  explicit AudioBytes(InputFile& file);

  /// As InputFile's. After `samples_follow`, it ends before any chunks and tags that end the file.
  std::size_t read(char* bytes, std::size_t count);
  /// Whether what is unread is more than `padding` bytes, chunks and tags. Call it once.
  bool samples_follow(std::size_t padding);
  /// Reads to the end, and returns how many bytes that took.
  std::int64_t skip_the_rest();
  /// The byte near which a second stream starts, if one has passed.
  std::optional<std::int64_t> second_stream() const { return second_stream_; }

 private:
  std::size_t read_and_watch(char* bytes, std::size_t count);
  void read_ahead();
  bool are_chunks(std::string_view bytes, std::int64_t bytes_to_the_end) const;

  InputFile& file_;
  bool has_big_sizes_;
  /// What every stream of this format has near its start, and where the first has it.
  std::string_view signature_;
  std::int64_t first_stream_ = 0;
  std::optional<std::int64_t> second_stream_;
  /// The last bytes read, since a signature may lie across two reads.
  std::string seen_;
  std::optional<std::string> ahead_;
  std::size_t taken_ = 0;
  bool has_ended_ = false;
};

}  // namespace tilefft::cli

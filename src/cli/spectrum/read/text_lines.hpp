// Cuts text into lines, with any line ends, in bounded memory. It is UTF-8, unless a byte-order
// mark says UTF-16.
#pragma once

#include <iconv.h>

#include <memory>

#include "cli/input_file.hpp"

namespace tilefft::cli {

bool looks_like_text(std::string_view head);

class TextLines {
 public:
  static constexpr std::size_t longest = 1 << 18;

  explicit TextLines(InputFile& file);

  /// Without its line end, and valid until the next call.
  std::optional<std::string_view> next();
  /// Of the line that `next` gave last, from 1.
  std::int64_t number() const { return number_; }

 private:
  bool refill();

  InputFile& file_;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, iconv_close};
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  std::int64_t number_ = 0;
};

}  // namespace tilefft::cli

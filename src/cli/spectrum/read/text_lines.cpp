#include "cli/spectrum/read/text_lines.hpp"

#include <cerrno>

namespace tilefft::cli {
namespace {

bool is_utf16(std::string_view head) {
  return is_one_of(head.substr(0, 2), {"\xff\xfe", "\xfe\xff"});
}

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

}  // namespace

bool looks_like_text(std::string_view head) {
  const auto controls =
      std::count_if(head.begin(), head.end(), [](unsigned char byte) { return byte < '\t'; });
  return is_utf16(head) || controls * 1000 <= std::ssize(head);
}

TextLines::TextLines(InputFile& file) : file_(file) {
  if (file.head(3) == "\xef\xbb\xbf") file.seek(3);
  if (!is_utf16(file.head(2))) return;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw Error("it is UTF-16. Save it as UTF-8.");
  from_utf16_.reset(converter);
}

std::optional<std::string_view> TextLines::next() {
  std::size_t length = 0;
  // One letter past the line end is needed, to tell CR from CR LF.
  do {
    length =
        std::find_if(text_.begin() + start_, text_.end(), is_line_end) - text_.begin() - start_;
    if (length > longest) {
      throw Error(
          fmt::format("line {} is longer than {} KiB. Put one sample on each line, or, for "
                      "raw samples, give --dtype.",
                      number_ + 1, longest >> 10));
    }
  } while (start_ + length + 1 >= text_.size() && refill());
  if (start_ == text_.size()) return std::nullopt;

  const std::string_view rest = std::string_view(text_).substr(start_);
  start_ += std::min(length + (rest.substr(length, 2) == "\r\n" ? 2 : 1), rest.size());
  ++number_;
  return rest.substr(0, length);
}

bool TextLines::refill() {
  constexpr std::size_t block = 1 << 16;
  text_.erase(0, start_);
  start_ = 0;
  std::string& bytes = from_utf16_ ? undecoded_ : text_;
  const std::size_t kept = bytes.size();
  bytes.resize(kept + block);
  const std::size_t got = file_.read(&bytes[kept], block);
  bytes.resize(kept + got);
  if (from_utf16_) {
    std::string decoded(2 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = decoded.data();
    std::size_t unread = bytes.size();
    std::size_t room = decoded.size();
    if (iconv(from_utf16_.get(), &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ) {
      throw Error("it starts as UTF-16 text, but is not. For raw samples, give --dtype.");
    }
    text_.append(decoded.data(), to);
    bytes.erase(0, bytes.size() - unread);
  }
  return got > 0;
}

}  // namespace tilefft::cli

// A file is searched in windows. Each has a body, which the bodies of the others continue without gap or overlap, and
// a margin on both sides. A secret belongs to the window in whose body it starts, and the margins let that window see
// the name before it and the rest after it.
#include "runner/secrets/file_redaction.hpp"

#include <fcntl.h>

#include <algorithm>

#include "runner/secrets/rules.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {
namespace {

constexpr std::size_t window_body = mebibyte;
constexpr std::size_t window_margin = 64 * kibibyte;

// UTF-16 is searched with one byte for each of its units, so that a position in one gives that in the other.
class Encoding {
 public:
  Encoding() = default;
  explicit Encoding(std::string_view start)
      : width_(start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ? 2 : 1),
        low_byte_(start.starts_with("\xfe\xff") ? 1 : 0) {}

  std::size_t width() const { return width_; }

  std::string narrow(std::string_view bytes) const {
    if (width_ == 1) return std::string(bytes);
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2)
      text += bytes[at + 1 - low_byte_] == 0 ? bytes[at + low_byte_] : '\x80';
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) text[0] = ' ';
    return text;
  }

  std::string widen(std::string_view text) const {
    std::string bytes(text.size() * width_, '\0');
    for (std::size_t at = 0; at < text.size(); ++at) bytes[at * width_ + low_byte_] = text[at];
    return bytes;
  }

 private:
  std::size_t width_ = 1;
  std::size_t low_byte_ = 0;
};

struct Window {
  std::string bytes;
  std::string text;        // the same, narrowed; every position counts in this
  std::size_t offset = 0;  // of the text in the file
  std::size_t body_begin = 0;
  std::size_t body_end = 0;
  bool is_last = false;
  Encoding encoding;
  Syntax syntax = Syntax::unknown;

  bool owns(const Replacement& one) const { return one.begin >= body_begin && one.begin < body_end; }
};

void each_window(const FileContent& file, const std::function<void(const Window&)>& visit) {
  Window window;
  const auto show = [&] {
    interrupt::stop_if_asked();
    if (window.offset == 0) window.encoding = Encoding(window.bytes);
    window.text = window.encoding.narrow(window.bytes);
    if (window.offset == 0) window.syntax = syntax_of_file(file.path, window.text);
    window.body_end = window.text.size() - (window.is_last ? 0 : window_margin);
    visit(window);
  };
  const auto move_on = [&] {
    // Quotes are followed from a window's start, so that is the start of a line if there is one nearby.
    std::size_t next = window.body_end - window_margin;
    if (const std::size_t line = window.text.find('\n', next); line < next + window_margin / 2) next = line + 1;
    window.bytes.erase(0, next * window.encoding.width());
    window.offset += next;
    window.body_begin = window.body_end - next;
  };
  file.read([&](std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view part = piece.substr(0, window_body - window.bytes.size());
      window.bytes += part;
      piece.remove_prefix(part.size());
      if (window.bytes.size() < window_body) continue;
      show();
      move_on();
    }
  });
  window.is_last = true;
  show();
}

}  // namespace

FileContent FileContent::on_disk(std::string path, const fs::path& file) {
  return {std::move(path), [file](const ByteSink& take) {
            const Fd source = open_file(file, O_RDONLY);
            std::string buffer(window_margin, '\0');
            while (const std::size_t count = read_some(source.get(), buffer.data(), buffer.size()))
              take({buffer.data(), count});
          }};
}

FileContent FileContent::in_memory(std::string path, std::string_view text) {
  return {std::move(path), [text](const ByteSink& take) { take(text); }};
}

FileKind learn_file(Redactor& redactor, const FileContent& file, const FileLearning& options) {
  FileKind kind = FileKind::ordinary;
  if (redactor.keeps_file(file.path)) return kind;
  each_window(file, [&](const Window& window) {
    if (window.offset == 0) {
      if (secrets::rules().compressed.occurs_in(window.text)) kind = FileKind::compressed;
      if (options.is_named_private || has_private_name(file.path) || has_private_content(file.path, window.text))
        kind = FileKind::confidential;
    }
    if (window.syntax == Syntax::binary) return;
    redactor.learn_text(window.text, window.syntax);
    if (kind == FileKind::confidential) redactor.learn_withheld_text(window.text);
    if (options.finds_homes) redactor.machine().add_homes_in(window.text);
  });
  return kind;
}

bool needs_redaction(const Redactor& redactor, const FileContent& file) {
  if (redactor.keeps_file(file.path)) return false;
  bool needs = false;
  each_window(file, [&](const Window& window) {
    needs = needs || std::ranges::any_of(redactor.replacements(window.text, window.syntax),
                                         [&](const Replacement& one) { return window.owns(one); });
  });
  return needs;
}

void redact_file(Redactor& redactor, const FileContent& file, const ByteSink& write) {
  if (redactor.keeps_file(file.path)) return file.read(write);
  std::size_t done = 0;  // in the file
  each_window(file, [&](const Window& window) {
    const std::size_t width = window.encoding.width();
    const auto copy_up_to = [&](std::size_t end) {
      const std::size_t begin = done - window.offset;
      if (end <= begin) return;
      write(std::string_view(window.bytes).substr(begin * width, (end - begin) * width));
      done = window.offset + end;
    };
    for (const Replacement& one : redactor.replacements(window.text, window.syntax)) {
      if (one.begin >= window.body_end || window.offset + one.end <= done) continue;
      copy_up_to(one.begin);
      // The window before may have hidden the start of it.
      const std::size_t hidden_before = done - window.offset - one.begin;
      if (hidden_before == 0 || window.syntax == Syntax::binary)
        write(window.encoding.widen(std::string_view(one.text).substr(hidden_before)));
      done = window.offset + one.end;
      redactor.note(one.label);
    }
    copy_up_to(window.body_end);
    if (window.is_last) write(std::string_view(window.bytes).substr(window.text.size() * width));
  });
}

}  // namespace reprobox

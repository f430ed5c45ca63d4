// A bug report's lines, freed of what Markdown, HTML, terminals and CI logs put around them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprobox::pasted {

struct Line {
  enum class Kind {
    text,
    markup,  // a fence, or nothing but tags
    prompt,  // `text` is the command alone
    code,    // in a fence that names a programming language
  };

  Kind kind = Kind::text;
  std::string text;  // without indentation
  std::size_t indent = 0;
  bool fenced = false;
  bool logged = false;   // it had a CI log's prefix, so its words are not the reporter's
  std::string verbatim;  // as pasted, less a mail's quoting
  std::string language;  // that its fence names, in lower case
};

// One for each line of the plain_text().
std::vector<Line> clean_lines(std::string_view text);

}  // namespace reprobox::pasted

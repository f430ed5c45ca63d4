// Tells the words of a sentence from the names and values in it, which are set as code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprobox::report {

struct Run {
  std::string text;
  bool is_code = false;
};

// Runs that are not code hold nothing that Markdown, HTML or GitHub would act on: no markup, link, mention or emoji.
std::vector<Run> runs_of(std::string_view line);

// For an element's content or an attribute in quotes.
std::string html_text(std::string_view text);
// The runs as HTML.
std::string html_prose(std::string_view line);

}  // namespace reprobox::report

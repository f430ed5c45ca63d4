// JUnit XML, in a file or amid other output.
#include <expat.h>
#include <fmt/core.h>

#include <memory>
#include <new>
#include <utility>

#include "runner/trial/failure/failure.hpp"
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::failures {
namespace {

class JunitParser {
 public:
  // Reads up to the end of the root element. The tests before a fault are kept.
  explicit JunitParser(std::string_view xml) : parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          static_cast<JunitParser*>(self)->open(name, attributes);
        },
        [](void* self, const char* name) { static_cast<JunitParser*>(self)->close(name); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* data, const char* text, int size) {
      if (auto* self = static_cast<JunitParser*>(data); self->in_failure_) self->body_.append(text, size);
    });
    XML_Parse(parser_.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE);
    if (root_ != "testsuite" && root_ != "testsuites" && !root_.empty()) {
      fault = fmt::format("its root is <{}>", root_);
    } else if (root_.empty() || depth_ > 0) {
      fault = fmt::format("line {}: {}", XML_GetCurrentLineNumber(parser_.get()),
                          XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
  }

  TestReports tests;
  std::string fault;

 private:
  static std::string attribute(const char** attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
      if (name == attributes[0]) return attributes[1];
    }
    return "";
  }

  void open(std::string_view element, const char** attributes) {
    if (depth_++ == 0) root_ = element;
    if (element == "testcase") {
      const std::string group = attribute(attributes, "classname");
      name_ = group + (group.empty() ? "" : ".") + attribute(attributes, "name");
    } else if ((element == "failure" || element == "error") && !name_.empty()) {
      in_failure_ = true;
      error_ = {.type = attribute(attributes, "type"), .message = attribute(attributes, "message")};
    }
  }

  void close(std::string_view element) {
    --depth_;
    if (element == "testcase") name_.clear();
    if (!in_failure_ || (element != "failure" && element != "error")) return;
    in_failure_ = false;
    const Strings body = visible_lines(std::exchange(body_, {}));
    if (error_.message.empty()) {
      error_ = main_report_in(body);
    } else if (error_.type.empty()) {
      // pytest leaves the type in the message, whose later lines depend on -v.
      error_.set_text(first_line(error_.message));
    } else {
      error_.message = message_from(visible_lines(error_.message));
    }
    tests.push_back({std::exchange(name_, {}), std::move(error_)});
  }

  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_;
  std::size_t depth_ = 0;
  std::string root_;
  std::string name_;
  bool in_failure_ = false;
  Report error_;
  std::string body_;
};

}  // namespace

TestReports read_junit(Lines lines) {
  static const Pattern opening(R"(^\s*(?:<\?xml[^>]*>)?<testsuites?(?:[ >]|$))");
  static const Pattern declaration(R"(<\?xml[^>]*>)");
  const std::size_t begin = find_line(lines, 0, opening);
  if (begin == lines.size()) return {};
  // Several reports may follow one another, so they get a root in common.
  std::string xml = "<testsuites>";
  for (const std::string& line : lines.subspan(begin)) xml.append(line).append("\n");
  declaration.replace(xml, "");
  return JunitParser(xml).tests;
}

}  // namespace reprobox::failures

namespace reprobox {

std::vector<FailedTest> read_junit_report(std::string_view xml, std::string_view origin) {
  constexpr std::size_t largest = 64 << 20;
  if (xml.size() > largest) {
    throw Error(Fault::input, fmt::format("{} is larger than 64 MiB", origin),
                "Leave the tests' output out of the report.");
  }
  const failures::JunitParser parser(trim(plain_text(xml)));
  if (!parser.fault.empty()) {
    throw Error(Fault::input, fmt::format("{} is not a JUnit XML report: {}", origin, parser.fault),
                "Give the whole file that the test runner wrote, in UTF-8.");
  }
  std::vector<FailedTest> tests;
  tests.reserve(parser.tests.size());
  for (const failures::TestReport& test : parser.tests)
    tests.push_back({test.name, test.error.type, test.error.message});
  return tests;
}

}  // namespace reprobox

// The one way that anything here fails: by throwing Error.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>

namespace reprobox {

// Whose fault it is decides the exit status, and whether a search goes on.
enum class Fault {
  input,        // the command line or a file is wrong, or a grant is missing
  environment,  // these packages or this setup cannot be built, however often we try
  machine,      // the host, the disk, the network or a client let us down; it says nothing about the environment
  interrupt,    // the user asked us to stop
};

// `message` says what happened and `remedy` what to do about it. Both may hold strangers' text and span lines.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, std::string remedy = {}, int error_number = 0)
      : std::runtime_error(message), fault_(fault), remedy_(std::move(remedy)), error_number_(error_number) {}

  Fault fault() const { return fault_; }
  const std::string& remedy() const { return remedy_; }
  // The errno of the system call that failed, or 0.
  int error_number() const { return error_number_; }

 private:
  Fault fault_;
  std::string remedy_;
  int error_number_;
};

// A machine fault that will not pass by itself: this host lacks a program or a kernel feature, such as QEMU. Work that
// does not need it can go on.
class Unsupported : public Error {
 public:
  Unsupported(const std::string& message, std::string remedy) : Error(Fault::machine, message, std::move(remedy)) {}
};

// The standard library's own exceptions, such as a full disk in std::filesystem, are machine faults.
Error as_error(const std::exception& thrown);

// Throws a machine fault that reads "cannot <action>: <errno's text>".
[[noreturn]] void throw_errno(std::string_view action, int number = errno);

// Passes a system call's result through, or throws if it is negative: check(::open(...), "open {}", name).
template <typename Result, typename... Args>
Result check(Result result, fmt::format_string<Args...> action, Args&&... args) {
  if (result >= 0) return result;
  const int number = errno;  // formatting may change it
  throw_errno(fmt::format(action, std::forward<Args>(args)...), number);
}

}  // namespace reprobox

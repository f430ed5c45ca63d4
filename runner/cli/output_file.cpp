#include "runner/cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/new_file.hpp"

namespace reprobox::cli {
namespace {

bool is_stream(const fs::path& path) {
  std::error_code unreadable;
  return is_stdout(path) || fs::is_other(fs::status(path, unreadable));
}

// There is no call that only reads it.
mode_t current_umask() {
  const mode_t mask = ::umask(077);
  ::umask(mask);
  return mask;
}

void require_writable_place(const fs::path& path) {
  fs::path above = fs::absolute(path).lexically_normal();
  std::error_code unreadable;
  if (!fs::is_directory(above, unreadable)) above = above.parent_path();
  while (!fs::exists(above, unreadable)) above = above.parent_path();
  if (!fs::is_directory(above) || ::access(above.c_str(), W_OK | X_OK) != 0) {
    throw Error(Fault::input,
                fmt::format("cannot write {}: {} is not a folder that you can write to", path.native(), above.native()),
                "Name another place.");
  }
}

}  // namespace

std::vector<Option> sharing_options(const std::string& what, const std::string& help) {
  return {{.name = "output", .value = what, .help = help, .letter = 'o'},
          {.name = "force", .help = "overwrite what is there"},
          {.name = "keep-secret", .value = "NAME", .help = "do not hide this variable, setting or file"}};
}

Strings kept_secrets(const Arguments& arguments) { return split(join(arguments.values("keep-secret"), ","), ","); }

void require_free(const fs::path& path, const Arguments& arguments) {
  if (path.empty()) throw Error(Fault::input, "the name of the file to write is empty");
  if (is_stream(path)) return;
  require_writable_place(path);
  std::error_code absent;
  const bool is_taken = fs::exists(fs::symlink_status(path, absent)) && !fs::is_empty(path, absent);
  if (is_taken && !arguments.has("force")) {
    throw Error(Fault::input, fmt::format("{} already exists", path.native()),
                "Give another name, or add --force to overwrite it.");
  }
}

std::optional<fs::path> output_path(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.value("output");
  if (name) require_free(*name, arguments);
  return name;
}

fs::path required_output_path(const Arguments& arguments, std::string_view example) {
  if (const std::optional<fs::path> path = output_path(arguments)) return *path;
  throw Error(Fault::input, "-o is missing: say where to write", fmt::format("For example: {}", example));
}

bool is_stdout(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

void write_output(const fs::path& path, const std::function<void(int)>& produce) {
  if (is_stdout(path)) return produce(STDOUT_FILENO);
  if (is_stream(path)) return produce(open_file(path, O_WRONLY).get());
  if (fs::is_directory(path) || !path.has_filename()) {
    throw Error(Fault::input, fmt::format("{} is a folder", path.native()), "Give the name of a file.");
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(target.parent_path());
  NewFile file(target.parent_path());
  produce(file.descriptor());
  file.publish(target, 0666 & ~current_umask());
}

void write_output(const fs::path& path, std::string_view content) {
  write_output(path, [&](int fd) { write_all(fd, content); });
}

}  // namespace reprobox::cli

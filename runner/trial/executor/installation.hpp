// A side's packages as one virtual or conda environment, for trials that run on this machine's own files.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <thread>

#include "images/manager/manager.hpp"
#include "runner/model/environment.hpp"
#include "runner/trial/executor/byte_code.hpp"

namespace reprobox {

// Where the image's packages lie: its virtual environment, or /opt/conda.
fs::path prefix_of(const images::Image& image);

// `variables` as activating the image's environment would leave them.
Variables activated(const images::Image& image, Variables variables);

// Any thread may use it.
class Installations {
 public:
  // `project` is the folder that an editable install points to.
  Installations(images::Context& context, fs::path project)
      : context_(context), project_(std::move(project)), byte_code_(context.store) {}

  // Shows the image's environment at its prefix to a command in Mode::throw_away. `more`, unless empty, is a folder
  // whose files are laid over it. It returns the mount, whose folder lasts until this thread asks for another.
  sandbox::Mount show(const images::Image& image, const fs::path& more, sandbox::Spec& spec);

 private:
  struct Installation {
    Strings parts;
    TemporaryFolder scratch;
    Strings beneath;  // the layers' parts that are stacked
    ByteCode::Venv venv;
  };

  std::shared_ptr<Installation> installed(const images::Image& image, const fs::path& more);
  void fill(Installation& installation, const images::Image& image, const fs::path& more);
  bool can_stack(const sandbox::Mount& mount);

  images::Context& context_;
  fs::path project_;
  ByteCode byte_code_;
  std::atomic<std::size_t> most_stacked_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Installation>> recent_;
  std::map<std::thread::id, std::shared_ptr<Installation>> in_use_;
};

}  // namespace reprobox

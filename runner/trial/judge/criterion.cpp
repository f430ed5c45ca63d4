#include "runner/trial/judge/criterion.hpp"

#include "runner/trial/judge/slowdown.hpp"

namespace reprobox {
namespace {

class OtherStdout final : public Criterion {
 public:
  explicit OtherStdout(std::optional<std::string> right) : right_(std::move(right)) {}

  bool lacks_reference() const override { return !right_; }
  void learn_reference(const Trial& /*good*/, const sandbox::Outcome& passed) override { right_ = passed.out_sha256; }
  std::optional<std::string> right_stdout() const override { return right_; }
  bool looks_wrong(const sandbox::Outcome& outcome) const override { return right_ && right_ != outcome.out_sha256; }
  bool admits(const sandbox::Outcome& failed) const override { return right_ != failed.out_sha256; }

 private:
  std::optional<std::string> right_;
};

}  // namespace

std::unique_ptr<Criterion> make_criterion(TrialRunner& runner, const Expect& expect,
                                          std::optional<std::string> right_stdout) {
  if (expect.slower) return std::make_unique<Slowdown>(runner, *expect.slower);
  if (expect.stdout_differs) return std::make_unique<OtherStdout>(std::move(right_stdout));
  return std::make_unique<Criterion>();
}

}  // namespace reprobox

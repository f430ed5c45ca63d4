#include "runner/trial/executor/installation.hpp"

#include "runner/trial/executor/resources.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

TEST(Installations, ShowTheHighestLayersFileAlsoOfMoreLayersThanCanBeStacked) {
  const TemporaryFolder home(lasting_home());
  Resources resources(images::Store(home.path() / "store"), {}, true);
  if (resources.launcher().throw_away() != sandbox::ThrowAway::overlays) GTEST_SKIP() << "needs namespaces";
  Installations installations(resources.builder().context(), home.path());
  images::Image image;
  for (const std::size_t count : {3, 520}) {
    while (image.layers.size() < count) {
      const std::string name = std::to_string(image.layers.size());
      const fs::path layer = image.layers.emplace_back(home.path() / name);
      for (const std::string& file : Strings{"shared", name})
        write_file(layer / "opt/conda" / file, name + "\n", 0644, Durability::cache);
    }
    sandbox::Spec spec{.command = {"/bin/sh", "-c", "cd /opt/conda && cat 0 shared && echo changed >0"},
                       .folder = home.path(),
                       .mode = sandbox::Mode::throw_away};
    EXPECT_EQ(installations.show(image, {}, spec).beneath.empty(), count > 500);
    const sandbox::Outcome outcome = resources.launcher().run(spec);
    EXPECT_EQ(outcome.exit, 0) << outcome.error << outcome.err;
    EXPECT_EQ(outcome.out, fmt::format("0\n{}\n", count - 1));
    EXPECT_EQ(read_file(home.path() / "0/opt/conda/0"), "0\n");
  }
}

}  // namespace
}  // namespace reprobox::tests

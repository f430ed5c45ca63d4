#include "images/build/builder.hpp"

#include <algorithm>
#include <mutex>

#include "images/apt/apt.hpp"
#include "images/build/ecosystems.hpp"
#include "images/kernels/kernels.hpp"
#include "images/pins/host_system.hpp"
#include "images/pip/pip.hpp"
#include "images/roots/roots.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/step.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/remedies.hpp"

namespace reprobox::images {
namespace {

constexpr auto answers_stay_fresh = std::chrono::hours(24);

bool has_package(const std::string& manager, const std::string& name, const Pins& pins) {
  return std::ranges::count(packages_of(pins, manager), name, &Package::name) > 0;
}

bool asks_for(const std::string& manager, const Request& request) {
  return request.specs.contains(manager) && !request.specs.at(manager).empty();
}

// What pip packages need of the system, and whoever lists them takes for granted.
Strings apt_for_pip(Builder& builder, const Request& request, const Pins& pins) {
  const auto lacks = [&](const std::string& in_conda, const std::string& in_apt) {
    return !has_package("conda", in_conda, pins) && !has_package("apt", in_apt, pins);
  };
  Strings specs;
  if (!host_python(pins.os).empty()) return specs;
  if (lacks("python", "python3") && root_lacks_python(builder.beneath("apt", pins))) specs.emplace_back("python3");
  if (builds_with_git(request.specs.at("pip")) && lacks("git", "git") && is_made_of_debs(pins))
    specs.emplace_back("git");
  return specs;
}

// Such a failure may pass, and then the package tells what else it needs.
bool is_provisional(const Pins& pins) { return std::ranges::any_of(packages_of(pins, "pip"), is_unbuilt); }
bool is_provisional(const Packages& /*root*/) { return false; }

// The sandbox would say the same, but only after the download.
void expect_room_for_layers(Store& store) {
  const std::string unfit = sandbox::unfit_file_system(store.scratch().path());
  if (unfit.empty()) return;
  throw Error(Fault::machine, fmt::format("cannot make a layer on {}, where the store is", unfit),
              sandbox::overlay_remedy(store.cache_folder()));
}

// Returns whether there is any.
bool announce_download(const std::vector<const Packages*>& wanted, const Context& context) {
  std::map<std::string, const Package*> missing;
  for (const Packages* packages : wanted) {
    for (const Package& package : *packages) {
      if (!context.store.has_blob(package.sha256)) missing[package.sha256] = &package;
    }
  }
  if (missing.empty() || context.offline) return false;
  std::uint64_t bytes = 0;
  for (const auto& [hash, package] : missing) bytes += package->size;
  progress::note(
      fmt::format("Downloading {}{}", counted(missing.size(), "file"), bytes > 0 ? ", " + format_size(bytes) : ""));
  return true;
}

}  // namespace

struct Builder::State {
  explicit State(Context given)
      : context(std::move(given)), roots(context), kernels(context, roots.official_images()) {}

  Context context;
  Roots roots;
  Kernels kernels;
  std::mutex managers_mutex;
  std::map<std::string, std::unique_ptr<Manager>> managers;
  std::recursive_mutex resolving;
  Json period;

  // All answers grow old together. Otherwise one side could be a day newer than the other, and differ by updates that
  // nobody asked for.
  const Json& current_period() {
    if (period.is_null()) period = context.store.recall("period", answers_stay_fresh).value_or(Json());
    if (period.is_null()) {
      const Fd starting = context.store.lock("period");
      period = context.store.recall("period", answers_stay_fresh).value_or(Json());
      if (period.is_null()) period = start_period();
    }
    return period;
  }

  Json start_period() {
    Json now = std::chrono::system_clock::now().time_since_epoch().count();
    context.store.remember("period", now);
    return now;
  }

  // An old answer is better than none when the mirror cannot be reached, or has dropped a version that the store kept.
  template <typename Answer>
  Answer recent(Json question, const std::function<Answer()>& find) {
    for (const char* key : {"debian_mirror", "ubuntu_mirror"}) question.push_back(configured(key));
    const std::optional<Json> known = context.fresh ? std::nullopt : context.store.recall(question);
    if (known && (context.offline || known->at("period") == current_period())) return known->at("answer").get<Answer>();
    try {
      Answer answer = find();
      context.store.remember(question,
                             {{"period", is_provisional(answer) ? Json() : current_period()}, {"answer", answer}});
      return answer;
    } catch (const Error& error) {
      if (!known || error.fault() == Fault::input || error.fault() == Fault::interrupt) throw;
      progress::warn(fmt::format("using the versions that were resolved earlier, because {}", error.what()));
      return known->at("answer").get<Answer>();
    }
  }

  Pins resolve(Builder& builder, const Request& request) {
    Pins pins{.os = request.os, .arch = request.arch};
    pins.root = recent<Packages>({"root", 1, pins.os, pins.arch}, [&] { return roots.resolve(pins.os, pins.arch); });
    const auto add = [&](const std::string& name, const Request& asked) {
      pins.packages.erase(name);
      Packages packages = builder.manager(name).resolve(asked, builder.beneath(name, pins));
      if (!packages.empty()) pins.packages[name] = std::move(packages);
    };
    for (const std::string& name : manager_names()) {
      if (!asks_for(name, request)) continue;
      if (const Strings more = name == "pip" ? apt_for_pip(builder, request, pins) : Strings{}; !more.empty()) {
        Request with_more = request;
        with_more.specs["apt"].insert(with_more.specs["apt"].end(), more.begin(), more.end());
        add("apt", with_more);
      }
      add(name, request);
    }
    check_pins(pins);
    return pins;
  }

  // The clients work side by side, and each takes its own steps in turn. With `builds_roots`, a root is built as soon
  // as its files are there, while the packages that go on top of it still arrive.
  void fetch(Builder& builder, const std::vector<const Pins*>& sides, bool even_if_built, bool builds_roots = false) {
    std::vector<const Packages*> wanted;
    std::map<std::string, std::vector<std::function<void()>>> steps;  // by manager, and the roots' first
    for (const Pins* pins : sides) {
      for (const auto& [name, packages] : pins->packages) builder.manager(name);  // refuses an unknown one
      if (even_if_built || !roots.is_built(*pins)) {
        if (!even_if_built && is_made_of_debs(*pins) && !context.installs_in) expect_room_for_layers(context.store);
        wanted.push_back(&pins->root);
        steps[""].emplace_back([this, pins, builds_roots] {
          roots.fetch(*pins);
          if (builds_roots) roots.build(*pins);
        });
      }
      for (const std::string& name : manager_names()) {
        const Packages& packages = packages_of(*pins, name);
        if (packages.empty()) continue;
        const Beneath beneath = builder.beneath(name, *pins);
        if (!even_if_built && builder.manager(name).is_built(packages, beneath)) continue;
        wanted.push_back(&packages);
        steps[name].emplace_back(
            [&builder, &packages, name, beneath] { builder.manager(name).fetch(packages, beneath); });
      }
    }
    // apt must look into any other root before it can fetch packages for it.
    const auto is_known = [&](const Pins* pins) { return is_made_of_debs(*pins) || roots.is_built(*pins); };
    const bool side_by_side = announce_download(wanted, context) && std::ranges::all_of(sides, is_known);
    try {
      for_each_index(steps.size(), side_by_side ? steps.size() : 1, [&](std::size_t index) {
        for (const auto& step : std::next(steps.begin(), static_cast<std::ptrdiff_t>(index))->second) step();
      });
    } catch (const Error& error) {
      if (error.fault() == Fault::environment) start_period();  // a version is gone, so the next run resolves afresh
      throw;
    }
  }
};

const Packages& packages_of(const Pins& pins, std::string_view manager) {
  static const Packages none;
  const auto found = pins.packages.find(std::string(manager));
  return found == pins.packages.end() ? none : found->second;
}

Builder::Builder(Context context) : state_(std::make_unique<State>(std::move(context))) {}
Builder::~Builder() = default;

Context& Builder::context() { return state_->context; }

Kernels& Builder::kernels() { return state_->kernels; }

Manager& Builder::manager(const std::string& name) {
  const std::scoped_lock guard(state_->managers_mutex);
  if (!state_->managers.contains(name))
    state_->managers.emplace(name, ecosystem_named(name).make(state_->context, state_->roots));
  return *state_->managers.at(name);
}

Beneath Builder::beneath(const std::string& manager, const Pins& pins) {
  return {pins, [this, manager, &pins] {
            Pins below = pins;
            const Strings names = manager_names();
            std::for_each(std::ranges::find(names, manager), names.end(),
                          [&](const auto& name) { below.packages.erase(name); });
            return build(below);
          }};
}

std::string Builder::read_os(const std::string& os, const Locate& locate) { return state_->roots.read_os(os, locate); }

void Builder::learn_sources(const Request& request) {
  const Locate refuse = [](const fs::path& name) -> fs::path {
    throw Error(Fault::input, fmt::format("a record cannot name the file {}", printable_line(name.native())));
  };
  for (auto [name, specs] : request.specs) {
    std::erase_if(specs, [](const std::string& spec) { return !spec.starts_with("--") && !contains(spec, "://"); });
    Request unused;
    if (!specs.empty()) manager(name).read_specs(specs, refuse, unused);
  }
}

Pins Builder::resolve(const Request& request, bool fresh) {
  Context& context = state_->context;
  if (is_host(request.os)) context.grants.require("host", "`os: host`");
  for (const auto& [name, specs] : request.specs) manager(name);  // refuses an unknown one
  Request asked = request;
  if (asked.arch.empty()) asked.arch = sandbox::host_arch();
  std::erase_if(asked.specs, [](const auto& entry) { return entry.second.empty(); });

  const progress::Step step("Resolving packages");
  const std::scoped_lock guard(state_->resolving);
  context.fresh = fresh && !context.offline;
  // An answer that needed a grant must not reach a command that lacks it.
  return state_->recent<Pins>(
      {"pins", 1, asked, context.grants.has("network"), is_host(asked.os) ? host_packages_stamp() : ""},
      [&] { return state_->resolve(*this, asked); });
}

void Builder::fetch(const std::vector<Pins>& sides) {
  std::vector<const Pins*> pointers;
  pointers.reserve(sides.size());
  for (const Pins& pins : sides) pointers.push_back(&pins);
  state_->fetch(*this, pointers, true);
}

void Builder::prepare(const std::vector<const Pins*>& sides) { state_->fetch(*this, sides, false); }

Image Builder::build(const Pins& pins) {
  if (is_host(pins.os)) state_->context.grants.require("host", "`os: host`");
  const progress::Step step("Building the environment");
  state_->fetch(*this, {&pins}, false, true);
  Image image = state_->roots.build(pins);
  for (const std::string& name : manager_names()) {
    const Packages& packages = packages_of(pins, name);
    if (!packages.empty()) manager(name).install(packages, {pins, [below = image] { return below; }}, image);
  }
  return image;
}

Strings Builder::owners(const Pins& pins, const Strings& paths) {
  Strings ids;
  for (const std::string& name : manager_names()) {
    const Packages& packages = packages_of(pins, name);
    // The root has apt packages of its own, but those beneath a project's environment never differ.
    if (packages.empty() && (name != "apt" || !host_python(pins.os).empty())) continue;
    for (const std::string& owner : manager(name).owners(paths, packages, beneath(name, pins)))
      ids.push_back(name + ':' + owner);
  }
  return ids;
}

std::vector<SharedFiles> Builder::shared_files(const Pins& pins) {
  prepare({&pins});
  std::vector<SharedFiles> all;
  for (const auto& [name, packages] : pins.packages) {
    if (packages.empty()) continue;
    for (const SharedFiles& files : manager(name).shared_files(packages, beneath(name, pins))) {
      all.push_back({name + ':' + files.winner, name + ':' + files.loser, files.paths});
    }
  }
  return all;
}

std::string read_arch(const std::string& arch) {
  // Debian's name, and then the others.
  constexpr std::string_view names =
      "amd64 x86_64 x86-64 x64,arm64 aarch64 armv8,i386 i686 386 x86,armhf armv7l armv7,armel,ppc64el "
      "ppc64le,s390x,riscv64,"
      "mips64el mips64le";
  const std::string wanted = replace_all(to_lower(trim(arch)), "linux/", "");
  Strings known;
  for (const std::string& group : split(names, ",")) {
    const Strings spellings = split(group);
    if (std::ranges::count(spellings, wanted) > 0) return spellings[0];
    known.push_back(spellings[0]);
  }
  throw Error(Fault::input, fmt::format("'{}' is not an architecture that reprobox knows", printable_line(arch, 40)),
              fmt::format("Write {}.", listed(known, "or")));
}

}  // namespace reprobox::images

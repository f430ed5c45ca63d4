#include "images/conda/micromamba.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "images/conda/client_log.hpp"
#include "images/conda/fence.hpp"
#include "images/conda/index_cache.hpp"
#include "images/conda/version.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::conda {
namespace {

// A name can have thousands of builds, so few are asked for at a time.
constexpr std::size_t specs_per_search = 16;
constexpr std::string_view network_remedy =
    "Check the network and the channels in your conda configuration, then try again.";

template <typename Value>
Value field_of(const Json& record, const char* key) {
  const auto found = record.find(key);
  return found == record.end() || found->is_null() ? Value{} : found->get<Value>();
}

Listing read_listing(const Json& record) {
  const auto text = [&](const char* key) { return field_of<std::string>(record, key); };
  const std::string url = without_credentials(text("url"));
  const std::size_t folder = url.rfind('/', url.rfind('/') - 1);
  Listing listing{.package = {.name = text("name"),
                              .version = text("version"),
                              .build = text("build"),
                              .sha256 = text("sha256"),
                              .file = url.substr(folder + 1, url.rfind('/') - folder) + text("fn"),
                              .size = field_of<std::uint64_t>(record, "size"),
                              .depends = field_of<Strings>(record, "depends"),
                              .details = Json::object()},
                  .base = url.substr(0, folder),
                  .channel = text("channel"),
                  .md5 = text("md5"),
                  .track_features = text("track_features"),
                  .build_number = field_of<std::uint64_t>(record, "build_number"),
                  .timestamp = field_of<std::uint64_t>(record, "timestamp")};
  if (const auto constrains = field_of<Strings>(record, "constrains"); !constrains.empty()) {
    listing.package.details["constrains"] = constrains;
  }
  if (field_of<Json>(record, "noarch") == "python") listing.package.details["noarch"] = "python";
  return listing;
}

std::string complaint_in(const ClientLog& log, const Reply& reply) {
  return log.first_error().value_or(trim(fmt::format("exit status {}\n{}", reply.status, last_lines(reply.err, 8))));
}

}  // namespace

struct Micromamba::Question {
  Strings arguments;
  Sources sources;
  VirtualPackages present;
  std::optional<fs::path> packages_folder;
  bool with_settings = true;
};

struct Micromamba::Answer {
  Json document;  // without the listings
  Listings listings;
  std::optional<std::string> complaint;
  bool may_lack_an_index = false;

  void expect_success() const {
    if (!complaint) return;
    throw Error(Fault::machine, "micromamba failed: " + *complaint, std::string(network_remedy));
  }
};

const Settings& Micromamba::settings() {
  const std::lock_guard guard(mutex_);
  if (!settings_) {
    const Reply reply = call({.command = {"micromamba", "info", "--json"},
                              .variables = {{"CONDA_PKGS_DIRS", context_.store.client_cache("micromamba")}}});
    const Json document = Json::parse(reply.out, nullptr, false);
    if (reply.status != 0 || !document.is_object())
      Answer{.complaint = complaint_in({document, reply.err}, reply)}.expect_success();
    if (const std::string version = document.value("micromamba version", "2"); compare_versions(version, "2") < 0) {
      progress::warn(fmt::format("micromamba {} may miss packages that exist; use version 2", version));
    }
    settings_ = read_settings(field_of<Strings>(document, "populated config files"));
  }
  return *settings_;
}

Micromamba::Answer Micromamba::ask(const Question& question) {
  // The client writes to its home whatever it is told, and takes pins from the active environment.
  const TemporaryFolder home = context_.store.scratch();
  link_credentials(home.path());
  Json configuration = question.with_settings ? settings().network : Json::object();
  configuration["channels"] = question.sources.channels;
  write_file(home.path() / "condarc", json_text(configuration), 0600, Durability::cache);

  // --rc-file takes every word up to the next option. Without a level, --json silences the log of older releases.
  Call client{.command = {"micromamba", question.arguments.front(), "--rc-file", home.path() / "condarc", "--json",
                          "--log-level=warning"},
              .folder = home.path()};
  client.command.insert(client.command.end(), question.arguments.begin() + 1, question.arguments.end());
  if (!question.sources.platform.empty()) client.command.push_back("--platform=" + question.sources.platform);
  if (context_.offline) client.command.emplace_back("--offline");
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string name(*variable, std::strcspn(*variable, "="));
    const bool steers_client = name.starts_with("CONDA") || name.starts_with("MAMBA") || name.starts_with("XDG_");
    if (steers_client && !contains(name, "_SSL_") && !contains(name, "CACERT")) client.variables[name] = std::nullopt;
  }
  client.variables["HOME"] = home.path();
  client.variables["MAMBA_ROOT_PREFIX"] = home.path() / "root";
  const Strings& channels = question.sources.channels;
  const bool all_temporary = std::all_of(channels.begin(), channels.end(), [](auto& name) { return name[0] == '/'; });
  // The client files an index under its channel's name, and would go on using it when that name leads elsewhere.
  fs::path cache = context_.store.client_cache("micromamba");
  configuration.erase("channels");
  if (!configuration.empty()) cache /= "cache-" + sha256(json_text(configuration)).substr(0, 12);
  const fs::path packages_folder = question.packages_folder.value_or(all_temporary ? home.path() / "cache" : cache);
  fs::create_directories(packages_folder);
  client.variables["CONDA_PKGS_DIRS"] = packages_folder;
  for (const auto& [name, version] : question.present) client.variables["CONDA_OVERRIDE_" + name] = version;
  client.variables["TMPDIR"] = home.path();
  const Reply reply =
      question.packages_folder ? call_fenced(client, {home.path(), *question.packages_folder}) : call(client);

  if (reply.status < 0) {
    throw Error(Fault::machine, fmt::format("micromamba was ended by signal {}", -reply.status),
                "Check that this machine has free memory. If it crashed, try another release of it, or looser specs.");
  }

  // Each record leaves the document as soon as it is read: a tree of them all would be ten times their text.
  Answer answer;
  std::string list;
  const auto take_listing = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth == 2 && event == Json::parse_event_t::key) list = value;
    if (depth != 3 || event != Json::parse_event_t::object_end || !value.contains("fn")) return true;
    if (list == "LINK" || list == "pkgs") answer.listings.push_back(read_listing(value));
    return false;
  };
  answer.document = Json::parse(reply.out, take_listing, false);
  const ClientLog log(answer.document, reply.err);
  // After a download, older releases print no answer, and may exit 0 although they refused a file.
  const bool answered = question.packages_folder ? !log.first_error() : answer.document.is_object();
  if (reply.status != 0 || !answered) answer.complaint = complaint_in(log, reply);
  if (answer.complaint) expect_free_space(*answer.complaint, home.path());
  answer.may_lack_an_index = !question.packages_folder && (drop_damaged_indexes(packages_folder) || log.has_retry());
  return answer;
}

Micromamba::Answer Micromamba::ask_channels(const Question& question) {
  // It goes on without a platform's index that it could not get, as if that had no packages. After a retry that
  // succeeded, a second answer comes without one.
  for (int attempt = 0; attempt < 2; ++attempt) {
    Answer answer = ask(question);
    if (!answer.document.contains("solver_problems")) answer.expect_success();
    if (!answer.may_lack_an_index) return answer;
  }
  Strings names = question.sources.channels;
  std::erase_if(names, [](const std::string& name) { return name.starts_with('/'); });
  std::ranges::transform(names, names.begin(), without_credentials);
  throw Error(Fault::machine, fmt::format("micromamba could not get the whole index of {}", listed(names, "or")),
              std::string(network_remedy));
}

Strings Micromamba::bases_in_info(const Question& question) {
  const Answer answer = ask(question);
  answer.expect_success();
  Strings bases;
  for (const std::string& url : field_of<Strings>(answer.document, "channels")) {
    if (url.ends_with("/noarch")) bases.push_back(without_credentials(url.substr(0, url.rfind('/'))));
  }
  if (bases.empty()) throw Error(Fault::machine, "micromamba gives no address for " + question.sources.channels.at(0));
  return bases;
}

Strings Micromamba::bases_of(const std::string& channel) {
  if (contains(channel, "://")) return {without_credentials(channel)};
  const std::lock_guard guard(mutex_);
  if (!bases_.contains(channel)) bases_[channel] = bases_in_info({.arguments = {"info"}, .sources = {{channel}}});
  return bases_[channel];
}

std::string Micromamba::default_base() {
  const std::lock_guard guard(mutex_);
  if (!bases_.contains("")) {
    bases_[""] = bases_in_info({.arguments = {"info"}, .sources = {{"conda-forge"}}, .with_settings = false});
  }
  return bases_[""].front();
}

std::string Micromamba::download_address(const std::string& url, Strings known) {
  std::string address = url;
  const auto mirrored = field_of<std::map<std::string, Strings>>(settings().network, "mirrored_channels");
  for (const auto& [channel, mirrors] : mirrored) {
    const std::string base = bases_of(channel).front();
    if (!mirrors.empty() && url.starts_with(base + "/")) address = mirrors.front() + url.substr(base.size());
  }
  for (std::string& configured : urls_in(settings())) known.push_back(std::move(configured));
  for (std::string& start : known) {
    if (!start.ends_with('/')) start += '/';
    const std::string bare = without_credentials(start);
    if (bare != start && address.starts_with(bare)) return start + address.substr(bare.size());
  }
  return address;
}

Listings Micromamba::solve(const Sources& sources, const Strings& specs, const VirtualPackages& present) {
  Question question{.arguments = {"create", "--dry-run", "--name=solving"}, .sources = sources, .present = present};
  question.arguments.insert(question.arguments.end(), specs.begin(), specs.end());
  Answer answer = ask_channels(question);
  if (answer.complaint) throw Error(Fault::environment, *answer.complaint);
  return std::move(answer.listings);
}

Listings Micromamba::search(const Sources& sources, const Strings& specs) {
  Listings listings;
  for (std::size_t first = 0; first < specs.size(); first += specs_per_search) {
    Question question{.arguments = {"search"}, .sources = sources};
    for (std::size_t index = first; index < std::min(first + specs_per_search, specs.size()); ++index) {
      question.arguments.push_back(specs[index]);
    }
    Answer answer = ask_channels(question);
    std::move(answer.listings.begin(), answer.listings.end(), std::back_inserter(listings));
  }
  return listings;
}

std::optional<std::string> Micromamba::download(const Strings& urls, const fs::path& folder) {
  const fs::path list = folder / "explicit.txt";
  write_file(list, "@EXPLICIT\n" + join(urls, "\n") + "\n", 0600, Durability::cache);
  // --download-only links nothing and runs no script.
  return ask({.arguments = {"create", "--download-only", "--name=fetching", "--file", list},
              .sources = {{"conda-forge"}},
              .packages_folder = folder})
      .complaint;
}

}  // namespace reprobox::images::conda

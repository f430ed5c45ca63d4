#include "runner/model/surroundings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <climits>
#include <ctime>

namespace reprobox {
namespace {

constexpr std::string_view hosts_clock = "host";
constexpr std::string_view kernels_order = "kernel";
constexpr std::int64_t year_2200 = 7'258'118'400;  // the tracer counts nanoseconds in 64 bits

Json read_workdir(const std::string& text) {
  const auto refuse = [&](std::string remedy) { refuse_value("workdir", text, "a usable path", std::move(remedy)); };
  if (!text.starts_with('/')) refuse("It must start with a slash, as /srv/app does.");
  if (contains(text, std::string(1, '\0'))) refuse("A path cannot hold a NUL.");
  Strings names = split(text, "/");
  std::erase(names, ".");
  if (std::ranges::count(names, "..") > 0) refuse("Write it without `..`.");
  if (std::ranges::any_of(names, [](const std::string& name) { return name.size() > NAME_MAX; })) {
    refuse(fmt::format("Linux allows {} bytes in one name.", NAME_MAX));
  }
  std::string path = "/" + join(names, "/");
  constexpr std::size_t longest = PATH_MAX - NAME_MAX - 16;
  if (path.size() > longest) refuse(fmt::format("Over {} bytes it leaves no room for a file's name.", longest));
  for (const char* folder : {"/proc", "/sys", "/dev", "/.reprobox"}) {
    if (is_beneath(path, folder)) refuse(fmt::format("The sandbox fills {} itself.", folder));
  }
  return path;
}

Json read_clock_value(const std::string& text) {
  if (to_lower(text) == hosts_clock) return hosts_clock;
  const std::optional<std::int64_t> moment = parse_moment(text);
  if (!moment) {
    refuse_value("clock", text, "a time", "Write a day of the calendar, as 2040-01-01 or 2040-01-01T12:00:00Z.");
  }
  if (*moment < 0 || *moment >= year_2200) {
    refuse_value("clock", text, "a usable time", "The clock can be set from 1970 to 2199.");
  }
  return moment_text(*moment);
}

Json read_dir_order(const std::string& text) {
  std::string word = to_lower(text);
  if (word == "sorted" || word == "reversed" || word == kernels_order) return word;
  refuse_value("dir_order", text, "an order", "Write sorted or reversed.");
}

}  // namespace

Setting workdir_setting() {
  return {"workdir", read_workdir, [](const Json& value, sandbox::Spec& spec) { value.get_to(spec.folder); },
          work_folder};
}

Setting clock_setting() {
  const auto apply = [](const Json& value, sandbox::Spec& spec) {
    spec.system.clock = parse_moment(value_text(value));
  };
  return {"clock", read_clock_value, apply, hosts_clock};
}

Setting dir_order_setting() {
  const auto apply = [](const Json& value, sandbox::Spec& spec) {
    using enum sandbox::DirOrder;
    spec.system.dir_order = value == "sorted" ? sorted : value == "reversed" ? reversed : kernel;
  };
  return {"dir_order", read_dir_order, apply, kernels_order};
}

std::optional<std::int64_t> parse_moment(std::string_view text) {
  static const RE2 form(
      R"((?i)(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)");
  std::array<std::string, 9> parts;
  auto& [year, month, day, hour, minute, second, sign, zone_hours, zone_minutes] = parts;
  if (!RE2::FullMatch(trim(text), form, &year, &month, &day, &hour, &minute, &second, &sign, &zone_hours,
                      &zone_minutes)) {
    return std::nullopt;
  }
  const auto number = [](const std::string& digits) { return static_cast<int>(parse_number(digits).value_or(0)); };
  const std::chrono::year_month_day date = std::chrono::year(number(year)) / number(month) / number(day);
  if (!date.ok() || number(hour) > 23 || number(minute) > 59 || number(second) > 59 || number(zone_hours) > 23 ||
      number(zone_minutes) > 59) {
    return std::nullopt;
  }
  const std::int64_t zone = (sign == "-" ? -1 : 1) * (number(zone_hours) * 60L + number(zone_minutes));
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return ((days * 24 + number(hour)) * 60 + number(minute) - zone) * 60 + number(second);
}

std::string moment_text(std::int64_t moment) {
  const std::time_t time = moment;
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&time, &utc));
  return text.data();
}

bool asks_for_tracer(const Environment& environment) {
  return environment.contains(clock_id) || environment.contains(dir_order_id);
}

Environment with_tracer(Environment environment) {
  environment.emplace(clock_id, hosts_clock);
  return environment;
}

std::string workdir_of(const Environment& environment) {
  const auto entry = environment.find(workdir_id);
  return entry == environment.end() ? std::string(work_folder) : value_text(entry->second);
}

std::string real_workdir_of(const Environment& environment) {
  constexpr int most_links = 40;
  Strings ahead = split(workdir_of(environment), "/");
  fs::path here = "/";
  for (int links = 0; !ahead.empty();) {
    const fs::path next = ahead.front() == ".."  ? here.parent_path()
                          : ahead.front() == "." ? here
                                                 : here / ahead.front();
    ahead.erase(ahead.begin());
    const auto entry = environment.find(file_id(next.native()));
    if (entry == environment.end() || !entry->second.contains("link") || ++links > most_links) {
      here = next;
      continue;
    }
    const std::string target = entry->second.at("link");
    const Strings names = split(target, "/");
    ahead.insert(ahead.begin(), names.begin(), names.end());
    if (target.starts_with('/')) here = "/";
  }
  return here;
}

std::string real_workdir_of(const Trial& trial) {
  std::error_code absent;
  const fs::path real = trial.pins ? fs::path() : fs::canonical(workdir_of(trial.environment), absent);
  return real.empty() ? real_workdir_of(trial.environment) : real.native();
}

std::string with_folder_replaced(const std::string& text, const std::string& from, const std::string& to) {
  if (from == to || from == "/") return text;
  const auto is_in_a_name = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || contains("_-", {&text[at], 1}));
  };
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, std::max(at + 1, done))) {
    if (is_in_a_name(at - 1) || is_in_a_name(at + from.size())) continue;
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result.append(text, done);
}

bool compares_with_clean(const Manifest& manifest) {
  const auto is_local = [](const auto& entry) {
    return entry.first.kind() == DeltaKind::file && is_local_file(entry.second);
  };
  return manifest.own.request.os == "host" && std::ranges::any_of(manifest.own.environment, is_local);
}

}  // namespace reprobox

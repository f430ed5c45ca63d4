#include "images/pip/install_order.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace reprobox::images::pip {
namespace {

using Waiting = std::map<std::string, std::set<std::string>, std::greater<>>;  // each name, and what it waits for

std::string name_on_a_cycle(const Waiting& waiting) {
  std::set<std::string> passed;
  std::string name = waiting.begin()->first;
  while (passed.insert(name).second) name = *waiting.at(name).begin();
  return name;
}

}  // namespace

std::string needed_name(const std::string& dependency) {
  return dependency.substr(0, dependency.find_first_of("<>=!~"));
}

// pip goes in rounds. Each takes the packages that wait for nothing, from Z to A. What is installed already counts in
// the first round. Where pip breaks a cycle is not promised.
Packages in_install_order(const Packages& packages) {
  std::map<std::string, const Package*> by_name;
  Waiting waiting;
  for (const Package& package : packages) {
    by_name[package.name] = &package;
    waiting[package.name];
    for (const std::string& dependency : package.depends) {
      waiting[needed_name(dependency)];
      waiting[package.name].insert(needed_name(dependency));
    }
  }
  Packages ordered;
  while (!waiting.empty()) {
    Strings round;
    for (const auto& [name, needed] : waiting) {
      if (needed.empty()) round.push_back(name);
    }
    if (round.empty()) round = {name_on_a_cycle(waiting)};
    for (const std::string& name : round) {
      waiting.erase(name);
      if (by_name.contains(name)) ordered.push_back(*by_name[name]);
    }
    for (auto& [name, needed] : waiting) {
      std::erase_if(needed, [&](const std::string& other) { return !waiting.contains(other); });
    }
  }
  return ordered;
}

}  // namespace reprobox::images::pip

// Work that may take long, and says nothing meanwhile.
#pragma once

#include <cstddef>
#include <string>

namespace reprobox::progress {

// From now on a thread, started when first needed, shows slow steps, and writes the status to a stderr that is no
// terminal. Only the program asks for it, as a process that forks or enters namespaces must have no such thread.
void show_slow_steps();

// Once it has lasted two seconds, its text and its age are shown beside the status, until the object goes. Where
// several are under way, the newest that is old enough is shown.
class Step {
 public:
  explicit Step(std::string text);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step();

 private:
  std::size_t number_;
};

}  // namespace reprobox::progress

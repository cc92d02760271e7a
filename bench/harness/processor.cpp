#include "bench/harness/processor.h"

#include <fstream>

namespace bench {
namespace {

// The value of the first line that reads "key: value", or "".
std::string cpu_info(const std::string &key) {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        std::erase_if(line, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
        if (line.starts_with(key + ": ")) return line.substr(key.size() + 2);
    }
    return "";
}

std::string describe() {
    std::string name = cpu_info("model name"), family = cpu_info("cpu family");
    if (name.empty()) name = "an unnamed processor";
    if (family.empty()) return name;
    return name + " (family " + family + ", model " + cpu_info("model") + ")";
}

} // namespace

const std::string &processor() {
    static const std::string description = describe();
    return description;
}

} // namespace bench

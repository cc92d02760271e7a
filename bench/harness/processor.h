#pragma once

#include <string>

namespace bench {

// Such as "AMD EPYC (family 25, model 1)": a virtual machine may give no more of a name than that.
// It holds nothing that JSON would have to escape.
const std::string &processor();

} // namespace bench

#include "addons/system/browser.h"
#include "addons/system/windows/wide.h"

#include <shellapi.h>

bool evecs__browser_open(const char *address) {
    wchar_t *wide = widened(address);
    // It returns an error's code, or else any number above 32.
    bool opened = worked((INT_PTR)ShellExecuteW(NULL, L"open", wide, NULL, NULL, SW_SHOW) > 32);
    evecs_free(wide);
    return opened;
}

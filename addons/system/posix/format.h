// What depends on the format of the system's libraries.
#pragma once

#include "addons/system/images.h"

// By this word a library asks for others beside it.
#ifdef __APPLE__
#define OWN_FOLDER "@loader_path"
#else
#define OWN_FOLDER "ORIGIN"
#endif

// Edits a whole library so that it shares no static with its earlier versions.
void evecs__library_unshare(char *bytes, size_t size);

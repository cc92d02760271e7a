// The inspector's files, which the build compiles in from inspector/.
#include "inspector.h"

#include "embedded.h"

static const rpc_page_file page_files[] = {EMBEDDED_FILES};

// With trusted types and no policy, the browser refuses to turn any string into markup.
const rpc_header evecs__rpc_page_guards[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"},
    {0},
};

const rpc_page_file *evecs__rpc_page_file(const char *path) {
    if (*path != '/') return NULL;
    const char *name = path[1] ? path + 1 : "index.html";
    for (size_t i = 0; i < sizeof page_files / sizeof *page_files; i++)
        if (strcmp(page_files[i].name, name) == 0) return &page_files[i];
    return NULL;
}

const char *evecs__rpc_media_type(const rpc_page_file *file) {
    const char *ending = strrchr(file->name, '.');
    if (strcmp(ending, ".js") == 0) return "text/javascript; charset=utf-8";
    if (strcmp(ending, ".css") == 0) return "text/css; charset=utf-8";
    return strcmp(ending, ".svg") == 0 ? "image/svg+xml" : "text/html; charset=utf-8";
}

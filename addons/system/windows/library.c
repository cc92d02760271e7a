#include "addons/system/images.h"
#include "addons/system/windows/wide.h"

const char *const evecs__library_names[] = {"mod." PROCESSOR_NAME ".dll", "mod.dll", NULL};

struct open_library {
    HMODULE module;
    char *scratch, *copy; // which cannot be removed while it is loaded; the second an stb_ds array
};

static bool is_blank(library_image image, uint64_t offset, uint64_t size) {
    while (size && !image.bytes[offset + size - 1]) size--;
    return !size;
}

// Some programs set a file's length first. Its last section or its table of symbols is then blank.
bool evecs__library_is_whole(library_image image) {
    IMAGE_DOS_HEADER start;
    struct {
        DWORD signature;
        IMAGE_FILE_HEADER file;
    } header;
    if (!image_read(image, 0, &start, sizeof start) || start.e_magic != IMAGE_DOS_SIGNATURE ||
        !image_read(image, (uint64_t)start.e_lfanew, &header, sizeof header) ||
        header.signature != IMAGE_NT_SIGNATURE)
        return false;
    uint64_t at = (uint64_t)start.e_lfanew + sizeof header + header.file.SizeOfOptionalHeader;
    IMAGE_SECTION_HEADER section = {0};
    for (size_t i = 0; i < header.file.NumberOfSections; i++, at += sizeof section)
        if (!image_read(image, at, &section, sizeof section) ||
            !image_has(image, section.PointerToRawData, section.SizeOfRawData))
            return false;
    if (is_blank(image, section.PointerToRawData, section.SizeOfRawData)) return false;
    if (!header.file.PointerToSymbolTable) return true;
    // The symbols' names come after them, start with their own length, and end with one zero.
    at = header.file.PointerToSymbolTable +
         (uint64_t)header.file.NumberOfSymbols * IMAGE_SIZEOF_SYMBOL;
    DWORD length;
    return image_read(image, at, &length, sizeof length) && length >= sizeof length &&
           image_has(image, at, length) &&
           (length == sizeof length || image.bytes[at + length - 2]);
}

static void explain_load(DWORD error, char **why) {
    if (error == ERROR_PROC_NOT_FOUND)
        evecs_printf(why,
                     "it calls a function that is not there (this host runs evecs %s; was the "
                     "mod built for another?)",
                     EVECS_VERSION);
    else if (error == ERROR_MOD_NOT_FOUND)
        evecs_printf(why, "it needs a DLL that is neither in its folder nor beside the program");
    else if (error == ERROR_BAD_EXE_FORMAT) evecs_printf(why, "it is for another processor");
    else evecs_printf(why, "Windows gives error %lu", error);
}

// Neither the copy's folder, nor the working one, nor PATH is searched for the DLLs that it needs.
static HMODULE load_copy(const char *copy, const char *folder, char **why) {
    wchar_t *file = wide_path(copy), *its_folder = wide_path(folder);
    DLL_DIRECTORY_COOKIE searched = AddDllDirectory(its_folder);
    DWORD dialogs;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &dialogs);
    HMODULE module = LoadLibraryExW(file, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!module) explain_load(GetLastError(), why);
    SetThreadErrorMode(dialogs, NULL);
    if (searched) RemoveDllDirectory(searched);
    evecs_free(file);
    evecs_free(its_folder);
    return module;
}

open_library *evecs__library_open(library_image image, const char *name, const char *folder,
                                  char **why) {
    if (!GetModuleHandleW(L"evecs.dll")) {
        evecs_printf(why, "this host has evecs linked in, and a mod in C needs to share evecs.dll");
        return NULL;
    }
    char *scratch = scratch_for_copy("TMP", why);
    if (!scratch) return NULL;
    open_library *library = evecs_zalloc(sizeof *library);
    library->scratch = scratch;
    evecs_printf(&library->copy, "%s/mod-%s.dll", scratch, name);
    if (image_write(image, library->copy, why))
        library->module = load_copy(library->copy, folder, why);
    if (library->module) return library;
    evecs__library_close(library);
    return NULL;
}

void evecs__library_close(open_library *library) {
    if (library->module) FreeLibrary(library->module);
    evecs__disk_remove(library->copy);
    evecs__disk_remove(library->scratch);
    arrfree(library->copy);
    evecs_free(library->scratch);
    evecs_free(library);
}

void *evecs__library_find(open_library *library, const char *symbol) {
    return (void *)(uintptr_t)GetProcAddress(library->module, symbol);
}

bool evecs__library_has_own_engine(open_library *library) {
    return GetProcAddress(library->module, "evecs_report");
}

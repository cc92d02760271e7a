#include "addons/system/posix/format.h"

#ifdef __APPLE__

const char *const evecs__library_names[] = {"mod." PROCESSOR_NAME ".dylib", "mod.dylib", NULL};

// Its loader checks the lengths itself.
bool evecs__library_is_whole(library_image image) { return image.size; }

void evecs__library_unshare(char *bytes, size_t size) { (void)bytes, (void)size; }

#else

#include <link.h>

const char *const evecs__library_names[] = {"mod." PROCESSOR_NAME ".so", "mod.so", NULL};

// dlopen maps what the headers promise, and touching a part that is not there raises SIGBUS.
// Linkers put the table of sections last, so a file that has it is written to its end.
bool evecs__library_is_whole(library_image image) {
    ElfW(Ehdr) header;
    if (!image_read(image, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    if (header.e_ehsize != sizeof header) return true; // for another machine, as dlopen will say
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!image_read(image, header.e_phoff + i * sizeof segment, &segment, sizeof segment) ||
            !image_has(image, segment.p_offset, segment.p_filesz))
            return false;
    }
    if (header.e_shnum == 0) return true;
    ElfW(Shdr) last;
    uint64_t at = header.e_shoff + (header.e_shnum - 1U) * sizeof last;
    return image_read(image, at, &last, sizeof last) && last.sh_type != SHT_NULL;
}

// g++ marks inline and template statics unique. The process then has one of each, and the library
// that brought it can never be unloaded. Other compilers make them weak, and so does this.
void evecs__library_unshare(char *bytes, size_t size) {
    library_image image = {bytes, size};
    ElfW(Ehdr) header;
    if (!image_read(image, 0, &header, sizeof header) || header.e_ehsize != sizeof header) return;
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section;
        if (!image_read(image, header.e_shoff + i * sizeof section, &section, sizeof section) ||
            section.sh_type != SHT_DYNSYM || !image_has(image, section.sh_offset, section.sh_size))
            continue;
        for (size_t k = 0; k < section.sh_size / sizeof(ElfW(Sym)); k++) {
            unsigned char *info = (unsigned char *)bytes + section.sh_offset +
                                  k * sizeof(ElfW(Sym)) + offsetof(ElfW(Sym), st_info);
            if (ELF32_ST_BIND(*info) == STB_GNU_UNIQUE)
                *info = (unsigned char)ELF32_ST_INFO(STB_WEAK, *info);
        }
    }
}

#endif

#define _CRT_RAND_S
#include "addons/system/disk_parts.h"
#include "addons/system/windows/wide.h"

#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <sddl.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static const double ticks_per_second = 1e7;

static uint64_t joined(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

double evecs__time_of_day(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (double)joined(now.dwHighDateTime, now.dwLowDateTime) / ticks_per_second;
}

typedef struct opening {
    DWORD access, sharing, creation, flags;
    SECURITY_ATTRIBUTES *security;
} opening;

static const opening to_look = {FILE_READ_ATTRIBUTES, SHARE_ALL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, NULL};

// NULL on failure.
static HANDLE open_handle(const char *path, opening how) {
    wchar_t *wide = wide_path(path);
    HANDLE file =
        CreateFileW(wide, how.access, how.sharing, how.security, how.creation, how.flags, NULL);
    if (!worked(file != INVALID_HANDLE_VALUE)) file = NULL;
    evecs_free(wide);
    return file;
}

static FILE *open_stream(const char *path, opening how) {
    HANDLE handle = open_handle(path, how);
    if (!handle) {
        int cause = errno;
        errno = cause == EACCES && evecs__disk_facts(path).kind == FOLDER ? EISDIR : cause;
        return NULL;
    }
    bool reading = how.access == GENERIC_READ;
    int descriptor = _open_osfhandle((intptr_t)handle, _O_NOINHERIT | (reading ? _O_RDONLY : 0));
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, reading ? "rb" : "wb");
    if (descriptor < 0) CloseHandle(handle);
    else if (!file) _close(descriptor);
    return file;
}

file_facts evecs__disk_facts(const char *path) {
    HANDLE handle = open_handle(path, to_look);
    if (!handle) return (file_facts){.kind = NO_FILE, .stamp = 1};
    BY_HANDLE_FILE_INFORMATION file;
    FILE_BASIC_INFO times;
    bool on_disk = GetFileType(handle) == FILE_TYPE_DISK &&
                   GetFileInformationByHandle(handle, &file) &&
                   GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times);
    CloseHandle(handle);
    if (!on_disk) return (file_facts){.kind = OTHER_FILE, .stamp = 1};
    // Some file systems keep no time of change.
    LARGE_INTEGER changed = times.ChangeTime.QuadPart ? times.ChangeTime : times.LastWriteTime;
    uint64_t size = joined(file.nFileSizeHigh, file.nFileSizeLow);
    uint64_t facts[] = {file.dwVolumeSerialNumber, joined(file.nFileIndexHigh, file.nFileIndexLow),
                        size, (uint64_t)times.LastWriteTime.QuadPart, (uint64_t)changed.QuadPart};
    return (file_facts){.kind =
                            file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FOLDER : PLAIN_FILE,
                        .size = size,
                        .identity = hash_of_words(facts, 2),
                        .stamp = hash_of_words(facts, sizeof facts / sizeof *facts) | 2,
                        .settled_at = (double)changed.QuadPart / ticks_per_second +
                                      settling_time(changed.QuadPart % (LONGLONG)ticks_per_second)};
}

// Of a link itself.
static DWORD attributes_of(const char *path) {
    wchar_t *wide = wide_path(path);
    DWORD attributes = GetFileAttributesW(wide);
    worked(attributes != INVALID_FILE_ATTRIBUTES);
    evecs_free(wide);
    return attributes;
}

bool evecs__disk_is_vacant(const char *path) {
    return attributes_of(path) == INVALID_FILE_ATTRIBUTES && errno == ENOENT;
}

bool evecs__disk_may_write(const char *path) {
    opening to_try = to_look;
    to_try.access = FILE_WRITE_DATA; // which for a folder is the right to add a file
    HANDLE handle = open_handle(path, to_try);
    if (handle) CloseHandle(handle);
    return handle || errno == EBUSY; // as it is for a moment while another program reads it
}

// Frees `wide`.
static char *with_forward_slashes(wchar_t *wide) {
    wchar_t *start = wide;
    if (!wcsncmp(wide, L"\\\\?\\UNC\\", 8)) *(start += 6) = '\\';
    else if (!wcsncmp(wide, L"\\\\?\\", 4)) start += 4;
    char *path = narrowed(start);
    evecs_free(wide);
    for (char *slash = path; (slash = strchr(slash, '\\'));) *slash = '/';
    return path;
}

char *evecs__disk_real_path(const char *path) {
    HANDLE handle = open_handle(path, to_look);
    if (!handle) return NULL;
    DWORD size = GetFinalPathNameByHandleW(handle, NULL, 0, 0);
    // Some drives, such as those in memory, have no final names.
    wchar_t *real = size ? evecs_zalloc((size + 1) * sizeof *real) : wide_path(path);
    if (size) GetFinalPathNameByHandleW(handle, real, size + 1, 0);
    CloseHandle(handle);
    return with_forward_slashes(real);
}

bool evecs__disk_is_slash(char character) { return character == '/' || character == '\\'; }

FILE *evecs__disk_open(const char *path, file_use use) {
    DWORD creation = use == TO_READ ? OPEN_EXISTING : use == TO_CREATE ? CREATE_NEW : CREATE_ALWAYS;
    return open_stream(path, (opening){.access = use == TO_READ ? GENERIC_READ : GENERIC_WRITE,
                                       .sharing = SHARE_ALL,
                                       .creation = creation});
}

ptrdiff_t evecs__disk_read_some(FILE *file, char *bytes, unsigned size) {
    return _read(_fileno(file), bytes, size);
}

// A draft shares no writing, which is its lock, and shares deletion, so it can move while open.
static const opening to_draft = {GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, CREATE_ALWAYS,
                                 0, NULL};

FILE *evecs__disk_draft(const char *draft, const char *path) {
    (void)path; // a file takes its permissions from its folder
    return open_stream(draft, to_draft);
}

// No file can be replaced while it is open, as it often is for a moment to scanners and indexers.
bool evecs__disk_sync_and_move(FILE *file, const char *from, const char *to) {
    enum { TRIES = 40, MILLISECONDS_BETWEEN = 25 };
    if (_commit(_fileno(file))) return false;
    wchar_t *source = wide_path(from), *target = wide_path(to);
    bool moved = false;
    for (int tries = 1; !moved && tries <= TRIES; tries++) {
        if (tries > 1) Sleep(MILLISECONDS_BETWEEN);
        moved =
            worked(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
        if (!moved && errno != EACCES && errno != EBUSY) break;
    }
    evecs_free(source);
    evecs_free(target);
    return moved;
}

// The move was written through.
bool evecs__disk_sync_folder(const char *folder) { return (void)folder, true; }

typedef struct user_identity {
    TOKEN_USER token; // which points into the room
    BYTE room[SECURITY_MAX_SID_SIZE];
} user_identity;

static bool identify_user(user_identity *user) {
    HANDLE token;
    if (!worked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))) return false;
    bool known = worked(GetTokenInformation(token, TokenUser, user, sizeof *user, &(DWORD){0}));
    CloseHandle(token);
    return known;
}

// Its descriptor is for LocalFree, and NULL on failure.
static SECURITY_ATTRIBUTES for_owner_alone(void) {
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    user_identity user;
    char *name, *rights = NULL;
    if (!identify_user(&user) || !worked(ConvertSidToStringSidA(user.token.User.Sid, &name)))
        return security;
    evecs_printf(&rights, "O:%sD:P(A;OICI;FA;;;%s)", name, name);
    worked(ConvertStringSecurityDescriptorToSecurityDescriptorA(
        rights, SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL));
    arrfree(rights);
    LocalFree(name);
    return security;
}

static bool append_unguessable(char **text) {
    unsigned long long bits;
    if (!evecs__random_bytes(&bits, sizeof bits)) return false;
    evecs_printf(text, "%016llx", bits);
    return true;
}

bool evecs__disk_write_private(const char *path, const char *text) {
    SECURITY_ATTRIBUTES security = for_owner_alone();
    opening to_hide = to_draft;
    to_hide.creation = CREATE_NEW;
    to_hide.security = &security;
    char *draft = NULL;
    evecs_printf(&draft, "%s.", path);
    bool ready = security.lpSecurityDescriptor && append_unguessable(&draft);
    FILE *file = ready ? open_stream(draft, to_hide) : NULL;
    bool written = file && fputs(text, file) >= 0;
    if (written) written = evecs__disk_commit(file, draft, path);
    else if (file) evecs__disk_discard(file, draft);
    LocalFree(security.lpSecurityDescriptor);
    arrfree(draft);
    return written;
}

bool evecs__disk_is_private(const char *path) {
    if (attributes_of(path) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT))
        return false;
    user_identity user;
    wchar_t *wide = wide_path(path);
    PSID owner = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    bool same = identify_user(&user) &&
                !GetNamedSecurityInfoW(wide, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner,
                                       NULL, NULL, NULL, &descriptor) &&
                owner && EqualSid(owner, user.token.User.Sid);
    LocalFree(descriptor);
    evecs_free(wide);
    return same;
}

bool evecs__disk_make_folder(const char *path) {
    wchar_t *wide = wide_path(path);
    bool made = worked(CreateDirectoryW(wide, NULL));
    evecs_free(wide);
    return made;
}

bool evecs__disk_remove(const char *path) {
    bool is_folder = attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY;
    wchar_t *wide = wide_path(path);
    bool removed = worked(is_folder ? RemoveDirectoryW(wide) : DeleteFileW(wide));
    evecs_free(wide);
    return removed;
}

char *evecs__disk_temporary(void) {
    wchar_t *folder = evecs_zalloc((MAX_PATH + 2) * sizeof *folder);
    DWORD length = GetTempPathW(MAX_PATH + 2, folder);
    if (length && length <= MAX_PATH + 1) folder[length - 1] = '\0'; // its slash
    return with_forward_slashes(folder);
}

char *evecs__disk_make_scratch(const char *purpose) {
    SECURITY_ATTRIBUTES security = for_owner_alone();
    char *parent = evecs__disk_temporary(), *name = NULL, *folder = NULL;
    evecs_printf(&name, "%s/evecs-%s-", parent, purpose);
    if (security.lpSecurityDescriptor && append_unguessable(&name)) {
        wchar_t *wide = wide_path(name);
        if (worked(CreateDirectoryW(wide, &security))) folder = evecs_strdup(name);
        evecs_free(wide);
    }
    LocalFree(security.lpSecurityDescriptor);
    arrfree(name);
    evecs_free(parent);
    return folder;
}

struct folder_listing {
    HANDLE search;
    WIN32_FIND_DATAW entry;
    bool has_entry; // that is still to be handed out
    char *name;
};

folder_listing *evecs__disk_list(const char *folder) {
    file_facts facts = evecs__disk_facts(folder);
    if (facts.kind != FOLDER) {
        if (facts.kind != NO_FILE) errno = ENOTDIR;
        return NULL;
    }
    char *pattern = NULL;
    evecs_printf(&pattern, "%s/*", folder);
    wchar_t *wide = wide_path(pattern);
    folder_listing *listing = evecs_zalloc(sizeof *listing);
    listing->search = FindFirstFileW(wide, &listing->entry);
    listing->has_entry = worked(listing->search != INVALID_HANDLE_VALUE);
    evecs_free(wide);
    arrfree(pattern);
    if (listing->has_entry) return listing;
    evecs_free(listing);
    return NULL;
}

const char *evecs__disk_next(folder_listing *listing) {
    while (listing && listing->has_entry) {
        evecs_free(listing->name);
        listing->name = narrowed(listing->entry.cFileName);
        listing->has_entry = FindNextFileW(listing->search, &listing->entry);
        if (strcmp(listing->name, ".") != 0 && strcmp(listing->name, "..") != 0)
            return listing->name;
    }
    return NULL;
}

void evecs__disk_close(folder_listing *listing) {
    if (!listing) return;
    FindClose(listing->search);
    evecs_free(listing->name);
    evecs_free(listing);
}

bool evecs__random_bytes(void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        unsigned bits;
        if (rand_s(&bits)) return false;
        ((unsigned char *)bytes)[i] = (unsigned char)bits;
    }
    return true;
}

// The files of a history, in its working folder.
#pragma once

#include "editions.h"

// An stb_ds array, with a zero byte past its end.
char *read_file(const char *path);

void remove_tree(const char *path); // if it is there
void make_empty_folder(const char *path);

// Puts `edition` in the place of `old` in a folder of mods. Either may be NULL.
void replace_mod(const char *folder, const Edition *old, const Edition *edition);

// Takes out of a save what its systems have seen of changes.
void drop_seen(const char *path);

// Fails with the first line in which the two files differ.
void require_same_files(const char *path, const char *other, const char *promise);

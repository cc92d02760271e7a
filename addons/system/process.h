// What the command needs of its process.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// Makes the standard streams prompt, and bytes of UTF-8. Returns the arguments in UTF-8.
char **evecs__process_begin(char **arguments);

bool evecs__process_shows_colour(void); // on standard error

// Returns the real standard output, or NULL with errno. From now on whatever anyone prints goes to
// standard error, and writing to a closed pipe is only an error.
FILE *evecs__process_take_output(void);

// Reads some of standard input, without stdio's buffer. Returns 0 at its end.
size_t evecs__process_read_input(char *bytes, size_t size);
bool evecs__process_has_input(void); // so that reading would not block

// From now on Ctrl-C and its like only ask. A second Ctrl-C ends a run that is stuck.
void evecs__process_catch_stops(void);
bool evecs__process_should_stop(void);

// `last_words` runs once, on a thread that crashes, and then the process ends as it would have.
void evecs__process_catch_crashes(void (*last_words)(const char *cause));

// These, and evecs__disk_remove, are safe in it. The second leaves zeros where it reads nothing.
void evecs__process_write_error(const char *text);
void evecs__process_read_start(const char *path, char *bytes, size_t size);

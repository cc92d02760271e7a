# A mod takes only the headers of evecs: its host supplies the engine, on Windows as evecs.dll.
# The library gets its name once it is whole, so that a running game never sees half of it.
CFLAGS ?= -O2 -g -Wall -Wextra

ifeq ($(OS),Windows_NT)
library = mod.dll
flags = $$(pkg-config --cflags --libs evecs-mods)
else ifeq ($(shell uname),Darwin)
library = mod.dylib
flags = -fvisibility=hidden -undefined dynamic_lookup $$(pkg-config --cflags evecs)
else
library = mod.so
flags = -fPIC -fvisibility=hidden $$(pkg-config --cflags evecs)
endif

# Without fused multiply-adds, every processor rounds alike.
$(library): $(wildcard *.c *.h)
	$(CC) -shared -ffp-contract=off $(CFLAGS) *.c $(flags) $(LDFLAGS) -o .$@
	mv .$@ $@

# A mod takes only the headers of evecs: its host supplies the engine.
# The library gets its name once it is whole, so that a running game never sees half of it.
CFLAGS ?= -O2 -g -Wall -Wextra

mod.so: $(wildcard *.c *.h)
	$(CC) -shared -fPIC -fvisibility=hidden $(CFLAGS) $$(pkg-config --cflags evecs) *.c -o .$@
	mv .$@ $@

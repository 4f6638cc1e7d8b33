# The benchlog command. It needs libpq and libzstd, and nothing of the server.
PG_CONFIG ?= pg_config
CFLAGS ?= -g -O2 -Wall

# Distributions keep a server's programs under /usr but off the PATH, so the command goes into /usr/local.
# A server elsewhere, as in a conda environment, has a prefix of its own, and the command joins it.
server_prefix := $(shell dirname "$$($(PG_CONFIG) --bindir)")
PREFIX ?= $(if $(filter /usr /usr/%,$(server_prefix)),/usr/local,$(server_prefix))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(shell dirname '$(BINDIR)')/share
MANDIR ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions

version := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" ../benchlog.control)
includedir := $(shell $(PG_CONFIG) --includedir)
libdir := $(shell $(PG_CONFIG) --libdir)
objects = $(patsubst %.c,%.o,$(sort $(wildcard *.c)))

ifeq ($(filter /usr/lib%,$(libdir)),)
rpath = -Wl,-rpath,$(libdir)
endif

all: benchlog benchlog.1

benchlog: $(objects)
	$(CC) $(CFLAGS) $(COPT) $(LDFLAGS) -o $@ $^ -L$(libdir) $(rpath) -lpq -lzstd

%.o: %.c $(wildcard *.h) ../benchlog.control
	$(CC) $(CFLAGS) $(COPT) $(CPPFLAGS) -D_GNU_SOURCE -DCOMMAND_VERSION='"$(version)"' \
		-I$(includedir) -c -o $@ $<

benchlog.1: benchlog manual.awk
	awk -v program=./benchlog -v version=$(version) -f manual.awk > $@

# The extension's makefile sets LINKDIR, so that the command is also found beside the server's programs.
install: all
	install -D -m 755 benchlog '$(DESTDIR)$(BINDIR)/benchlog'
	install -D -m 644 benchlog.1 '$(DESTDIR)$(MANDIR)/man1/benchlog.1'
	install -D -m 644 completion.bash '$(DESTDIR)$(BASHDIR)/benchlog'
	install -D -m 644 completion.zsh '$(DESTDIR)$(ZSHDIR)/_benchlog'
ifdef LINKDIR
	mkdir -p '$(DESTDIR)$(LINKDIR)'
	[ '$(DESTDIR)$(LINKDIR)' -ef '$(DESTDIR)$(BINDIR)' ] || \
		ln -sfr '$(DESTDIR)$(BINDIR)/benchlog' '$(DESTDIR)$(LINKDIR)/benchlog'
endif

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/benchlog' '$(DESTDIR)$(MANDIR)/man1/benchlog.1' \
		'$(DESTDIR)$(BASHDIR)/benchlog' '$(DESTDIR)$(ZSHDIR)/_benchlog' \
		$(if $(LINKDIR),'$(DESTDIR)$(LINKDIR)/benchlog')

clean:
	rm -f benchlog benchlog.1 *.o

.PHONY: all install uninstall clean
.DELETE_ON_ERROR:

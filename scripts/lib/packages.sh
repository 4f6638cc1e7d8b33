# shellcheck shell=bash
# Installs Debian or Ubuntu packages that are missing.

# install_packages NAME...
install_packages() {
	local name missing=() sudo=()

	# Elsewhere the user brings the dependencies, and the build names any that is absent.
	command -v apt-get >/dev/null || return 0
	for name; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
			missing+=("$name")
	done
	((${#missing[@]})) || return 0

	echo "Installing missing packages: ${missing[*]}" >&2
	((EUID == 0)) || sudo=(sudo)
	if ((EUID != 0)) && ! command -v sudo >/dev/null; then
		echo "That needs root. Ask for: apt-get install ${missing[*]}" >&2
		return 1
	fi
	# apt-get fails while another runs, so scripts that run side by side take turns.
	quietly flock /etc/apt "${sudo[@]}" apt-get update
	quietly flock /etc/apt "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# Node.js often comes from elsewhere than the distribution.
install_npm() {
	command -v npm >/dev/null || install_packages npm
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}

# The newest server that is installed, else the one that the distribution ships.
packaged_major() {
	local newest
	newest=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | cut -d/ -f5 | sort -n | tail -n 1)
	if ((${newest:-0} >= 15)); then
		echo "$newest"
	else
		install_packages postgresql-common
		sh /usr/share/postgresql-common/supported-versions 2>/dev/null | tail -n 1
	fi
}

# Installs what the build needs and, unless PG_CONFIG names one, a server. Sets PG_CONFIG.
install_build_packages() {
	local major

	install_packages gcc make libc6-dev pkg-config libpcre2-dev libicu-dev libisal-dev libzstd-dev \
		liblzma-dev libbz2-dev libarchive-dev libcsv-dev libexpat1-dev
	install_npm
	if [[ -z ${PG_CONFIG:-} ]] && command -v apt-get >/dev/null; then
		major=$(packaged_major)
		if ((major < 15)); then
			echo "benchlog needs PostgreSQL 15 or later; this system ships $major." \
				"Install a newer one, or set PG_CONFIG." >&2
			return 1
		fi
		install_packages "postgresql-$major" "postgresql-server-dev-$major" libpq-dev
		PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
	fi
	export PG_CONFIG=${PG_CONFIG:-pg_config}
}

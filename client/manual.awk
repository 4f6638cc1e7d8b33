# Writes the manual page from what the program's --help prints, so that the two cannot differ.
#   awk -v program=./benchlog -v version=1.1 -f manual.awk

function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return "\\&" text
}

# Starts or ends lines that keep their layout.
function set_literal(wanted) {
	if (wanted != is_literal)
		print wanted ? ".RS\n.nf" : ".fi\n.RE"
	is_literal = wanted
}

function print_item(term, text) {
	print ".TP\n\\fB" escaped(term) "\\fR\n" escaped(text)
}

# The help sets exit codes in two columns. The page lists them in order.
function keep_statuses(line,    cells, count, i) {
	count = split(line, cells, /  +/)
	for (i = 2; i < count; i += 2)
		statuses[cells[i]] = cells[i + 1]
}

function end_paragraph(    code) {
	for (code = 0; code <= 9; code++)
		if (code in statuses)
			print_item(code, statuses[code])
	split("", statuses)
	set_literal(0)
	is_in_options = 0
}

function print_line(line,    term) {
	if (line ~ /^  (-[A-Za-z], |    )--/) {
		sub(/^ +/, "", line)
		match(line, /^(-., )?[^ ]+/)
		term = substr(line, 1, RLENGTH)
		line = substr(line, RLENGTH + 1)
		sub(/^ +/, "", line)
		print_item(term, line)
		is_in_options = 1
	} else if (line ~ /^  [0-9]  /)
		keep_statuses(line)
	else if (line == "") {
		end_paragraph()
		print ".PP"
	} else {
		set_literal(line ~ /^ / && !is_in_options)
		sub(is_literal ? "^  " : "^ +", "", line)
		print escaped(line)
	}
}

# Prints one subcommand's help, and keeps the connection options, which are the same in each.
function print_subcommand(name,    help, line) {
	print ".SH BENCHLOG " toupper(name)
	help = program " " name " --help"
	shared_count = 0
	while ((help | getline line) > 0) {
		if (shared_count > 0 || line ~ /^Connection options/)
			shared[++shared_count] = line
		else
			print_line(line)
	}
	end_paragraph()
}

BEGIN {
	print ".TH BENCHLOG 1 \"\" \"benchlog " version "\" \"User Commands\"\n.nh\n.ad l"
	print ".SH NAME\nbenchlog \\- send benchmark logs to PostgreSQL, check them and report on them"
	print ".SH DESCRIPTION"
	while (((program " --help") | getline line) > 0) {
		print_line(line)
		if (line !~ /^ /)
			heading = line
		else if (heading == "Commands:" && split(line, words, " "))
			names[++name_count] = words[1]
	}
	end_paragraph()
	if (name_count == 0)
		exit 1

	for (n = 1; n <= name_count; n++)
		print_subcommand(names[n])
	print ".SH CONNECTING"
	for (n = 1; n <= shared_count; n++)
		print_line(shared[n])
	print ".SH SEE ALSO\n.BR psql (1),\nand docs/command.md in benchlog's documentation."
}

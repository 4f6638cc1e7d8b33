/* Passwords after a flag of one letter, where only the command tells what the flag means. */
#include "postgres.h"

#include "input/masker.h"

typedef enum FlagValue
{
	NEXT_WORD,
	ATTACHED, /* after a blank, the command would prompt */
	AFTER_USER
} FlagValue;

typedef struct PasswordFlag
{
	const char *command;
	char letter;
	FlagValue value;
} PasswordFlag;

static const PasswordFlag password_flags[] = {
	{"docker login ", 'p', NEXT_WORD},
	{"podman login ", 'p', NEXT_WORD},
	{"registry login ", 'p', NEXT_WORD},
	{"az login ", 'p', NEXT_WORD},
	{"sshpass ", 'p', NEXT_WORD},
	{"redis-", 'a', NEXT_WORD},
	{"valkey-", 'a', NEXT_WORD},
	{"memtier_benchmark ", 'a', NEXT_WORD},
	{"mysql", 'p', ATTACHED},
	{"mariadb", 'p', ATTACHED},
	{"curl ", 'u', AFTER_USER},
};

/* An earlier flag of the same letter has taken the password, as in "sshpass -p abc ssh -p 22". */
static const PasswordFlag *
FindCommand(const Masker *masker, const char *flag, const Clue *clue)
{
	for (int back = -1; back >= -JUDGED_SIZE; back--)
	{
		char c = CharAt(masker, flag, back);

		if (EndsLine(c) || IsOneOf(c, ";|&") || HasWordAt(masker, flag + back, clue->word))
			break;
		for (size_t i = 0; i < lengthof(password_flags); i++)
		{
			if (password_flags[i].letter == flag[2] &&
				HasWordAt(masker, flag + back, password_flags[i].command))
				return &password_flags[i];
		}
	}
	return NULL;
}

static char *
SkipUser(const Masker *masker, char *p)
{
	p += IsOneOf(CharAt(masker, p, 0), "'\"");
	while (!EndsWord(CharAt(masker, p, 0)))
	{
		if (*p++ == ':')
			return p;
	}
	return NULL;
}

void
MaskFlagPassword(Masker *masker, char *at, const Clue *clue)
{
	const PasswordFlag *flag;
	char *value;

	if (!HasWordAt(masker, at, clue->word) || (flag = FindCommand(masker, at, clue)) == NULL)
		return;
	value = at + strlen(clue->word);
	if (flag->value != ATTACHED)
		value = SkipBlanks(masker, value);
	if (flag->value == AFTER_USER)
		value = SkipUser(masker, value);
	if (value && CharAt(masker, value, 0) != '-')
		MaskPassword(masker, value);
}

/* Converts text to numbers, with the result of strtod and a fraction of its cost. */
#include "postgres.h"

#include <float.h>

#include "common/int.h"
#include "utils/float.h"

#include "parse/numbers.h"

#define MAX_EXACT_DIGITS 19
#define MAX_EXACT_POWER 22

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
	1e0,  1e1,	1e2,  1e3,	1e4,  1e5,	1e6,  1e7,	1e8,  1e9,	1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const char *
ReadDigits(const char *p, const char *end, uint64 *digits)
{
	for (; p < end && IsDigit(*p); p++)
		*digits = *digits * 10 + (*p - '0');
	return p;
}

/* One division of two exact numbers rounds correctly. Returns false where that does not apply. */
static bool
DivideExactly(uint64 digits, int decimals, double *value)
{
	long double quotient;

	if (decimals > MAX_EXACT_POWER)
		return false;
	if (digits <= UINT64CONST(1) << DBL_MANT_DIG)
	{
		*value = (double) digits / powers_of_ten[decimals];
		return true;
	}

	/* Python prints 17 digits. Rounding twice is safe unless the first lands next to a tie. */
	quotient = (long double) digits / powers_of_ten[decimals];
	*value = (double) (quotient * (1 + 4 * LDBL_EPSILON));
	return LDBL_MANT_DIG >= 64 && *value == (double) (quotient * (1 - 4 * LDBL_EPSILON));
}

/* Too large a number gives an infinity, and too small a one zero. */
static bool
ParseWithLibrary(Slice text, double *value)
{
	char *string = SliceToString(text);
	char *end;
	bool valid;

	*value = strtod(string, &end);
	valid = *end == '\0' && end > string && !strpbrk(string, "xX( \t");
	if (isnan(*value))
		*value = get_float8_nan();
	pfree(string);
	return valid;
}

/* Returns false unless the whole text is a decimal number, an infinity or NaN. */
bool
ParseFloat(Slice text, double *value)
{
	const char *start = text.data;
	const char *end;
	const char *p;
	uint64 digits = 0;
	int count;
	int decimals = 0;
	int64 exponent;

	if (text.len == 0)
		return false;

	end = SliceEnd(text);
	start += *start == '-';
	p = ReadDigits(start, end, &digits);
	count = (int) (p - start);
	if (p < end && *p == '.')
	{
		const char *fraction = ++p;

		/* Leading zeros would push a 17-digit number such as 0.000123... past the limit. */
		if (digits == 0 && count <= 1)
		{
			while (p < end - 1 && *p == '0')
				p++;
			count = (int) (fraction - p);
		}
		p = ReadDigits(p, end, &digits);
		decimals = (int) (p - fraction);
	}

	count += decimals;
	if (p < end && (*p == 'e' || *p == 'E') && ParseInteger(SliceBetween(p + 1, end), &exponent) &&
		exponent >= -MAX_EXACT_POWER && exponent <= decimals && !memchr(p, '.', end - p))
	{
		decimals -= (int) exponent;
		p = end;
	}
	if (p < end || count == 0 || count > MAX_EXACT_DIGITS ||
		!DivideExactly(digits, decimals, value))
		return ParseWithLibrary(text, value);
	if (start > text.data)
		*value = -*value;
	return true;
}

/* Returns false unless the whole text is an integer that fits. Some writers of JSON add ".0". */
bool
ParseInteger(Slice text, int64 *value)
{
	int sign;
	int start;

	*value = 0;
	if (text.len == 0)
		return false;
	sign = text.data[0] == '-' ? -1 : 1;
	start = sign < 0 || text.data[0] == '+';
	if (SliceEndsWith(text, ".0"))
		text.len -= 2;
	for (int i = start; i < text.len; i++)
	{
		if (!IsDigit(text.data[i]) || pg_mul_s64_overflow(*value, 10, value) ||
			pg_add_s64_overflow(*value, sign * (text.data[i] - '0'), value))
			return false;
	}
	return text.len > start;
}

/* How many digits end the number after its point. */
int
CountDecimals(Slice number)
{
	int count = 0;

	while (count < number.len && IsDigit(number.data[number.len - 1 - count]))
		count++;
	return count < number.len && number.data[number.len - 1 - count] == '.' ? count : 0;
}

/* Student's t distribution. */
#include "postgres.h"

#include <math.h>

#include "stats/student.h"

#define PRECISION 1e-12

/* The logarithm of the beta function. */
static double
LogBeta(double a, double b)
{
	return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/* The regularised incomplete beta function, as a power series. It is quick for x up to about 0.9.
 */
static double
IncompleteBeta(double x, double a, double b)
{
	double sum = 0;
	double term = 1;

	for (int i = 0; term > sum * PRECISION; i++)
	{
		sum += term;
		term *= x * (a + b + i) / (a + 1 + i);
	}
	return sum * exp(a * log(x) + b * log1p(-x) - LogBeta(a, b)) / a;
}

/* The chance of a value further from 0 than t, on either side. */
double
StudentTails(double t, double degrees)
{
	double x = degrees / (degrees + t * t);

	/* The second form is quicker near the centre, but would round a small chance to 0. */
	if (fabs(t) > 3)
		return IncompleteBeta(x, degrees / 2, 0.5);
	return 1 - IncompleteBeta(1 - x, 0.5, degrees / 2);
}

/* The inverse of StudentTails. The curve is convex, so Newton's method cannot overshoot. */
static double
FindLimit(double tails, double degrees)
{
	double peak = exp(-LogBeta(degrees / 2, 0.5)) / sqrt(degrees);
	double t = 0;
	double step;

	do
	{
		double density = peak * pow(1 + t * t / degrees, -(degrees + 1) / 2);

		step = (StudentTails(t, degrees) - tails) / (2 * density);
		t += step;
	} while (step > t * sqrt(PRECISION));
	return t;
}

/* The series of a suite mostly ask for the same limit. */
double
StudentLimit(double tails, double degrees)
{
	static double last_tails = NAN, last_degrees, last_limit;

	if (tails != last_tails || degrees != last_degrees)
	{
		last_limit = FindLimit(tails, degrees);
		last_tails = tails;
		last_degrees = degrees;
	}
	return last_limit;
}

/* Student's t distribution. */
#ifndef BENCHLOG_STUDENT_H
#define BENCHLOG_STUDENT_H

extern double StudentTails(double t, double degrees);
extern double StudentLimit(double tails, double degrees);

#endif

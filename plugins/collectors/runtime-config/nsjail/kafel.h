/* Kafel, the language of nsjail's seccomp policies. */
#ifndef RUNTIME_CONFIG_KAFEL_H
#define RUNTIME_CONFIG_KAFEL_H

/* In the order in which one outweighs another. */
enum kafel_verdict {
	KAFEL_ALLOWS_ALL,
	KAFEL_MAY_REFUSE, /* only while reading; kafel_judge calls it unclear */
	KAFEL_REFUSES,	  /* at least one call */
	KAFEL_UNCLEAR,	  /* it includes a file, leaves calls to a program, or is not understood */
};

enum kafel_verdict kafel_judge(const char *policy);

#endif

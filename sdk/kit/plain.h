/* Finds how much of a JSON string stands for itself, for both reading and writing. */
#ifndef KIT_PLAIN_H
#define KIT_PLAIN_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Where the first quotation mark, backslash, control character or byte beyond ASCII is, or end. */
static inline const char *
plain_end(const char *at, const char *end)
{
	for (uint64_t eight; end - at >= 8; at += 8) {
		memcpy(&eight, at, sizeof eight);
		eight = GUINT64_FROM_LE(eight);

		/* Subtracting sets the top bit of a byte that is too small, or that was just
		 * zeroed. It can set those of later bytes too, but never of earlier ones. */
		uint64_t stops = (eight | (eight - EACH_BYTE(' ')) |
				  ((eight ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
				  ((eight ^ EACH_BYTE('\\')) - EACH_BYTE(1))) &
				 EACH_BYTE(0x80);

		if (stops != 0)
			return at + __builtin_ctzll(stops) / 8;
	}
	while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
		at++;
	return at;
}

/* The characters that have an escape of one letter, and those letters. */
#define PLAIN_ESCAPED "\"\\\b\f\n\r\t/"
#define PLAIN_LETTERS "\"\\bfnrt/"

#endif

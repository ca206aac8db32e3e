#include "message.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <string.h>

char *
message_find_token(const char *message, size_t size, const char *prefix)
{
	char text[MAX_MESSAGE + 1] = "";

	for (size_t i = 0; i < MIN(size, MAX_MESSAGE); i++)
		text[i] = g_ascii_isalnum(message[i]) || message[i] == '-'
				  ? g_ascii_tolower(message[i])
				  : ' ';

	const char *start = strstr(text, prefix);

	return start ? g_strndup(start, MIN(strcspn(start, " "), MAX_TOKEN)) : NULL;
}

size_t
message_answer_query(unsigned char message[MAX_MESSAGE], size_t size, const char *zone,
		     const char *address)
{
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *ending = g_strconcat(".", zone, NULL);
	bool six = strchr(address, ':') != NULL;
	size_t at = NS_HFIXEDSZ;

	for (; at < size && message[at] != 0 && at + 1 + message[at] < size; at += 1 + message[at])
		g_string_append_len(g_string_append_c(name, '.'), (char *)message + at + 1,
				    message[at]);
	if (at + 1 + NS_QFIXEDSZ > MIN(size, NS_PACKETSZ) || message[at] != 0 ||
	    (message[2] & 0x80) || !g_str_has_suffix(g_string_ascii_down(name)->str, ending))
		return 0;

	unsigned char type = six ? ns_t_aaaa : ns_t_a;
	bool has_record = message[at + 1] == 0 && message[at + 2] == type;

	/* An authoritative response to one question; its record names the question, for no time. */
	const unsigned char header[] = {
		0x84 | (message[2] & 1), 0, 0, 1, 0, has_record, 0, 0, 0, 0
	};
	const unsigned char record[] = { 0xc0, NS_HFIXEDSZ, 0, type,
					 0,    ns_c_in,	    0, 0,
					 0,    0,	    0, six ? NS_IN6ADDRSZ : NS_INADDRSZ };

	memcpy(message + 2, header, sizeof header);
	at += 1 + NS_QFIXEDSZ;
	if (!has_record)
		return at;
	memcpy(message + at, record, sizeof record);
	inet_pton(six ? AF_INET6 : AF_INET, address, message + at + sizeof record);
	return at + sizeof record + record[sizeof record - 1];
}

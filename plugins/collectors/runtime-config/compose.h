#ifndef RUNTIME_CONFIG_COMPOSE_H
#define RUNTIME_CONFIG_COMPOSE_H

#include <common/survey/reader.h>

/* Reads one service of the Compose project that is the reader's item, and emits nothing. */
void compose_read_service(struct reader *reader, const char *key);

#endif

/* Puts the steps of one kind in the order in which they can run. */
#ifndef CORE_PLAN_ORDER_H
#define CORE_PLAN_ORDER_H

#include "step.h"

/* A collector that consumes records runs after those that do not. If it does so only for an option,
 * it runs before those that always do, which count on its records. */
bool order_is_late_collector(const struct step *step);

/* Each sets the waves of an array of steps, counting from 0. Mappers follow their producers. */
void order_collectors(const GPtrArray *collectors);
bool order_mappers(const GPtrArray *mappers, GError **error);

#endif

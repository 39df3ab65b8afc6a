#include "engine/tick_budget.h"

#include <glib.h>

void tick_budget_begin(struct tick_budget *budget)
{
	if (!budget->read_clocks)
		return;

	const struct host_clocks clocks = budget->read_clocks();
	budget->credit = MIN(budget->credit + clocks.now - budget->last.now, TICK_BUDGET_BURST);
	budget->last = clocks;
}

int64_t tick_budget_stride(const struct tick_budget *budget, int64_t due)
{
	if (budget->cost == 0)
		return 1;
	if (budget->credit <= 0)
		return due + 1;

	const int64_t affordable = MAX(budget->credit / budget->cost, 1);
	return MAX((due + affordable - 1) / affordable, 1);
}

void tick_budget_charge(struct tick_budget *budget)
{
	if (!budget->read_clocks)
		return;

	const struct host_clocks clocks = budget->read_clocks();
	budget->cost = clocks.cpu - budget->last.cpu;
	budget->credit -= budget->cost;
	budget->last = clocks;
}

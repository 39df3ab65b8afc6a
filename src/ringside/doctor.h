/* Shares the report of `ringside doctor`, with its facts, problems and cures, among its checks. */
#pragma once

#include "config/config_file.h"

struct doctor {
	struct account *service; /* The service's account, or NULL if it is not installed. */
	GHashTable *paths_seen;
	GHashTable *drivers; /* The names of the cards' drivers. */
	int problems;
};

/* Prints one line, made printable, after `lead`. */
void doctor_say(const char *lead, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A cure follows each problem. */
#define fact(...) doctor_say("  ", __VA_ARGS__)
#define problem(doctor, ...) ((doctor)->problems++, doctor_say("  PROBLEM: ", __VA_ARGS__))
#define cure(...) doctor_say("     cure: ", __VA_ARGS__)

/* Each of these prints its sections of the report. The board's checks need the cards' drivers. */
void doctor_check_cards(struct doctor *doctor, const struct display_options *options);
void doctor_check_board(struct doctor *doctor);

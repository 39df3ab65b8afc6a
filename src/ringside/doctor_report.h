/* Prints the lines of `ringside doctor`'s report: facts, problems and cures. */
#pragma once

#include <glib.h>

/* Prints one line, made printable, after `lead`. */
void doctor_say(const char *lead, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define fact(...) doctor_say("  ", __VA_ARGS__)
#define cure(...) doctor_say("     cure: ", __VA_ARGS__)

/* `counter` points to a struct with a member `problems`. A cure follows each problem. */
#define problem(counter, ...) ((counter)->problems++, doctor_say("  PROBLEM: ", __VA_ARGS__))

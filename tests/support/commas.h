#ifndef INGOT_TESTS_SUPPORT_COMMAS_H
#define INGOT_TESTS_SUPPORT_COMMAS_H

/* Gives the process a locale with a decimal comma, or skips the test. The caller restores "C". */
void use_decimal_commas(void);

#endif

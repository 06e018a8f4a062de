/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_MODULE_ABSENCE_H
#define GWNAT_GWNATD_MODULE_ABSENCE_H

/* Why gwnat.ko is not loaded, and the cure, as the host's files stand now. The caller frees it. */
char *module_explain_absence(void);

#endif

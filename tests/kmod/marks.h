/* SPDX-License-Identifier: GPL-2.0 */
/* How a module tells tests/bench/tracer.c what to watch: by no-ops with these operands. */
#ifndef _MARKS_H
#define _MARKS_H

enum {
	MARK_TRACE_BEGINS = 0x67776e30,
	MARK_TRACE_ENDS,
	MARK_PACKET_BEGINS,
	MARK_PACKET_ENDS,
};

#ifdef __x86_64__
#define mark(which) asm volatile("nopl %c0(%%rax)" : : "i"(which) : "memory")
#else
#define mark(which) ((void)0)
#endif

#endif /* _MARKS_H */

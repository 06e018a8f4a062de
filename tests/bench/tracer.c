// SPDX-License-Identifier: GPL-2.0
/* A QEMU plugin that watches the guest's kernel between a test module's marks.
 * Its argument, to=FOLDER, gets one file for each trace, named 0, 1, ...:
 *
 *	packets COUNT
 *	code ADDRESS RUNS
 *	line ADDRESS PACKETS_USING PACKETS_WRITING WRITING_CPUS LAST_WRITER
 *
 * Code counts throughout, timers and workers too. Cache lines count within packets.
 * A second argument, lines=off, leaves them out, which is much faster.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../kmod/marks.h"

#define LINE_SIZE 64
#define LINE_SLOTS_LOG 20
#define MAX_CPUS 2

/* No distribution ships the header. This is the interface of QEMU 9.1 and later. */
enum {
	NO_REGISTERS = 0,
	READS_AND_WRITES = 3
};
typedef void execution_fn(unsigned int cpu, void *data);
typedef void access_fn(unsigned int cpu, uint32_t info, uint64_t address, void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t id, void *tb));
void qemu_plugin_register_vcpu_tb_exec_cb(void *tb, execution_fn *run, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, execution_fn *run, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *insn, access_fn *run, int flags, int rw, void *data);
size_t qemu_plugin_tb_n_insns(const void *tb);
void *qemu_plugin_tb_get_insn(const void *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void *insn);
size_t qemu_plugin_insn_data(const void *insn, void *bytes, size_t size);
bool qemu_plugin_mem_is_store(uint32_t info);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
int qemu_plugin_version = 3;

struct block {
	struct block *next;
	uint64_t runs;
	size_t length;
	uint64_t addresses[];
};

struct line {
	uint64_t address;
	uint64_t last_writer;
	uint32_t users, writers, writing_cpus;
	uint32_t last_use[MAX_CPUS], last_write[MAX_CPUS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *folder;
static bool watching_lines;
static struct block *blocks;
static struct line lines[1 << LINE_SLOTS_LOG];
static uint32_t packets, current_packet[MAX_CPUS];
static int tracers, traces;

static struct line *line_of(uint64_t address)
{
	size_t slot = address * 0x9e3779b97f4a7c15 >> (64 - LINE_SLOTS_LOG);

	while (lines[slot].address && lines[slot].address != address)
		slot = (slot + 1) % (1 << LINE_SLOTS_LOG);
	lines[slot].address = address;
	return &lines[slot];
}

static void note_access(unsigned int cpu, uint32_t info, uint64_t address, void *instruction)
{
	uint32_t packet = current_packet[cpu];
	struct line *line;

	if (!packet)
		return;
	pthread_mutex_lock(&lock);
	line = line_of(address & -LINE_SIZE);
	line->users += line->last_use[cpu] != packet;
	line->last_use[cpu] = packet;
	if (qemu_plugin_mem_is_store(info)) {
		line->writers += line->last_write[cpu] != packet;
		line->last_write[cpu] = packet;
		line->writing_cpus |= 1 << cpu;
		line->last_writer = *(uint64_t *)instruction;
	}
	pthread_mutex_unlock(&lock);
}

static void note_run(unsigned int cpu, void *block)
{
	((struct block *)block)->runs += tracers > 0;
}

static void write_trace(void)
{
	char name[4096];
	FILE *file;

	snprintf(name, sizeof(name), "%s/%d", folder, traces++);
	file = fopen(name, "w");
	if (!file)
		abort();
	fprintf(file, "packets %x\n", packets);
	for (struct block *block = blocks; block; block = block->next) {
		for (size_t i = 0; block->runs && i < block->length; i++)
			fprintf(file, "code %lx %lx\n", block->addresses[i], block->runs);
		block->runs = 0;
	}
	for (struct line *line = lines; line < lines + (1 << LINE_SLOTS_LOG); line++) {
		if (line->users)
			fprintf(file, "line %lx %x %x %x %lx\n", line->address, line->users,
				line->writers, line->writing_cpus, line->last_writer);
	}
	fclose(file);
	memset(lines, 0, sizeof(lines));
	packets = 0;
}

static void note_mark(unsigned int cpu, void *which)
{
	pthread_mutex_lock(&lock);
	switch ((uintptr_t)which) {
	case MARK_TRACE_BEGINS:
		tracers++;
		break;
	case MARK_TRACE_ENDS:
		if (!--tracers)
			write_trace();
		break;
	case MARK_PACKET_BEGINS:
		current_packet[cpu] = tracers ? ++packets : 0;
		break;
	case MARK_PACKET_ENDS:
		current_packet[cpu] = 0;
		break;
	}
	pthread_mutex_unlock(&lock);
}

static uintptr_t mark_of(const void *instruction)
{
	uint8_t bytes[7] = { 0 };
	uint32_t operand;

	qemu_plugin_insn_data(instruction, bytes, sizeof(bytes));
	memcpy(&operand, bytes + 3, sizeof(operand));
	return memcmp(bytes, "\x0f\x1f\x80", 3) ? 0 : operand;
}

static void watch_block(uint64_t id, void *tb)
{
	size_t length = qemu_plugin_tb_n_insns(tb);
	struct block *block;

	if ((int64_t)qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0)) >= 0)
		return;
	block = calloc(1, sizeof(*block) + length * sizeof(uint64_t));
	block->length = length;
	for (size_t i = 0; i < length; i++) {
		void *instruction = qemu_plugin_tb_get_insn(tb, i);
		uintptr_t which = mark_of(instruction);

		block->addresses[i] = qemu_plugin_insn_vaddr(instruction);
		if (watching_lines)
			qemu_plugin_register_vcpu_mem_cb(instruction, note_access, NO_REGISTERS,
							 READS_AND_WRITES, &block->addresses[i]);
		if (which)
			qemu_plugin_register_vcpu_insn_exec_cb(instruction, note_mark, NO_REGISTERS,
							       (void *)which);
	}
	qemu_plugin_register_vcpu_tb_exec_cb(tb, note_run, NO_REGISTERS, block);

	pthread_mutex_lock(&lock);
	block->next = blocks;
	blocks = block;
	pthread_mutex_unlock(&lock);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc < 1 || strncmp(argv[0], "to=", 3))
		return -1;
	folder = strdup(argv[0] + 3);
	watching_lines = argc < 2 || strcmp(argv[1], "lines=off");
	qemu_plugin_register_vcpu_tb_trans_cb(id, watch_block);
	return 0;
}

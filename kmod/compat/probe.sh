#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Writes OUT/probed.h, which defines HAVE_X for each probe X that this kernel passes.
#
#   probe.sh SOURCE OUT COMPILER [FLAG...]
set -eu
source=$1 out=$2
shift 2
set -- "$@" -fsyntax-only -Werror=implicit-function-declaration \
	-Werror=incompatible-pointer-types -Werror=int-conversion
export LC_ALL=C
rm -f "$out/probed.h"

# The headers alone must compile, or every probe would fail for the wrong reason.
"$@" -DHEADERS_ONLY "$source/probes.c"

# One run serves all: each probe poses as a file, and fails if a message names that file.
"$@" "$source/probes.c" 2>"$out/probes.log" || true
sed -n 's/^#line 1 "\(.*\)"/\1/p' "$source/probes.c" | while read -r probe; do
	grep -q "^$probe:" "$out/probes.log" || echo "#define HAVE_$probe"
done >"$out/probed.h"

# The direct tier and its shortcuts lean on the most internals, so they are their own probes.
if "$@" -DHAVE_DIRECT -x c "$source/../direct.h" 2>"$out/direct.log"; then
	echo '#define HAVE_DIRECT' >>"$out/probed.h"
else
	echo "gwnat: building without the direct transmit tier; $out/direct.log says why"
	exit
fi
if "$@" -DHAVE_STACKED -x c "$source/../stacked_rx.h" "$source/../stacked_tx.h" 2>"$out/stacked.log"; then
	echo '#define HAVE_STACKED' >>"$out/probed.h"
else
	echo "gwnat: building without shortcuts past bonds and VLANs; $out/stacked.log says why"
fi

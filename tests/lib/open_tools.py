"""`ip` and `nft` that stay open, for tests with many changes: an emulated process starts slowly."""
import ctypes
import subprocess


def open_ip(host):
    """Returns a function that runs lines of commands. It remembers the index of each name."""
    ip = host.spawn("ip -oneline -force -batch -", stdin=subprocess.PIPE, text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run(*commands):
        print(*commands, "link show lo", sep="\n", file=ip.stdin, flush=True)
        answer = ip.stdout.readline()
        assert answer.startswith("1: lo:"), f"{commands}\n{answer}"
    return run


def open_nft(host):
    """Returns a function that runs a script."""
    library = ctypes.CDLL("libnftables.so.1")
    library.nft_ctx_new.restype = ctypes.c_void_p
    with host.namespace.entered():
        context = ctypes.c_void_p(library.nft_ctx_new(0))
    host.defer(library.nft_ctx_free, context)

    def run(script):
        assert not library.nft_run_cmd_from_buffer(context, script.encode()), script
    return run

"""What a power cut and a boot do to a gateway."""


def reboot(gateway):
    if gateway.daemon:
        gateway.kill()
    for path in gateway.path("/run/gwnat").iterdir():
        path.unlink()
    gateway.nft("flush ruleset")
    gateway.set_sysctls({"net.ipv4.ip_forward": 0})
    gateway.start()

"""Sources that cost a gateway the most."""
import random
from ipaddress import IPv4Address


def scattered(count):
    """Single addresses in 100.64.0.0/10, in no order. All are even, so no two can merge."""
    first = IPv4Address("100.64.0.0")
    return [str(first + 2 * n) for n in random.Random(0).sample(range(1 << 21), count)]


def gwnat_config(sources):
    return ("[zone external]\ninterface = eno1\nmasquerade = yes\n\n"
            "[zone internal]\ninterface = eno2\nservice = ssh\n"
            + "".join(f"source = {source}\n" for source in sources))

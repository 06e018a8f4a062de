"""The lines of `conntrack -L`."""
from types import SimpleNamespace


def parse(line):
    """
    Gives protocol, timeout, state (TCP's, else None), flags such as "ASSURED", and each key=value:
    src, dst, sport, dport, packets and bytes, the same with reply_ before them, and mark.
    """
    protocol, _, *rest = line.split()
    fields = {"protocol": protocol, "timeout": None, "state": None, "flags": set()}
    for word in rest:
        key, _, value = word.partition("=")
        if value:
            key = f"reply_{key}" if key in fields else key
            fields[key] = int(value) if value.isdigit() else value
        elif word.isdigit():
            fields["timeout"] = int(word)
        elif word.startswith("["):
            fields["flags"].add(word.strip("[]"))
        else:
            fields["state"] = word
    return SimpleNamespace(**fields)

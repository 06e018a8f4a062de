"""What `gwctl explain` says of a probe of volley.py."""
from ipaddress import ip_address

from .volley import FROM_HOST


def explain(gateway, each):
    question = {"source": each.source, "destination": each.destination, "protocol": each.protocol}
    if isinstance(each.what, int):
        question.update(port=each.what, source_port=each.source_port or 20000)
    if each.leg != FROM_HOST:
        question.update(interface=f"eno{each.leg}", mac=each.mac)
    return gateway.ask("explain", **question)


def predicted(each, answer):
    """In the words of Range.fire()."""
    if answer["verdict"] != "accept":
        return answer["verdict"]
    source = str(ip_address(answer.get("new_source", {"to": each.source})["to"]))
    destination, port = each.destination, each.what if isinstance(each.what, int) else None
    if "new_destination" in answer:
        destination = answer["new_destination"]["to"]
        if port:
            destination, _, port = destination.rpartition(":")
    place = answer.get("out_interface", "host")
    if place == "host" and ":" in source:
        destination = "::"  # a raw IPv6 socket hides it
    return f"accept at {place}: {source} > {destination.strip('[]')} port {port}"

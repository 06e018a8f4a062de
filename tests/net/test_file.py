"""export, apply, save and diff; and the commands that read a file or ask about an address."""
from lib.network import INSIDE, SERVER
from lib.traffic import probe

MINE = "# the head node\r\n[zone public]\r\nservice = SSH # admins\r\nport = 81/tcp\r\n"


def write(gateway, text, encoding="utf-8"):
    gateway.path("/run/gwnat/input").write_bytes(text.encode(encoding))
    return "/run/gwnat/input"


def test_export_then_apply_is_the_identity(gateway):
    for _ in "the defaults", "a gateway":
        rules, text = gateway.run("nft -s list ruleset").stdout, gateway.gwctl("export").stdout
        assert not gateway.json(f"apply {write(gateway, text)}")["changed"]
        assert gateway.gwctl("export").stdout == text == gateway.config.read_text()
        assert gateway.run("nft -s list ruleset").stdout == rules
        gateway.masquerade()
        gateway.gwctl("policy delete cluster-out", None)


def test_apply_keeps_comments_and_closes_what_was_deleted(gateway, node):
    gateway.gwctl(f"apply --check {write(gateway, MINE)}")
    assert probe(node, gateway, INSIDE, 81) == "reject"
    gateway.gwctl(f"apply {write(gateway, MINE)}")
    assert gateway.config.read_bytes() == MINE.encode()
    assert probe(node, gateway, INSIDE, 81) == "accept"
    gateway.gwctl(f"apply {write(gateway, MINE.replace('port = 81/tcp', ''))}")
    assert [probe(node, gateway, INSIDE, port) for port in (22, 81)] == ["accept", "reject"]


def test_a_file_that_cannot_be_applied_is_explained(gateway, node):
    for text, encoding, message in [(MINE + "prot = 1/tcp\n", "utf-8", "input:5:"),
                                    (MINE, "utf-16", "save it as UTF-8"),
                                    (MINE + "# caf\xe9\n", "latin-1", "not UTF-8"),
                                    (MINE + "port =\xa082/tcp\n", "utf-8", r"\xc2\xa082/tcp"),
                                    ("\n", "utf-8", "is empty"),
                                    ("\r\n", "utf-8-sig", "is empty")]:
        assert message in gateway.gwctl(f"apply {write(gateway, text, encoding)}", 1).stderr
    assert "No such file" in gateway.gwctl("apply /run/gwnat/none", 1).stderr
    assert probe(node, gateway, INSIDE, 81) == "reject"


def test_a_file_has_one_limit_however_it_arrives(gateway, node):
    comment = "# " + "x" * 1021 + "\n"
    large = "\ufeff[zone public]\nport = 81/tcp\n" + comment * (20 << 10)
    gateway.gwctl(f"apply {write(gateway, large)}", timeout=60)
    assert probe(node, gateway, INSIDE, 81) == "accept"
    too_large = comment * ((64 << 10) + 1)
    gateway.config.write_text(too_large)
    for command in f"apply {gateway.config}", "apply -", "reload":
        refusal = gateway.gwctl(command, 1, input=too_large * (command == "apply -"), timeout=60)
        assert "over the limit of 64 MiB" in refusal.stderr and "split" not in refusal.stderr


def test_a_command_takes_a_name_in_any_letter_case_as_the_file_does(gateway, node):
    gateway.gwctl("zone add public --service HTTP --rule 'rule service name=LDAP accept'")
    assert [probe(node, gateway, INSIDE, port) for port in (80, 389)] == ["accept"] * 2
    assert "service = http\n" in gateway.config.read_text()
    gateway.gwctl("zone has public --service Http")
    gateway.gwctl("zone remove public --service SSH")
    assert probe(node, gateway, INSIDE, 22) == "reject"
    gateway.gwctl("policy add p --from any --to Public")
    assert gateway.json("policy show p")["from"] == ["ANY"]


def test_diff_shows_what_save_and_reload_would_do(gateway):
    gateway.gwctl(f"apply {write(gateway, MINE)}")
    assert gateway.gwctl("diff").stdout == "no differences\n"
    gateway.gwctl("zone add public --port 82/tcp --runtime")
    assert gateway.json("diff")["running"] == [
        {"change": "add", "kind": "zone", "name": "public", "item": "port", "value": "82/tcp"}]
    assert "82/tcp" in gateway.gwctl("export --runtime").stdout
    gateway.gwctl("save")
    assert gateway.config.read_text().endswith("# admins\nport = 81/tcp\nport = 82/tcp\n")
    gateway.config.write_text(MINE)
    assert "  - zone public: port 82/tcp\n" in gateway.gwctl("diff").stdout
    refusal = gateway.gwctl("zone add public --port 83/tcp", 1).stderr
    assert "gwctl diff" in refusal and "gwctl reload" in refusal
    gateway.config.write_text("nonsense\n")
    assert "gwnat.conf:1:" in gateway.json("diff")["file_error"]


def test_entries_come_from_a_file_as_people_save_it(gateway, node):
    path = write(gateway, "\ufeff# racks\r\n10.9.0.1, 10.9.0.2,\r\n\r\n 10.141.0.1 ; node1\r\n")
    gateway.gwctl(f"set add racks --entries-from {path}")
    assert gateway.json("set show racks")["entry"] == ["10.9.0.1", "10.9.0.2", "10.141.0.1"]
    gateway.gwctl("zone add trusted --source set:racks")
    assert probe(node, gateway, INSIDE, 81) == "accept"
    errors = gateway.gwctl("set add racks --entries-from -", 1, input="10.8.0.1\nx\n\n1.2.3\n")
    assert "-:2:" in errors.stderr and "-:4:" in errors.stderr
    gateway.gwctl("set has racks --entry 10.8.0.1", 1)


def test_a_set_takes_a_hundred_thousand_entries(gateway):
    entries = "".join(f"10.{n >> 15}.{n >> 7 & 255}.{2 * n & 255}\n" for n in range(100000))
    gateway.gwctl("set add many --entries-from -", input=entries, timeout=60)
    assert len(gateway.json("set show many")["entry"]) == 100000


def test_dropped_host_bits_are_pointed_out(gateway):
    assert "all of 10.141.0.0/16" in gateway.gwctl("zone add lab --source 10.141.0.5/16").stderr
    assert "all of" not in gateway.gwctl("zone add lab --source 10.142.0.0/16").stderr
    assert "all of fd00::/64" in gateway.gwctl("apply -",
                                               input="[set s]\nentry = fd00::1/64\n").stderr


def test_zone_of_follows_sources_and_then_the_route(nat):
    nat.gwctl("zone add dmz --source 198.51.100.64/26")
    for subject, zone in [("eno1", "external"), ("eno9", "public"), ("10.141.0.1", "internal"),
                          ("198.51.100.65", "dmz"), (SERVER, "external"),
                          ("fd00:141::1", "internal")]:
        assert nat.gwctl(f"zone of {subject}").stdout == f"{zone}\n"
    assert "neither" in nat.gwctl("zone of 10.141.0.256", 1).stderr


def test_routes_are_added_listed_and_deleted(gateway):
    route = "10.142.0.0/16 via 10.141.0.1 metric 7"
    assert gateway.json("route list")["route"] == []
    assert not gateway.json(f"route delete {route}")["changed"]
    gateway.gwctl(f"route add {route}")
    assert gateway.gwctl("route list").stdout == f"{route}\n"
    assert "via 10.141.0.1" in gateway.ip("route show 10.142.0.0/16")
    gateway.gwctl(f"route delete --runtime {route}")
    assert gateway.gwctl("route list").stdout == gateway.ip("route show 10.142.0.0/16") == ""
    assert gateway.json("route list --permanent")["route"] == [route]

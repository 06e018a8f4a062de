"""gwctl import firewalld."""
import random
import re
import shutil
from ipaddress import ip_address, summarize_address_range

import pytest

from lib.firewalld import STOCK, Firewalld
from lib.fixture_tree import FixtureTree
from lib.network import INSIDE, PUBLIC, PUBLIC6, SERVER, SERVER6
from lib.scenario import Scenario
from lib.traffic import probe

EXTERNAL = '<zone><interface name="eno1"/><masquerade/><service name="ssh"/></zone>'
INTERNAL = '<zone><interface name="eno2"/></zone>'
CENTOS_7 = "DefaultZone=public\nMinimalMark=100\nAllowZoneDrifting=yes\n"


@pytest.fixture
def importing(network):
    """Writes files as in /etc/firewalld, and imports them."""
    gateway = network.gateway

    def importing(files, options="", status=0):
        for name, text in files.items():
            path = gateway.path("site/firewalld") / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return gateway.gwctl(f"import firewalld {gateway.path('site/firewalld')} --stock {STOCK} "
                             f"{options}", status)
    return importing


def shown(gateway):
    def essentials(row):
        return {key: sorted(value) if isinstance(value, list) else value
                for key, value in row.items() if key != "description" and value != "default"
                and value}
    return [list(map(essentials, gateway.json(f"{kind} list")[plural]))
            for kind, plural in (("zone", "zones"), ("policy", "policies"), ("set", "sets"))]


@pytest.mark.parametrize("seed", range(1, 9))
def test_xml_gives_what_the_differential_test_shows_to_be_equal(gateway, seed):
    scenario, firewalld = Scenario(seed), Firewalld(gateway)
    gateway.gwctl("apply -", input=scenario.text())
    wanted = shown(gateway)
    gateway.gwctl("apply -", input="[policy cluster-out]\ndeleted\n")
    for section in scenario.sections:
        firewalld.write(section.name, section.xml)
    gateway.gwctl(f"import firewalld {gateway.path('firewalld')} --stock {STOCK}")
    assert shown(gateway) == wanted


def test_every_stock_service_is_read(gateway, importing):
    names = [path.stem for path in (STOCK / "services").iterdir()]
    importing({"zones/all.xml": "<zone>" + "".join(f'<service name="{n}"/>' for n in names)
               + "</zone>"})
    assert len(gateway.json("zone show all")["service"]) == len(names) > 150


def test_check_needs_no_daemon_and_prints_a_file_that_works(network, importing, node, outside):
    done = importing({"zones/external.xml": EXTERNAL, "zones/internal.xml": INTERNAL}, "--check")
    assert "cluster-out lets zone internal out" in done.stderr
    network.gateway.config.write_text(done.stdout)
    network.gateway.start()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    network.gateway.gwctl(done.stderr.split(": gwctl ")[1].splitlines()[0])
    assert probe(node, outside, SERVER, 80) == "reject"


def test_an_old_releases_implicit_forwarding_is_told(gateway, importing, node, outside):
    done = importing({"firewalld.conf": CENTOS_7, "zones/external.xml": EXTERNAL,
                      "zones/compute.xml": INTERNAL})
    assert "firewalld.conf:3: a packet gets one zone" in done.stderr
    assert probe(node, outside, SERVER, 80) == "reject"
    gateway.gwctl(re.search("gwctl (zone add compute .*)", done.stderr)[1])
    assert probe(node, outside, SERVER, 80) == "accept"


def test_a_sites_service_shadows_ours_and_names_stand_for_numbers(gateway, importing, node):
    importing({"zones/public.xml": '<zone><service name="slurm"/><port port="ldap" protocol="tcp"/>'
                                   '<source-port port="7 - 9" protocol="udp"/></zone>',
               "services/slurm.xml": '<service><port port="7321" protocol="tcp"/>'
                                     '<module name="nf_conntrack_netbios_ns"/></service>'})
    assert [probe(node, gateway, INSIDE, port) for port in (7321, 6817, 389, 22)] == [
        "accept", "reject", "accept", "reject"]


def test_a_range_in_a_set_is_exact(gateway, importing):
    for first, last in sorted(random.Random(1).sample(range(1 << 32), 2)), (0, (1 << 32) - 1):
        first, last = ip_address(first), ip_address(last)
        importing({"ipsets/s.xml": f'<ipset type="hash:ip"><entry>{first}-{last}</entry></ipset>'})
        assert gateway.json("set show s")["entry"] == [
            str(net).removesuffix("/32") for net in summarize_address_range(first, last)]


@pytest.mark.parametrize("profile, text", [
    ("NetworkManager/system-connections/lan.nmconnection",
     "[connection]\nid=lan\ninterface-name=eno2\nzone=trusted\n\n[ipv4]\nzone=x\n"),
    ("sysconfig/network-scripts/ifcfg-lan", '\ufeffDEVICE="eno2"\r\nZONE=trusted # nodes\r\n')])
def test_a_profile_binds_its_interface(gateway, importing, node, profile, text):
    done = importing({"zones/internal.xml": INTERNAL, f"../{profile}": text,
                      f"../{profile}.bak": text.replace("trusted", "drop")})
    assert "eno2 goes to zone trusted" in done.stderr
    assert probe(node, gateway, INSIDE, 99) == "accept"


@pytest.mark.parametrize("profile, text", [
    ("NetworkManager/system-connections/lan", "[connection]\ninterface-name=eno2\nZone=trusted\n"),
    ("sysconfig/network-scripts/ifcfg-lan", "#\nDEVICE=eno2\nzone=trusted\n")])
def test_a_profiles_misspelt_key_binds_nothing(importing, profile, text):
    done = importing({"firewalld.conf": "", f"../{profile}": text}, "--check")
    assert "lan:3: " in done.stderr and "eno2" not in done.stdout


def test_direct_rules_keep_the_old_back_ends_order(gateway, importing, node, outside):
    importing({"firewalld.conf": CENTOS_7, "direct.xml": """<direct>
        <passthrough ipv="ipv4">-t nat -A POSTROUTING -o eno1 -j MASQUERADE</passthrough>
        <rule ipv="ipv4" table="filter" chain="FORWARD" priority="0">-i eno2 -j ACCEPT</rule>
        <rule ipv="ipv4" table="filter" chain="FORWARD" priority="1">-j DROP</rule></direct>"""})
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, node, node.address, 80) == "drop"


def test_a_rule_that_firewalld_ignores_opens_nothing(gateway, importing, outside):
    done = importing({"zones/public.xml": f"""<zone>
        <rule><source address="{SERVER}"/><accept/></rule>
        <accept/><port port="99" protocol="tcp"/></zone>"""})
    assert re.search("xml:2: firewalld ignores(?s:.*)xml:3: firewalld ignores", done.stderr)
    assert probe(outside, gateway, PUBLIC, 99, source=SERVER) == "reject"


def test_what_no_packet_can_match_is_passed_over(gateway, importing, node):
    done = importing({
        "zones/trusted.xml": """<zone target="ACCEPT">
            <interface name="eno2:1"/>
            <port port="0" protocol="tcp"/></zone>""",
        "../sysconfig/network-scripts/ifcfg-eno2:2": "DEVICE=eno2:2\nZONE=trusted\n"})
    assert re.search("xml:2: eno2:1 is an address label(?s:.*)xml:3: (?s:.*):2: eno2:2 is",
                     done.stderr)
    assert probe(node, gateway, INSIDE, 99) == "reject"


WEB = '<port port="80" protocol="tcp"/>'
SLIPS = {
    "family": f'<rule family="IPv4">{WEB}<accept/></rule>',
    "protocol": '<rule><port port="80" protocol="TCP"/><accept/></rule>',
    "port": '<rule><port port="80,443" protocol="tcp"/><accept/></rule>',
    "address": '<rule family="ipv4"><source address="10.0.0.256"/><accept/></rule>',
    "other": '<rule family="ipv6"><source address="10.0.0.1"/><accept/></rule>',
    "destination": '<rule><destination ipset="s"/><accept/></rule>',
    "level": f'<rule>{WEB}<log level="INFO"/><accept/></rule>',
    "audit": f'<rule>{WEB}<audit/></rule>',
    "acting": '<rule family="ipv4"><masquerade/><accept/></rule>',
    "invert": '<rule family="ipv4"><source address="10.0.0.1" invert="1"/><accept/></rule>',
    "limit": f'<limit value="1/s"/>{WEB}<rule>{WEB}<drop/></rule><port port="9" protocol="udp"/>',
    "nested": f'<interface name="eno7">{WEB}</interface>',
    "inner": f'<rule family="ipv4"><source address="10.0.0.1">{WEB}<accept/></source></rule>',
    "beside": f'<rule>{WEB}<accept/><limit value="1/s"/></rule>',
    "unit": f'<rule>{WEB}<accept><limit value="10/min"/></accept></rule>',
    "daily": f'<rule>{WEB}<log><limit value="1/d"/></log><accept/></rule>',
    "limited": f'<rule>{WEB}<accept><limit value="2/d"/></accept></rule>',
    "prefix": f'<rule>{WEB}<log prefix=""/><accept/></rule>',
    "reset": f'<rule>{WEB}<reject type="tcp-reset"/></rule>',
    "reject": f'<rule family="ipv6">{WEB}<reject type="icmp-host-prohibited"/></rule>',
    "logging": '<rule family="ipv4"><source address="10.0.0.1"/><log/></rule>',
    "backwards": '<port port="90-80" protocol="tcp"/>',
}


def test_slips_that_firewalld_lets_pass_mean_the_same(gateway, importing):
    files = {f"zones/{name}.xml": f"<zone>{body}</zone>" for name, body in SLIPS.items()}
    files["policies/p.xml"] = ('<policy target="CONTINUE"><ingress-zone name="ANY"/>'
                               f'<egress-zone name="HOST"/><source address="::1"/>{WEB}</policy>')
    for name, head, entries in (
            ("s", '<ipset type="hash:net">', "10.1.0.0/16,0.0.0.0/0,fd00::1,node7,\n10.2.0.1\n,"),
            ("t", '<ipset type="hash:ip"><option name="family" value="inet6"/>',
             "::1,fd00::/64,10.0.0.1-10.0.0.2")):
        files[f"ipsets/{name}.xml"] = head + "".join(
            f"<entry>{entry}</entry>" for entry in entries.split(",")) + "</ipset>"
    importing(files)
    firewalld = Firewalld(gateway)
    shutil.copytree(gateway.path("site/firewalld"), gateway.path("firewalld"), dirs_exist_ok=True)
    firewalld.start()
    theirs = dict(re.findall(r"^(\w+).*\n((?:[ \t].*\n)*)",
                             firewalld.cmd("--list-all-zones").stdout, re.MULTILINE))
    theirs["p"] = firewalld.cmd("--info-policy p").stdout
    for name in *SLIPS, "p":
        ours = gateway.json(f"{'zone' if name in SLIPS else 'policy'} show {name}")
        assert ours["port"] == re.search("  ports:(.*)", theirs[name])[1].split(), name
        assert ours["rule"] == re.findall(r"\t(rule .*\S)", theirs[name]), name
    for name in "st":
        assert gateway.json(f"set show {name}")["entry"] == firewalld.cmd(
            f"--ipset {name} --get-entries").stdout.split()


@pytest.mark.parametrize("text, zone", [
    ("DefaultZone=drop\nDefaultZone=trusted\n", "drop"), ("#\ndefaultzone=trusted\n", "public"),
    ('#\nDefaultZone="trusted"\n', "public"), ("#\nDefaultZone=gone\n", "public"),
    ("DefaultZone = work\r\nLogDenied=yes\r\n", "work")])
def test_a_setting_that_firewalld_ignores_is_told(gateway, importing, text, zone):
    assert "firewalld.conf:2: firewalld ignores" in importing({"firewalld.conf": text}).stderr
    assert gateway.gwctl("zone default").stdout == f"{zone}\n"


def test_only_an_old_release_skips_an_unknown_service(importing):
    importing({"zones/public.xml": '<zone><service name="gone"/></zone>'}, "--check", 1)
    assert "gone" not in importing({"firewalld.conf": CENTOS_7}, "--check").stdout


def test_an_old_releases_masquerade_can_be_off(importing):
    assert "masquerade" not in importing({
        "firewalld.conf": CENTOS_7, "zones/public.xml": '<zone><masquerade enabled="False"/></zone>'
    }, "--check").stdout


def test_old_settings_that_outlived_an_upgrade_hide_no_difference(importing):
    done = importing({"firewalld.conf": CENTOS_7, "zones/internal.xml": INTERNAL,
                      "zones/external.xml": EXTERNAL}, "--check")
    assert "cluster-out lets" in done.stderr


def test_what_cannot_be_seen_in_a_file_is_dropped_or_refused(importing):
    done = importing({"firewalld.conf": "\ufeffDefaultZone=trusted\n"}, "--check")
    assert done.stdout == importing({"firewalld.conf": "DefaultZone=trusted\n"}, "--check").stdout
    pasted = '<direct><passthrough ipv="ipv4">-A\xa0INPUT\xa0-j\xa0DROP</passthrough></direct>'
    assert r"\xc2\xa0INPUT" in importing({"direct.xml": pasted}, "--check", 1).stderr


def test_a_folder_of_files_makes_one_zone(gateway, importing, node):
    importing({"zones/racks/where.xml": '<zone><interface name="eno2"/></zone>',
               "zones/racks/what.xml": '<zone><port port="81" protocol="tcp"/></zone>'})
    assert probe(node, gateway, INSIDE, 81) == "accept"


def test_a_sites_own_helper_is_told(importing):
    assert "helpers/ftp.xml" in importing({"firewalld.conf": "", "helpers/ftp.xml": "<helper/>"},
                                          "--check").stderr


FAULTY = {
    "zones/public.xml": '<zone>\n<port port="99" protocol="tcp"/>\n<service name="nope"/>\n'
                        '<invented/>\n<rule family="ipv4"><source ipset="macs"/><drop/></rule>\n'
                        '<interface name="eno7"/></zone>',
    "zones/work.xml": '<zone ingress-priority="50000">\n<interface name="eno7"/></zone>',
    "zones/torn.xml": "<zone>\n<short>",
    "ipsets/macs.xml": '<ipset type="hash:mac"/>',
    "policies/huge.xml": '<!DOCTYPE policy [<!ENTITY a "aaaa">]><policy/>',
    "direct.xml": '<direct>\n<rule ipv="ipv4" table="raw" chain="OUTPUT" priority="0">-j CT</rule>'
                  '\n<rule ipv="ipv4" table="filter" chain="INPUT" priority="0">-j TEE</rule>'
                  "</direct>"}
FAULTS = ["direct.xml:2", "direct.xml:3", "huge.xml:1", "public.xml:3",
          "public.xml:4", "public.xml:5", "torn.xml:2", "work.xml:1", "work.xml:2"]


def test_what_cannot_be_translated_is_refused_by_file_and_line(gateway, importing, outside):
    for options, status, verdict in ("", 1, "reject"), ("--partial", 0, "accept"):
        complaints = importing(FAULTY, options, status).stderr
        assert sorted(re.findall(r"^gwctl: (?:left out: )?/\S*/(\w+.xml:\d+)", complaints,
                                 re.MULTILINE)) == FAULTS
        assert probe(outside, gateway, PUBLIC6, 99, source=SERVER6) == verdict


@pytest.mark.parametrize("encode", [
    lambda text: b"\xef\xbb\xbf" + text.replace("><", ">\r\n\r\n\t<").encode(),
    lambda text: text.encode("utf-16"), lambda text: text.replace('="', " = '").replace('"', "'")])
def test_files_are_read_however_they_were_saved(importing, encode):
    clean = importing({"zones/external.xml": EXTERNAL}, "--check").stdout
    assert importing({"zones/external.xml": encode(EXTERNAL)}, "--check").stdout == clean


def test_routes_stay_and_what_goes_is_named(gateway, importing):
    gateway.gwctl("route add 10.9.0.0/16 via 10.141.0.9")
    gateway.gwctl("zone add compute --interface eno2")
    assert "zone compute is deleted" in importing({"zones/external.xml": EXTERNAL}).stderr
    assert gateway.json("route list")["route"] and importing({}).stdout == "already so\n"


def test_a_wrong_folder_changes_nothing(nat):
    assert "none of firewalld's" in nat.gwctl(f"import firewalld {nat.path('etc')}", 1).stderr
    assert "No such file" in nat.gwctl("import firewalld /nowhere", 1).stderr


def test_what_a_package_installed_is_usable_and_outlives_it(network, node):
    gateway = network.gateway
    tree = FixtureTree(gateway, {"usr/lib": ["firewalld"]})
    tree.write({"usr/lib/firewalld/zones/guests.xml": '<zone><service name="boot"/></zone>',
                "usr/lib/firewalld/services/boot.xml": '<service><port port="9" protocol="tcp"/>'
                                                       "</service>"})
    gateway.start()
    assert gateway.gwctl("zone add guests --interface eno2").stderr.count("was copied from") == 2
    tree.write({"usr/lib/firewalld/services/boot.xml": ""})
    gateway.restart()
    assert probe(node, gateway, INSIDE, 9) == "accept"

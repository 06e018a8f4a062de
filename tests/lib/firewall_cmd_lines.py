"""Arguments for firewall-cmd, a command a line. Each scenario starts from the stock configuration.

firewalld and the bridge must give the same stdout and exit status for every line.
"""

SCENARIOS = {
    "zones": """
        --permanent --new-zone=compute
        --permanent --new-zone=compute
        --zone=compute --list-all
        --permanent --zone=compute --set-target=REJECT
        --permanent --zone=compute --set-target=SOMETIMES
        --reload
        --set-default-zone=compute
        --add-masquerade
        --add-icmp-block=timestamp-request
        --add-icmp-block=nonsense
        --remove-forward
        --runtime-to-permanent
        --permanent --info-zone=compute
        --permanent --delete-zone=dmz
        --set-automatic-helpers=no
        --get-automatic-helpers
    """,
    "bindings": """
        --zone=internal --add-interface=ib0
        --zone=external --add-interface=ib0
        --zone=external --change-interface=ib0
        --zone=internal --remove-interface=ib0
        --zone=work --add-source=10.141.0.0/16
        --zone=home --add-source=10.141.0.0/16
        --zone=work --add-source=10.141.0.0/33
        --zone=work --add-source=02:00:5e:aa:00:01
        --zone=work --add-source=[fd00:141::]/64
        --zone=work --add-source=[10.142.0.1]
        --zone=work --add-source=ipset:absent
        --get-active-zones
        --permanent --zone=work --add-source=[fd00:142::7]
        --reload
        --get-zone-of-interface=ib0
        --get-zone-of-source=[fd00:142::7]
    """,
    "ports": """
        --add-port=6817-6819/tcp
        --add-port=6819-6830/tcp
        --remove-port=6820/tcp
        --query-port=6820/tcp
        --list-ports
        --add-port=70000/tcp
        --add-port=53/icmp
        --permanent --add-source-port=domain/udp
        --add-protocol=etherip
        --list-protocols
        --add-forward-port=port=2201:proto=tcp:toport=22:toaddr=10.141.0.1
        --add-forward-port=port=2202:proto=tcp:toaddr=node1
        --permanent --add-forward-port=port=2203:proto=tcp:toport=22:toaddr=[fd00::3]
        --permanent --remove-forward-port=port=2203:proto=tcp:toport=22:toaddr=[fd00::3]
    """,
    "services": """
        --permanent --new-service=tunnel
        --permanent --service=tunnel --add-port=4500/udp
        --permanent --service=tunnel --add-protocol=ipcomp --add-protocol=97
        --permanent --service=tunnel --query-protocol=ipcomp
        --permanent --service=tunnel --remove-protocol=ipcomp
        --permanent --service=tunnel --add-include=ntp
        --permanent --service=tunnel --set-destination=ipv4:192.0.2.1
        --add-service=tunnel
        --reload
        --add-service=tunnel
        --info-service=tunnel
        --add-rich-rule='rule family=ipv4 destination address=192.0.2.2 service name=tunnel accept'
        --permanent --delete-service=ssh
    """,
    "policies": """
        --permanent --new-policy=entry
        --permanent --policy=entry --add-ingress-zone=external
        --permanent --policy=entry --add-ingress-zone=ANY
        --permanent --policy=entry --set-priority=0
        --permanent --policy=entry --add-egress-zone=HOST
        --permanent --policy=entry --add-masquerade
        --permanent --policy=entry --add-forward-port=port=80:proto=tcp:toaddr=10.141.0.2
        --permanent --policy=entry --add-forward-port=port=80:proto=tcp:toport=8080
        --permanent --policy=entry --remove-egress-zone=HOST
        --permanent --policy=entry --add-egress-zone=ANY
        --permanent --policy=entry --remove-forward-port=port=80:proto=tcp:toport=8080
        --permanent --policy=entry --add-egress-zone=ANY
        --reload
        --policy=entry --add-forward-port=port=81:proto=tcp:toport=8081
        --policy=entry --add-forward-port=port=81:proto=tcp:toaddr=10.141.0.2
        --policy=entry --add-rich-rule='rule family=ipv4 forward-port port=8 protocol=udp to-port=9'
        --policy=entry --add-protocol=mpls-in-ip
        --policy=entry --remove-protocol=mpls-in-ip
        --policy=outward --list-all
    """,
    "ipsets": """
        --permanent --new-ipset=racks --type=hash:net
        --permanent --ipset=racks --add-entry=10.141.0.0/24
        --ipset=racks --get-entries
        --reload
        --ipset=racks --add-entry=10.141.5.9/24
        --ipset=racks --add-entry=10.141.6.1/32
        --ipset=racks --add-entry=10.141.5.128/25
        --ipset=racks --add-entry=10.0.0.0/8
        --ipset=racks --add-entry=fd00::/64
        --ipset=racks --get-entries
        --runtime-to-permanent
        --permanent --ipset=racks --remove-entry=10.141.5.9/24
        --permanent --ipset=racks --remove-entry=10.141.6.1/32
        --permanent --info-ipset=racks
        --zone=internal --add-source=ipset:racks
        --permanent --new-ipset=racks6 --type=hash:net --option=family=inet6
        --permanent --ipset=racks6 --add-entry=[fd00::1]
    """,
    "rich rules": """
        --add-rich-rule='rule family=ipv4 source address="198.51.100.0/24\t" service name=ssh drop'
        --query-rich-rule='rule family=ipv4 source address=198.51.100.0/24 service name=ssh drop'
        --add-rich-rule='rule family=ipv6 source address=[2001:db8::]/32 reject'
        --add-rich-rule='rule priority=-5 protocol value=ipcomp log limit value=2/m accept'
        --add-rich-rule='rule family=inet service name=ssh accept'
        --add-rich-rule='rule family=ipv4 destination address=192.0.2.1 ipset=racks drop'
        --add-rich-rule='rule source address=192.0.2.1 drop'
        --add-rich-rule='rule service name=absent accept'
        --permanent --add-rich-rule='rule family=ipv4 source not address=10.0.0.0/8 masquerade'
        --permanent --add-rich-rule='rule tcp-mss-clamp value=1400'
        --permanent --remove-rich-rule='rule service name=ssh accept'
        --list-rich-rules
    """,
    "slips": """
        --add-rich-rule='rule service name=ftp limit value=2/minute accept'
        --add-rich-rule='rule service name=ntp limit value=2/m log accept limit value=9/s'
        --add-rich-rule='rule service name=ssh accept limit value=10/min'
        --add-rich-rule='rule service name=ssh accept limit value=1/d'
        --add-rich-rule='rule service name=ssh ACCEPT'
        --add-rich-rule='rule family=IPv4 service name=ssh accept'
        --add-rich-rule='rule service name=ssh log prefix="A B" level=INFO'
        --add-rich-rule='rule service name=ssh reject type=tcp-reset'
        --add-rich-rule='rule family=ipv4 source NOT address=10.0.0.0/8 log'
        --add-rich-rule='rule port port=80 accept'
        --list-rich-rules
        --permanent --new-zone=compute.net
        --permanent --new-zone=seventeen-letters
        --permanent --new-zone=eighteen-character
        --permanent --new-policy=nineteen-characters
        --permanent --new-service=my.service
        --permanent --new-policy=port-forwarding-in
        --permanent --policy=port-forwarding-in --add-ingress-zone=external
        --permanent --policy=port-forwarding-in --add-egress-zone=internal
        --permanent --policy=port-forwarding-in --add-forward-port=port=8:proto=tcp:toaddr=10.0.0.2
        --permanent --zone=internal --add-interface=ib0
    """,
    "not yet loaded": """
        --permanent --new-service=licences
        --permanent --new-ipset=racks --type=hash:net
        --permanent --new-zone=compute
        --permanent --zone=compute --add-service=licences
        --permanent --new-policy=outward
        --permanent --add-port=81/tcp
        --add-port=82/tcp
        --runtime-to-permanent
        --permanent --list-ports
        --permanent --get-ipsets
        --permanent --info-policy=outward
        --add-port=83/tcp
        --set-log-denied=all
        --list-ports
        --info-zone=compute
    """,
}

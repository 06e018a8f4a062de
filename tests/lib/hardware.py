"""A gateway among the modules of tests/kmod that stand in for hardware."""
from .kernel import load_test_module
from .scripted import Flow


class Rig:
    def __init__(self, network):
        self.network, self.gateway = network, network.gateway
        self.gateway.run("ethtool -K eno1 sg off")
        for name in "odd_buffers", "strict_driver":
            load_test_module(self.gateway, name)

    def flow(self, protocol="udp", **options):
        return Flow(self.network, protocol, **options).warm()

    def next_buffer_is(self, oddity, linear=0):
        self.gateway.write("/sys/module/odd_buffers/parameters/linear", str(linear))
        self.gateway.write("/sys/module/odd_buffers/parameters/oddity", oddity)

    def act(self, what):
        self.gateway.write("/sys/module/strict_driver/parameters/act", what)

"""These tests run inside scripts/vm-nics, with the same watch on the kernel as those in vm/."""
from vm.conftest import kernel_log, module, session_log  # noqa: F401

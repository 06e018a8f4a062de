# The direct tier on QEMU's network cards.

.PHONY: test-drivers

needs_drivers = $(needs_vm)

test-drivers: ## the direct tier on virtio-net, e1000e and vmxnet3; narrow it with T and KERNEL
	@$(MAKE) --no-print-directory test SUITE=drivers
